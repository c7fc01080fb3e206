# The evidence for docs/safety.md.

.PHONY: test-allocation test-address-space test-threads test-hosts test-valgrind test-asan \
        test-asan-c test-asan-rust test-tsan test-tsan-std test-msan test-no-avx2 test-aarch64 \
        test-aarch64-rust test-aarch64-c check-platforms fuzz lint-fuzz

CI_TARGETS += test-valgrind test-no-avx2 test-tsan lint-fuzz
CI_PACKAGES += clang-19 libclang-rt-19-dev llvm-19 qemu-user valgrind

C_SUITE = $(MAKE) --no-print-directory -C c_tests

# `make test` includes these three.

test-allocation: ## Fail each allocation in turn, and fill each handle until it is refused
	$(CARGO) test --locked --package streamdex --test allocation
	@$(C_SUITE) ONLY='failed_malloc memory_cap out_of_memory'

THREAD_TESTS := threads shared shared_atomic shared_fork snapshot_files

test-threads: ## Test readers, shared and separate handles, background expiry, fork and saves at once
	@$(C_SUITE) ONLY='$(THREAD_TESTS)'

test-hosts: ## Make every call on a 128 KiB stack with float traps on
	@$(C_SUITE) ONLY=hosts

test-address-space: ## Fill a whole 512 MiB of address space with each kind of handle
	@NO_BALLAST=1 $(C_SUITE) ONLY=out_of_memory

# ---- Under tools, which cannot share malloc or the address space with a test ----

UNDER_A_TOOL = $(C_SUITE) SKIP='failed_malloc linking out_of_memory'

VALGRIND := valgrind --quiet --error-exitcode=99 --fair-sched=yes --leak-check=full \
            --suppressions=$(abspath c_tests/valgrind.supp)

test-valgrind: ## Run the C suite under valgrind; a leak is an error
	@$(UNDER_A_TOOL) RUNNER='$(VALGRIND)'

test-no-avx2: ## Run the C suite on an emulated x86-64 with nothing past SSE3
	@$(UNDER_A_TOOL) RUNNER='qemu-x86_64 -cpu qemu64'

# A sanitizer's report needs line numbers.
test-asan-c test-asan-rust test-tsan test-tsan-std test-msan: export CARGO_PROFILE_DEV_DEBUG := line-tables-only

NIGHTLY ?= $(CARGO) +nightly
# Naming the target keeps the sanitizer out of build scripts.
HOST = $(shell $(CARGO) -vV | sed -n 's/^host: //p')
ASAN_DIR := $(TARGET_DIR)/asan
asan-cargo = RUSTFLAGS=-Zsanitizer=address $(NIGHTLY) $(1) --locked --package streamdex \
             --target $(HOST) --target-dir $(ASAN_DIR)

test-asan: test-asan-c test-asan-rust ## Run both suites under AddressSanitizer; needs nightly Rust

test-asan-c:
	$(call asan-cargo,build)
	@$(UNDER_A_TOOL) OUT=$(ASAN_DIR)/c_tests LIBRARY=$(ASAN_DIR)/$(HOST)/debug/libstreamdex.so \
	    CFLAGS='-O1 -g -fsanitize=address' LDFLAGS=-fsanitize=address

# The sanitizer's padding makes frames several times larger, so the tests of stack depth cannot hold.
# It also needs mappings of its own, which another test uses up.
test-asan-rust:
	$(call asan-cargo,test) --tests --no-fail-fast \
	    -- --skip the_deepest --skip no_address_space

# The next three need clang 18 or later, with its runtime libraries and its symbolizer.
CLANG ?= $(if $(shell command -v clang-19),clang-19,clang)

# $(call sanitize,SANITIZER,TESTS,CARGO BUILD,MORE RUSTFLAGS)
define sanitize
RUSTFLAGS='-Zsanitizer=$(1) $(4)' $(3) --locked --package streamdex \
    --target $(HOST) --target-dir $(TARGET_DIR)/$@
@$(C_SUITE) ONLY='$(2)' CC=$(CLANG) CFLAGS='-O1 -g -fsanitize=$(1)' OUT=$(TARGET_DIR)/$@/c_tests \
    LIBRARY=$(TARGET_DIR)/$@/$(HOST)/debug/libstreamdex.so
endef

TSAN_TESTS := $(THREAD_TESTS) service window window_time race
# Stable Rust will instrument the library, though not the standard library under it.
STABLE_BUILD = RUSTC_BOOTSTRAP=1 $(CARGO) build
# A sanitizer reports falsely on code that it did not compile. This needs the rust-src component.
BUILD_WITH_STD = $(NIGHTLY) build -Zbuild-std

test-tsan: export TSAN_OPTIONS := suppressions=$(abspath c_tests/tsan.supp)
test-tsan: ## Run the thread tests under ThreadSanitizer; needs clang
	$(call sanitize,thread,$(TSAN_TESTS),$(STABLE_BUILD),-Cunsafe-allow-abi-mismatch=sanitizer)

test-tsan-std: ## The same, and check background expiry too; also needs nightly Rust and rust-src
	$(call sanitize,thread,$(TSAN_TESTS),$(BUILD_WITH_STD))

test-msan: ## Try uninitialised outputs under MemorySanitizer; needs the same
	$(call sanitize,memory,outputs,$(BUILD_WITH_STD))

# ---- Other platforms. Each needs its standard library, as from `rustup target add` ----

ARM := aarch64-unknown-linux-gnu
ARM_CC ?= aarch64-linux-gnu-gcc
ARM_RUNNER ?= qemu-aarch64 -L /usr/aarch64-linux-gnu

ARM_CARGO = CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_LINKER=$(ARM_CC) \
            CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_RUNNER='$(ARM_RUNNER)' $(CARGO)
MODEL_TESTS := ordered tries strings predicates rules window extreme_doubles

test-aarch64: test-aarch64-rust test-aarch64-c ## Run the model tests and the C suite on an emulated 64-bit Arm; needs gcc-aarch64-linux-gnu

test-aarch64-rust:
	$(ARM_CARGO) test --locked --package streamdex --target $(ARM) --no-fail-fast --lib $(MODEL_TESTS:%=--test %)

test-aarch64-c:
	$(ARM_CARGO) build --release --locked --package streamdex --target $(ARM)
	@$(C_SUITE) SKIP='linking out_of_memory' CC=$(ARM_CC) RUNNER='$(ARM_RUNNER)' \
	    OUT=$(TARGET_DIR)/$(ARM)/c_tests LIBRARY=$(TARGET_DIR)/$(ARM)/release/libstreamdex.so

PLATFORMS ?= aarch64-apple-darwin x86_64-pc-windows-msvc

check-platforms: ## Type-check the library for other systems; takes PLATFORMS='triple ...'
	$(CARGO) check --locked --package streamdex $(PLATFORMS:%=--target %)

# ---- Fuzzing ----

FUZZ_TARGETS ?= $(basename $(notdir $(wildcard fuzz/targets/*.rs)))
FUZZ_SECONDS ?= 300
FUZZ_DIR := $(TARGET_DIR)/fuzz

fuzz: $(FUZZ_TARGETS:%=fuzz-%) ## Fuzz; needs nightly and cargo-fuzz; takes FUZZ_TARGETS= FUZZ_SECONDS=

fuzz-parsers: FUZZ_OPTIONS := -dict=fuzz/sql.dict
fuzz-json: FUZZ_OPTIONS := -dict=fuzz/json.dict

# The corpus is kept for the next run. A failing input goes to $(FUZZ_DIR)/findings.
fuzz-%:
	@mkdir -p $(FUZZ_DIR)/corpus/$* $(FUZZ_DIR)/findings
	$(NIGHTLY) fuzz run --codegen-units 16 --target-dir $(FUZZ_DIR) $* $(FUZZ_DIR)/corpus/$* -- \
	    -max_total_time=$(FUZZ_SECONDS) -max_len=1024 -len_control=0 -timeout=120 \
	    -entropic_scale_per_exec_time=1 -print_final_stats=1 \
	    -artifact_prefix=$(FUZZ_DIR)/findings/$*- $(FUZZ_OPTIONS)

lint-fuzz:
	cd fuzz && $(CARGO) fmt --check
	cd fuzz && $(CARGO) clippy --locked --no-default-features --target-dir $(TARGET_DIR) -- -D warnings
