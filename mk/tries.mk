# The benchmarks of the trie, and of all ordered engines as they grow.

FIGURES ?= $(TARGET_DIR)/bench/figures

BENCHES += bench-trie bench-thesis

.PHONY: bench-trie bench-thesis

bench-trie: library ## Measure trie beside Judy, expanse-trie and btree
	$(BENCH) --package tries --bench trie -- $(if $(RACES),'$(RACES)')

bench-thesis: library plugins ## Repeat the thesis's Figures 8 to 12, with SVG plots in FIGURES=folder
	cd benches && $(CARGO) run --release --locked --package thesis -- '$(abspath $(FIGURES))' $(PLUGIN_DIR)/ttree.so
