# The signal handlers belong to the command line, which the library leaves out.
$(BUILD)/tests/unit/test_signals: $(call objects,tests/unit/test_signals.c bench/cli/signals.c) \
		$(UNIT_SUPPORT) $(LIBRARY)
	@mkdir -p $(@D)
	$(LINK) -o $@ $^ -lcmocka $(LIBS) $(LDLIBS)

# The mock /dev/cpu of tests/system/fuse.sh.
$(BUILD)/tests/fuse/regfs: $(call objects,tests/fuse/regfs.c) $(LIBRARY)
	@mkdir -p $(@D)
	$(LINK) -o $@ $^ -lfuse3 -lm $(LDLIBS)

# What tests/system/guest.sh runs in the guest, beside pmuaudit itself.
$(BUILD)/tests/guest/probe: $(call objects,tests/guest/probe.c bench/cli/signals.c) $(LIBRARY)
	@mkdir -p $(@D)
	$(LINK) -o $@ $^ -lm $(LDLIBS)
