# The Common Lisp and Python bindings.

.PHONY: test-bindings lisp-raw lisp-packages test-lisp test-segment-stats \
        wheel python-installed test-python lint-python test-python-installs

CI_TARGETS += test-bindings test-segment-stats test-python-installs
CI_PACKAGES += sbcl cl-cffi git python3 python3-venv

test-bindings: test-install test-lisp test-python ## Test installation and the Lisp and Python bindings

# ---- Common Lisp ----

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

test-segment-stats: export DATA_SETS := $(abspath $(DATA))
test-segment-stats: export LISP := $(LISP)
test-segment-stats: export C_DRIVER := $(SAMPLES)/segment_stats
test-segment-stats: $(SAMPLES)/segment_stats lisp-packages ## Check the Lisp and C segment statistics on the data sets in DATA
	@$(call run-script,bindings/lisp/tests/test_segment_stats.sh)

# ---- Python. Everything is installed in environments under target/ ----

PYTHON ?= python3
PYTHON_SOURCE := $(CURDIR)/bindings/python
PYTHON_DIR := $(TARGET_DIR)/python
PYTHON_BIN := $(PYTHON_DIR)/venv/bin
PYTHON_TOOLS := $(PYTHON_DIR)/venv/installed
PYTHON_RUN := cd $(PYTHON_SOURCE) && PATH="$(PYTHON_BIN):$$PATH" CARGO_TARGET_DIR=$(TARGET_DIR) \
    PYTHONPYCACHEPREFIX=$(PYTHON_DIR)/pycache

$(PYTHON_TOOLS): $(PYTHON_SOURCE)/requirements-dev.txt
	@$(call require,python3 (3.10 or later),$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 10))')
	@$(call require,python3-venv,$(PYTHON) -c 'import ensurepip')
	$(PYTHON) -m venv $(@D)
	$(PYTHON_BIN)/pip install --quiet --no-compile --requirement $<
	@touch $@

wheel: $(PYTHON_TOOLS) ## Build the Python wheel in target/python/wheel
	@rm -rf $(PYTHON_DIR)/wheel
	$(PYTHON_RUN) maturin build --release --locked --out $(PYTHON_DIR)/wheel

python-installed: wheel
	$(PYTHON_BIN)/pip install --quiet --force-reinstall --no-deps $(PYTHON_DIR)/wheel/*.whl

test-python: lint-python python-installed ## Lint the Python package, and test its installed wheel
	$(PYTHON_RUN) pytest --quiet

lint-python: $(PYTHON_TOOLS)
	$(CARGO) clippy --locked --package streamdex-python -- -D warnings
	$(PYTHON_RUN) ruff check --no-cache $(CURDIR)
	$(PYTHON_RUN) ruff format --no-cache --check . ../sqlite
	$(PYTHON_RUN) mypy --strict --cache-dir $(PYTHON_DIR)/mypy src

# $(call python-try-install,SOURCE) installs into an empty environment and runs the manual there.
# Cargo takes any copy of the source for the checkout, so these builds have a directory of their
# own, where only the dependencies are kept from one to the next.
define python-try-install
	$(PYTHON) -m venv --clear $(PYTHON_DIR)/trial
	$(CARGO) clean --quiet --release --package streamdex --package streamdex-python --target-dir $(PYTHON_DIR)/cargo
	CARGO_TARGET_DIR=$(PYTHON_DIR)/cargo $(PYTHON_DIR)/trial/bin/pip install --quiet --no-cache-dir $(1)
	$(PYTHON_DIR)/trial/bin/pip install --quiet --no-compile pandas
	cd $(PYTHON_DIR)/trial && bin/python -I -m doctest '$(CURDIR)/docs/python.md'
endef

test-python-installs: $(PYTHON_TOOLS) ## Install the Python package from an sdist and from git
	@$(call require,git,git --version)
	@rm -rf $(PYTHON_DIR)/sdist
	$(PYTHON_RUN) maturin sdist --out $(PYTHON_DIR)/sdist
	$(call python-try-install,$(PYTHON_DIR)/sdist/*.tar.gz)
	$(call python-try-install,'git+file://$(CURDIR)#subdirectory=bindings/python')
