# What is shipped: the installation, and the promise that the C interface only grows.

.PHONY: install uninstall test-install check-exports check-abi test-abi-check abi-baseline abi-packages

CI_TARGETS += check-abi test-abi-check
CI_PACKAGES += abigail-tools pkg-config cmake g++

# ---- The libraries, the header, the pkg-config and CMake packages, the Lisp system and the SQLite extension ----

PREFIX ?= /usr/local
LIBDIR ?= $(PREFIX)/lib
INCLUDEDIR ?= $(PREFIX)/include
LISPDIR ?= $(PREFIX)/share/common-lisp/source

LIBRARY_VERSION := $(shell sed -n '/^\[workspace.package\]/,/^$$/s/^version = "\(.*\)"/\1/p' Cargo.toml)
# It starts with the soname, so that it can lie beside a library of another soname.
SHARED_FILE := $(SONAME).$(word 2,$(subst ., ,$(LIBRARY_VERSION))).$(word 3,$(subst ., ,$(LIBRARY_VERSION)))
# What the static library needs beyond that which the C compiler always links.
SYSTEM_LIBS := -lpthread -ldl -lrt -lutil -lm

CMAKE_FILES := streamdexConfig.cmake streamdexConfigVersion.cmake

# Quoted for the shell.
to-lib = '$(DESTDIR)$(LIBDIR)'
to-include = '$(DESTDIR)$(INCLUDEDIR)'
to-cmake = $(to-lib)/cmake/streamdex
to-lisp = '$(DESTDIR)$(LISPDIR)'/streamdex

# $(call fill-in,FILE,FOLDER) installs packaging/FILE.in with its @VARIABLES@ replaced.
fill-in = $(foreach name,DESTDIR LIBDIR INCLUDEDIR SONAME SHARED_FILE SYSTEM_LIBS,$(name)='$($(name))') \
          VERSION=$(LIBRARY_VERSION) sh packaging/fill-in.sh $(1) $(2)

check-absolute = $(foreach name,LIBDIR INCLUDEDIR LISPDIR,$(if $(filter /%,$(firstword $($(name)))),,\
    $(error PREFIX and $(name) must be absolute paths, but $(name) is $($(name)))))

# Under sudo there is often no cargo. Then what `make` built is installed.
build-unless-sudo := $(shell [ -e '$(STREAMDEX_LIBRARY)' ] && ! command -v $(CARGO) >/dev/null || echo library sqlite)

install: $(build-unless-sudo) ## Install for C, C++, Lisp and SQLite; takes PREFIX (/usr/local) and DESTDIR
	@$(check-absolute)
	install -d $(to-include) $(to-lib)/pkgconfig $(to-cmake) $(to-lisp)/src
	install -m 644 include/streamdex.h $(to-include)
	install -m 644 $(LIB_DIR)/libstreamdex.a $(to-lib)
	install -m 755 $(LIB_DIR)/libstreamdex.so $(to-lib)/$(SHARED_FILE)
	ln -sf $(SHARED_FILE) $(to-lib)/$(SONAME)
	ln -sf $(SONAME) $(to-lib)/libstreamdex.so
	install -m 755 $(SQLITE_EXTENSION) $(to-lib)
	@$(call fill-in,streamdex.pc,$(to-lib)/pkgconfig)
	@$(foreach file,$(CMAKE_FILES),$(call fill-in,$(file),$(to-cmake)) &&) true
	install -m 644 bindings/lisp/streamdex.asd $(to-lisp)
	install -m 644 bindings/lisp/src/*.lisp $(to-lisp)/src
	@$(call fill-in,library-path,$(to-lisp))

uninstall: ## Remove what `make install` installed, given the same variables
	@$(check-absolute)
	rm -f $(to-include)/streamdex.h $(to-lib)/pkgconfig/streamdex.pc \
	    $(addprefix $(to-lib)/,libstreamdex.a libstreamdex.so $(SONAME) $(SHARED_FILE) streamdex_sqlite.so)
	rm -f $(addprefix $(to-cmake)/,$(CMAKE_FILES)) \
	    $(to-lisp)/streamdex.asd $(to-lisp)/library-path $(to-lisp)/src/*.lisp
	@rmdir $(to-cmake) $(to-lisp)/src $(to-lisp) 2>/dev/null || true

test-install: library sqlite ## Build programs against a scratch installation
	@$(call require,pkg-config,command -v pkg-config)
	@$(call require,sqlite3,command -v sqlite3)
	@$(call require,cmake,command -v cmake)
	@$(call require,g++,command -v $(firstword $(CXX)))
	@$(call run-script,packaging/tests/test_install.sh)

# ---- The binary interface ----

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
