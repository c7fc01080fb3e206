# The tests that need more than Rust, a C compiler and make.

.PHONY: test-bindings

CI_TARGETS += test-bindings
CI_PACKAGES += pkg-config cmake g++

# $(call require,PACKAGE,COMMAND) stops, naming the Debian package, unless the command succeeds.
require = $(2) >/dev/null 2>&1 || { echo "make $@ needs the Debian package $(1)" >&2; exit 1; }

# $(call run-script,SCRIPT) runs tests that are written on c_tests/check.sh.
run-script = mkdir -p $(TARGET_DIR)/$@ && cd $(TARGET_DIR)/$@ && \
    ROOT='$(CURDIR)' CC='$(CC)' CXX='$(CXX)' sh $(CURDIR)/c_tests/run.sh $(abspath $(1))

test-bindings: test-install test-lisp ## Test installation and the Lisp and Python bindings
