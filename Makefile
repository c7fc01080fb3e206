# `make help` lists the targets. Each part of the project keeps its own in mk/.

CARGO ?= cargo
CARGO_TARGET_DIR ?= target
TARGET_DIR := $(abspath $(CARGO_TARGET_DIR))
LIB_DIR := $(TARGET_DIR)/release
SONAME := libstreamdex.so.0

# The shipped library, which tests and benchmarks load.
export STREAMDEX_LIBRARY := $(LIB_DIR)/libstreamdex.so

# The files in mk/ add to these.
TEST_TARGETS := test-rust
CI_TARGETS :=
CI_PACKAGES :=
BENCHES :=

.PHONY: library header test test-rust lint ci ci-packages bench clean help
.NOTPARALLEL:

library: ## Build the shared and static libraries in target/release
	$(CARGO) build --release --locked --package streamdex
	@ln -sf libstreamdex.so $(LIB_DIR)/$(SONAME)

include $(sort $(wildcard mk/*.mk))

header: ## Regenerate include/streamdex.h from the source
	@out=$$($(CARGO) check --package streamdex --message-format=json-render-diagnostics) && \
	cp "$$(printf '%s\n' "$$out" | sed -n 's/.*"out_dir":"\([^"]*\/streamdex-[^"]*\)".*/\1/p')/streamdex.h" include/

test: $(TEST_TARGETS) ## Run the Rust tests and the C suite

test-rust: library
	$(CARGO) test --locked --package streamdex

lint: ## Check formatting, and run clippy with and without the published engines
	$(CARGO) fmt --all --check
	$(CARGO) clippy --locked --workspace --all-targets -- -D warnings
	$(CARGO) clippy --locked --package streamdex --no-default-features -- -D warnings

ci: test lint $(CI_TARGETS)

ci-packages:
	@echo $(sort $(CI_PACKAGES))

bench: $(BENCHES) ## Measure the shipped library beside its peers

clean: ## Remove everything that was built
	$(CARGO) clean

help: ## List the targets
	@sed -n 's/^\([a-z0-9-]*\):.*## \(.*\)/\1|\2/p' $(MAKEFILE_LIST) | awk -F'|' '{printf "%-22s %s\n", $$1, $$2}'
