# The plug-ins in bindings/c/plugins, and the conformance tests for any plug-in.

PLUGIN_DIR := $(TARGET_DIR)/plugins
PLUGIN_CFLAGS ?= -O2 -std=c99 -Wall -Wextra
CONFORMANCE = STREAMDEX_PLUGIN='$(abspath $(PLUGIN))' $(CARGO) test --locked --package streamdex --test plugin

CI_TARGETS += test-plugins
CI_PACKAGES += libjudy-dev

.PHONY: plugins test-plugin test-plugins

plugins: $(PLUGIN_DIR)/ttree.so $(PLUGIN_DIR)/judy.so ## Build the T-tree and Judy plug-ins in target/plugins

$(PLUGIN_DIR)/judy.so: PLUGIN_LIBS := -lJudy
$(PLUGIN_DIR)/%.so: bindings/c/plugins/%.c include/streamdex.h
	@mkdir -p $(@D)
	$(CC) $(PLUGIN_CFLAGS) -Iinclude -shared -fPIC -o $@ $< $(PLUGIN_LIBS)

test-plugin: ## Run the conformance tests on PLUGIN=path/to/yours.so
	$(if $(PLUGIN),,$(error name the plug-in: make test-plugin PLUGIN=path/to/yours.so))
	$(CONFORMANCE)
	$(CONFORMANCE) -- --ignored

test-plugins: plugins ## Run them on the T-tree and Judy plug-ins
	@$(MAKE) --no-print-directory test-plugin PLUGIN=$(PLUGIN_DIR)/ttree.so
	@$(MAKE) --no-print-directory test-plugin PLUGIN=$(PLUGIN_DIR)/judy.so
