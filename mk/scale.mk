# The benchmark of large, numerous and shared handles. ONLY names some of its parts and subjects,
# and SHRINK divides its sizes.

.PHONY: bench-scale

BENCHES += bench-scale

bench-scale: library ## Measure large sizes, pauses, memory going back, strides and two readers
	$(BENCH) --package scale --bench scale -- $(ONLY) $(SHRINK)
