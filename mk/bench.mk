# The benchmarks of the two default engines. RACES is a regular expression that picks some.

BENCH := cd benches && $(CARGO) bench --locked

BENCHES += bench-btree bench-packed
CI_TARGETS += lint-benches
CI_PACKAGES += g++ libabsl-dev libjudy-dev

.PHONY: bench-btree bench-packed lint-benches

bench-btree: library ## Measure btree beside Judy, Abseil, BTreeMap and brie-tree
	$(BENCH) --package ordered --bench btree -- $(if $(RACES),'$(RACES)')

bench-packed: library ## Measure packed beside iset, coitrees and superintervals
	$(BENCH) --package predicates --bench packed --bench awkward -- $(if $(RACES),'$(RACES)')

lint-benches:
	cd benches && $(CARGO) fmt --all --check
	cd benches && $(CARGO) clippy --locked --workspace --all-targets -- -D warnings
