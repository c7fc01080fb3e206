# The SQLite extension.

.PHONY: sqlite sqlite-packages test-sqlite check-sqlite-linear-road

CI_TARGETS += test-sqlite check-sqlite-linear-road
CI_PACKAGES += python3-pytest sqlite3

export SQLITE_EXTENSION := $(LIB_DIR)/streamdex_sqlite.so

# Not every build of Python can load an extension. Debian's can.
SQLITE_PYTHON ?= /usr/bin/python3
SQLITE_RUN = cd bindings/sqlite && PYTHONDONTWRITEBYTECODE=1 $(SQLITE_PYTHON)

# It needs the library with other features. In one directory, each build would undo the other's.
sqlite: ## Build the SQLite extension, target/release/streamdex_sqlite.so
	$(CARGO) build --release --locked --package streamdex-sqlite --target-dir $(TARGET_DIR)/sqlite
	install -D $(TARGET_DIR)/sqlite/release/libstreamdex_sqlite.so $(SQLITE_EXTENSION)

sqlite-packages:
	@$(call require,sqlite3,command -v sqlite3)
	@$(call require,python3-pytest,$(SQLITE_PYTHON) -c 'import pytest')

test-sqlite: library sqlite sqlite-packages ## Test it in the system's SQLite
	$(SQLITE_RUN) -m pytest --quiet -p no:cacheprovider tests

check-sqlite-linear-road: sqlite sqlite-packages ## Check Linear Road's statistics in SQL on the data sets in DATA
	bindings/sqlite/linear-road/check.sh $(SQLITE_EXTENSION) '$(DATA)/linear-road'
