# `make help` lists the targets. Most are in mk/, by job.

CARGO ?= cargo
CARGO_TARGET_DIR ?= target
TARGET_DIR := $(abspath $(CARGO_TARGET_DIR))
LIB_DIR := $(TARGET_DIR)/release
SAMPLES := $(TARGET_DIR)/samples
SONAME := libstreamdex.so.1

# The shipped library, which tests and benchmarks load.
export STREAMDEX_LIBRARY := $(LIB_DIR)/libstreamdex.so

# The public data sets, which are not part of the repository.
DATA ?= ../shared/data

# $(call require,PACKAGE,COMMAND) stops, naming the Debian package, unless the command succeeds.
require = $(2) >/dev/null 2>&1 || { echo "make $@ needs the Debian package $(1)" >&2; exit 1; }

# $(call run-script,SCRIPT) runs tests that are written on c_tests/check.sh.
run-script = mkdir -p $(TARGET_DIR)/$@ && cd $(TARGET_DIR)/$@ && \
    ROOT='$(CURDIR)' CC='$(CC)' CXX='$(CXX)' sh $(CURDIR)/c_tests/run.sh $(abspath $(1))

# The files in mk/ add to these.
C_TEST_TARGETS :=
CI_TARGETS :=
CI_PACKAGES :=

.PHONY: all library header check-header test test-units test-rust lint check-without-ffi \
        ci ci-packages clean help
.NOTPARALLEL:

all: library sqlite ## Build all that `make install` installs

library: ## Build the shared and static libraries in target/release
	$(CARGO) build --release --locked --package streamdex
	@ln -sf libstreamdex.so $(LIB_DIR)/$(SONAME)

include $(addprefix mk/,examples.mk bindings.mk sqlite.mk release.mk safety.mk bench.mk)

GENERATE_HEADER = mkdir -p $(TARGET_DIR) && \
    $(CARGO) run --quiet --locked --package streamdex-header >$(TARGET_DIR)/streamdex.h

header: ## Regenerate include/streamdex.h from the source
	$(GENERATE_HEADER)
	cp $(TARGET_DIR)/streamdex.h include/

check-header:
	$(GENERATE_HEADER)
	@diff include/streamdex.h $(TARGET_DIR)/streamdex.h || { echo "The header is stale: run make header" >&2; exit 1; }

RUST_TESTS = $(CARGO) test --locked --package streamdex

# The C side keeps only one core busy, so the Rust tests are built meanwhile. The pipe carries
# nothing, and only runs both at once. If that build fails, the second line says why.
test: ## Run the C suite, the Rust tests in tests/, and the examples in the Rust docs
	$(RUST_TESTS) --test '*' --no-run 2>/dev/null | $(MAKE) --no-print-directory $(C_TEST_TARGETS)
	$(RUST_TESTS) --test '*'
	$(RUST_TESTS) --doc

# They are few, but compile the whole library once more, so `make test` leaves them to CI.
test-units: ## Run the unit tests in src/
	$(RUST_TESTS) --lib

test-rust: ## Run all the Rust tests alone
	$(RUST_TESTS)

lint: check-header check-without-ffi ## Check the header and formatting, and run clippy with and without each feature
	$(CARGO) fmt --all --check
	$(CARGO) clippy --locked --workspace --exclude streamdex-python --all-targets -- -D warnings
	$(CARGO) clippy --locked --package streamdex --no-default-features -- -D warnings
	$(CARGO) clippy --locked --package streamdex --no-default-features --features ffi -- -D warnings

# It builds in a directory of its own, so that its empty shared object replaces no other.
check-without-ffi: PLAIN := --locked --package streamdex --no-default-features
check-without-ffi: ## Check that without the ffi feature there is no C symbol
	$(CARGO) build $(PLAIN) --target-dir $(TARGET_DIR)/without-ffi
	symbols=$$(nm -D $(TARGET_DIR)/without-ffi/debug/libstreamdex.so) && ! echo "$$symbols" | grep sdx_

ci: test test-units lint $(CI_TARGETS)

ci-packages:
	@echo $(sort $(CI_PACKAGES))

clean: ## Remove everything that was built
	$(CARGO) clean

help: ## List the targets
	@sed -n 's/^\([a-z0-9-]*\):.*## \(.*\)/\1|\2/p' $(MAKEFILE_LIST) | awk -F'|' '{printf "%-22s %s\n", $$1, $$2}'
