# `make` builds build/pmuaudit and installs nothing. scripts/check runs every test and linter.
VERSION := 0.1.0
BUILD ?= build
CFLAGS ?= -O2 -g

# CFLAGS, CPPFLAGS and LDFLAGS belong to the user; what the source needs is kept apart.
DEFINES := -I. -I$(BUILD)/generated -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 \
	-DPMUAUDIT_VERSION='"$(VERSION)"'
WARNINGS := -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes $(WERROR)
COMPILE = $(CC) -std=c11 -pthread $(DEFINES) $(CPPFLAGS) $(WARNINGS) $(CFLAGS) -MMD -MP
LINK = $(CC) -pthread $(CFLAGS) $(LDFLAGS)
LIBS := -lhwloc -lnuma -ljansson -lpfm -lm

SOURCES := $(sort $(shell find msr pmu bench -name '*.c' -o -name '*.S'))
objects = $(patsubst %,$(BUILD)/obj/%.o,$(1))
CLI_OBJECTS := $(call objects,$(filter bench/cli/%,$(SOURCES)))
LIB_OBJECTS := $(call objects,$(filter-out bench/cli/%,$(SOURCES)))
LIBRARY := $(BUILD)/libpmuaudit.a
PROFILES := $(sort $(wildcard pmu/profiles/*.json))
EXPERIMENTS := $(sort $(wildcard bench/experiments/*/*.json))
GENERATED := $(addprefix $(BUILD)/generated/,commands.inc formats.inc profiles.inc experiments.inc \
	recorded.inc)
UNIT_TESTS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/unit/test_*.c))
UNIT_SUPPORT := $(call objects,$(wildcard tests/unit/support_*.c))

.PHONY: all unit-tests generated tidy-flags clean FORCE
.SECONDARY:
all: $(BUILD)/pmuaudit
unit-tests: $(UNIT_TESTS)
generated: $(GENERATED)

$(BUILD)/pmuaudit: $(CLI_OBJECTS) $(LIBRARY)
	$(LINK) -o $@ $^ $(LIBS) $(LDLIBS)

$(LIBRARY): $(LIB_OBJECTS)
	rm -f $@
	$(AR) rcs $@ $^

$(BUILD)/obj/%.o: % | $(GENERATED)
	@mkdir -p $(@D)
	$(COMPILE) -c -o $@ $<

$(BUILD)/tests/unit/%: $(BUILD)/obj/tests/unit/%.c.o $(UNIT_SUPPORT) $(LIBRARY)
	@mkdir -p $(@D)
	$(LINK) -o $@ $^ -lcmocka $(LIBS) $(LDLIBS)

# These lists register whatever commands, formats, profiles and experiments there are.
# A list is replaced only when it changes, so that nothing is rebuilt needlessly.
generate = @mkdir -p $(@D); { $(1); } >$@.new; cmp -s $@.new $@ && rm $@.new || mv $@.new $@
register = $(call generate,printf 'ENTRY(%s)\n' $(patsubst $(1),%,$(filter $(1),$(SOURCES))))
embed = $(call generate,for name in $(patsubst $(1),%,$(2)); do echo "ENTRY(\"$$name\","; \
	sed 's/[\\"?]/\\&/g; s/.*/"&\\n"/' $(subst %,$$name,$(1)); echo ")"; done)

$(BUILD)/generated/commands.inc: FORCE
	$(call register,bench/commands/%/command.c)
$(BUILD)/generated/formats.inc: FORCE
	$(call register,bench/report/format_%.c)
$(BUILD)/generated/profiles.inc: FORCE
	$(call embed,pmu/profiles/%.json,$(PROFILES))
$(BUILD)/generated/experiments.inc: FORCE
	$(call embed,bench/experiments/%,$(EXPERIMENTS))
$(BUILD)/generated/recorded.inc: FORCE
	$(call embed,results/measured/%.txt,results/measured/cpus.txt)

tidy-flags: $(GENERATED)
	@printf '%s\n' -std=c11 $(DEFINES) $(WARNINGS)

clean:
	rm -rf $(BUILD)

include $(wildcard scripts/make/*.mk)
-include $(shell find $(BUILD)/obj -name '*.d' 2>/dev/null)
