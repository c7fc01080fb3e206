# The Common Lisp binding, and the segment statistics driver in Lisp and in C.

.PHONY: lisp-raw lisp-packages test-lisp test-segment-stats bench-lisp

CI_PACKAGES += sbcl cl-cffi
CI_TARGETS += test-segment-stats
BENCHES += bench-lisp

SBCL ?= sbcl

# SBCL with ASDF, finding the checkout's systems and compiling them into the build directory.
LISP = CL_SOURCE_REGISTRY='$(CURDIR)/bindings/lisp//:' XDG_CACHE_HOME='$(TARGET_DIR)/lisp' \
    $(SBCL) --noinform --non-interactive --no-userinit --eval '(require :asdf)' \
    --eval '(setf *compile-verbose* nil)'

lisp-packages:
	@$(call require,sbcl,command -v $(SBCL))
	@$(call require,cl-cffi,$(LISP) --eval '(asdf:find-system "cffi")')

lisp-raw: ## Regenerate the Lisp binding's raw layer from the header
	@mkdir -p $(TARGET_DIR)
	@$(LISP) --load bindings/lisp/tools/header.lisp \
	    --eval '(streamdex.header:write-raw-layer "include/streamdex.h" *standard-output*)' >$(TARGET_DIR)/raw.lisp
	mv $(TARGET_DIR)/raw.lisp bindings/lisp/src/

test-lisp: library lisp-packages ## Test an installed copy of the Lisp binding
	@$(call run-script,bindings/lisp/tests/test_lisp.sh)

$(SAMPLES)/segment_stats: bindings/c/segment_stats.c bindings/c/sample.h include/streamdex.h | library
	$(build-c-program)

test-segment-stats: export DATA_SETS := $(abspath $(DATA))
test-segment-stats: export LISP := $(LISP)
test-segment-stats: export C_DRIVER := $(SAMPLES)/segment_stats
test-segment-stats: $(SAMPLES)/segment_stats lisp-packages ## Check the Lisp and C segment statistics on the data sets in DATA
	@$(call run-script,bindings/lisp/tests/test_segment_stats.sh)

bench-lisp: library lisp-packages ## Measure a Lisp mapper against the library's aggregate
	@$(LISP) --eval '(asdf:load-system "streamdex-linear-road")' --eval '(streamdex.linear-road:benchmark)'
