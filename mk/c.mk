# The C suite and the C samples.

.PHONY: run test-c test-real-data

TEST_TARGETS += test-c
CI_TARGETS += test-real-data
CI_PACKAGES += g++

# The public data sets, which are not part of the repository.
DATA ?= ../shared/data

SAMPLES := $(TARGET_DIR)/samples

# Builds $@ from the C files among its prerequisites.
define build-c-program
@mkdir -p $(@D)
$(CC) -std=c99 -Wall -Wextra -Werror -O2 $(CFLAGS) -Iinclude -o $@ $(filter %.c,$^) \
    $(LDFLAGS) -L$(LIB_DIR) -Wl,-rpath,$(LIB_DIR) -lstreamdex -lm
endef

$(SAMPLES)/alerts: $(addprefix bindings/c/,alerts.c alerts_input.c alerts_input.h sample.h) \
                   include/streamdex.h | library
	$(build-c-program)

$(SAMPLES)/real_data: c_tests/real_data.c $(wildcard c_tests/*.h) include/streamdex.h | library
	$(build-c-program)

# $(call option,-p,FILE) is that option if FILE is given. The shell leaves PREDICATES=~/x to us.
option = $(if $(2),$(1) '$(subst ','\'',$(patsubst ~/%,$(HOME)/%,$(2)))')

run: $(SAMPLES)/alerts ## Match values against alerts, in C; takes PREDICATES=file VALUES=file ENGINE=name
	@$< $(call option,-e,$(ENGINE)) $(call option,-p,$(PREDICATES)) $(call option,-v,$(VALUES))

test-c: ## Run the C suite alone
	@$(MAKE) --no-print-directory -C c_tests

test-real-data: $(SAMPLES)/real_data $(SAMPLES)/alerts ## Check every predicate engine on the data sets in DATA
	cd '$(DATA)' && $(SAMPLES)/real_data
	cd '$(DATA)/vix' && $(SAMPLES)/alerts -p ranges.txt -v closes.txt | grep ': 5694570 matches'
