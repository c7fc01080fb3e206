# The window's benchmark.

.PHONY: bench-window

BENCHES += bench-window

bench-window: library ## Measure the window's expiry pauses and grouped statistics
	$(BENCH) --package window --bench window
