# Rules over many attributes: the C sample and the benchmark.

.PHONY: test-rules-sample bench-rules

TEST_TARGETS += test-rules-sample
BENCHES += bench-rules

test-rules-sample: library ## Build bindings/c/rules.c and check what it prints
	@$(CC) -std=c99 -Wall -Wextra -Werror -Iinclude -o $(LIB_DIR)/rules-sample bindings/c/rules.c \
	    -L$(LIB_DIR) -lstreamdex -Wl,-rpath,$(LIB_DIR)
	@$(LIB_DIR)/rules-sample | diff tests/rules/sample_output.txt -

bench-rules: library ## Measure sdx_rules beside a linear scan and a-tree
	$(BENCH) --package rules -- $(if $(RACES),'$(RACES)')
