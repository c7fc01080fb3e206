# The C suite and the C samples.

.PHONY: test-c

TEST_TARGETS += test-c

test-c: ## Run the C suite alone
	@$(MAKE) --no-print-directory -C c_tests
