# test_alerts.sh runs the sample.
FIXTURES += $(OUT)/alerts

$(OUT)/alerts: $(addprefix $(ROOT)/bindings/c/,alerts.c alerts_input.c alerts_input.h sample.h) \
               $(HEADERS) | shared-object
	@$(COMPILE) -o $@ $(filter %.c,$^) $(LINK)
