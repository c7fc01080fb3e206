# The hybrid paper's experiment, over every predicate engine.

BENCHES += bench-paper

# The docs hold a copy, which PLOTS=docs/performance/predicate-engines renews.
PLOTS ?= $(TARGET_DIR)/bench/paper

.PHONY: bench-paper

bench-paper: library ## Repeat the hybrid paper's experiment, with plots; takes SIZES='n ...' PLOTS=folder
	cd benches && $(CARGO) run --release --locked --package paper -- '$(abspath $(PLOTS))' $(SIZES)
