# The benchmark of the string index.

BENCHES += bench-strings
CI_PACKAGES += libjudy-dev

.PHONY: bench-strings

bench-strings: library ## Measure the string index beside JudySL, blart and BTreeMap (needs wamerican-huge)
	$(BENCH) --package strings -- $(if $(RACES),'$(RACES)')
