# The promise that the C interface only grows.

.PHONY: check-exports check-abi test-abi-check abi-baseline abi-packages

CI_TARGETS += check-abi test-abi-check
CI_PACKAGES += abigail-tools

ABI = CC='$(CC)' sh packaging/abi/abi.sh

abi-packages:
	@$(call require,abigail-tools,command -v abidiff)

check-exports: ## Check that the shared object exports the header's functions and no others
	@$(MAKE) --no-print-directory -C c_tests ONLY=linking

check-abi: abi-packages ## Check that the header only adds to the released interface
	$(ABI) check include/streamdex.h

test-abi-check: abi-packages
	@$(call run-script,packaging/abi/test_abi.sh)

abi-baseline: check-abi ## Make the header's additions part of the released interface
	$(ABI) record include/streamdex.h
