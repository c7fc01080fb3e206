# The C suite, and the programs built on the library: C samples, plug-ins and Linear Road.

.PHONY: run run-monitor run-service test-c test-run test-rules-sample test-real-data \
        test-sqllogictest plugins test-plugin test-plugins linear-road test-linear-road check-linear-road

C_TEST_TARGETS += test-c test-run test-rules-sample
CI_TARGETS += test-real-data test-sqllogictest test-plugins test-linear-road check-linear-road
CI_PACKAGES += g++ libjudy-dev

# ---- C ----

# Builds $@ from the C files among its prerequisites.
define build-c-program
@mkdir -p $(@D)
$(CC) -std=c99 -Wall -Wextra -Werror -O2 $(CFLAGS) -Iinclude -o $@ $(filter %.c,$^) \
    $(LDFLAGS) -L$(LIB_DIR) -Wl,-rpath,$(LIB_DIR) -lstreamdex -pthread -lm
endef

$(SAMPLES)/%: bindings/c/%.c $(wildcard bindings/c/*.h) include/streamdex.h | library
	$(build-c-program)

$(SAMPLES)/alerts: bindings/c/alerts_input.c
$(SAMPLES)/match: bindings/c/match_input.c
$(SAMPLES)/monitor: bindings/c/monitor_input.c

$(SAMPLES)/real_data: c_tests/real_data.c $(wildcard c_tests/*.h) include/streamdex.h | library
	$(build-c-program)

# $(call option,-p,FILE) is that option if FILE is given. The shell leaves PREDICATES=~/x to us.
option = $(if $(2),$(1) $(subst '~/,~/','$(subst ','\'',$(2))'))

# The variables that are given choose the sample. A wrong set is refused before anything is built.
run: ## Match JSON lines against rules, in C; takes RULES=file EVENTS=file, or else PREDICATES=file VALUES=file ENGINE=name
ifneq ($(and $(RULES)$(EVENTS),$(PREDICATES)$(VALUES)$(ENGINE)),)
run:
	$(error RULES and EVENTS do not go with PREDICATES, VALUES or ENGINE; give one kind or the other)
else ifneq ($(PREDICATES)$(VALUES)$(ENGINE),)
run: $(SAMPLES)/alerts
	@$< $(call option,-e,$(ENGINE)) $(call option,-p,$(PREDICATES)) $(call option,-v,$(VALUES))
else ifneq ($(if $(RULES),given),$(if $(EVENTS),given))
run:
	$(error $(if $(RULES),EVENTS,RULES) is missing: write make run RULES=file EVENTS=file, where EVENTS=- is the standard input)
else
run: $(SAMPLES)/match
	@$< $(call option,,$(or $(RULES),bindings/c/match_rules.txt)) \
	    $(call option,,$(or $(EVENTS),bindings/c/match_events.jsonl))
endif

run-monitor: $(SAMPLES)/monitor ## Match each host's statistics against rules, in C; takes RULES=file READINGS=file DURATION=n
	@$< $(call option,-d,$(DURATION)) $(call option,,$(or $(RULES),bindings/c/monitor_rules.txt)) \
	    $(call option,,$(or $(READINGS),bindings/c/monitor_readings.csv))

run-service: FOLDER = $(call option,,$(or $(STATE),$(TARGET_DIR)/service))
run-service: $(SAMPLES)/service ## Match on two threads while rules are edited, save, and resume, in C; takes STATE=folder
	@mkdir -p $(FOLDER) && $< $(FOLDER)

test-c: ## Run the C suite alone
	@$(MAKE) --no-print-directory -C c_tests

test-run: $(SAMPLES)/match $(SAMPLES)/alerts ## Check `make run` and the README's example of it
	@$(call run-script,c_tests/make_run.sh)

test-real-data: $(SAMPLES)/real_data $(SAMPLES)/alerts ## Check every predicate engine on the data sets in DATA
	cd '$(DATA)' && $(SAMPLES)/real_data
	cd '$(DATA)/vix' && $(SAMPLES)/alerts -p ranges.txt -v closes.txt | grep ': 5694570 matches'

test-sqllogictest: export SQLLOGICTEST ?= $(abspath $(DATA))/sqllogictest/random.test
test-sqllogictest: ## Check rules against SQLite, on the conditions in SQLLOGICTEST=file
	$(CARGO) test --locked --package streamdex --test rules sqllogictest -- --ignored --nocapture

test-rules-sample: $(SAMPLES)/rules ## Build bindings/c/rules.c and check what it prints
	@$< | diff tests/rules/sample_output.txt -

# ---- The plug-ins in bindings/c/plugins, and the conformance tests for any plug-in ----

PLUGIN_DIR := $(TARGET_DIR)/plugins
PLUGIN_CFLAGS ?= -O2 -std=c99 -Wall -Wextra
CONFORMANCE = STREAMDEX_PLUGIN='$(abspath $(PLUGIN))' $(CARGO) test --locked --package streamdex --test plugin

plugins: $(PLUGIN_DIR)/ttree.so $(PLUGIN_DIR)/judy.so ## Build the T-tree and Judy plug-ins in target/plugins

$(PLUGIN_DIR)/judy.so: PLUGIN_LIBS := -lJudy
$(PLUGIN_DIR)/%.so: bindings/c/plugins/%.c include/streamdex.h
	@mkdir -p $(@D)
	$(CC) $(PLUGIN_CFLAGS) -Iinclude -shared -fPIC -o $@ $< $(PLUGIN_LIBS)

test-plugin: ## Run the conformance tests on PLUGIN=path/to/yours.so
	$(if $(PLUGIN),,$(error name the plug-in: make test-plugin PLUGIN=path/to/yours.so))
	$(CONFORMANCE)
	$(CONFORMANCE) -- --ignored
	STREAMDEX_PLUGIN='$(abspath $(PLUGIN))' $(MAKE) --no-print-directory -C c_tests ONLY=failed_malloc

test-plugins: plugins ## Run them on the T-tree and Judy plug-ins
	@$(MAKE) --no-print-directory test-plugin PLUGIN=$(PLUGIN_DIR)/ttree.so
	@$(MAKE) --no-print-directory test-plugin PLUGIN=$(PLUGIN_DIR)/judy.so

# ---- Linear Road ----

LINEAR_ROAD := $(LIB_DIR)/linear-road
LINEAR_ROAD_CHECK = examples/linear-road/check.sh $(LINEAR_ROAD) $(DATA)/linear-road

linear-road: ## Build target/release/linear-road
	$(CARGO) build --release --locked --package linear-road

test-linear-road: ## Test it against a plain model of its rules
	$(CARGO) test --locked --package linear-road

check-linear-road: linear-road plugins ## Check linear-road's answers to the public data sets
	$(LINEAR_ROAD_CHECK) --engine btree
	$(LINEAR_ROAD_CHECK) --engine trie
	$(LINEAR_ROAD_CHECK) --plugin $(PLUGIN_DIR)/judy.so
