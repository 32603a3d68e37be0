# The manual page, the completion, installation and packages. docs/install.md describes them.
PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
INCLUDEDIR ?= $(PREFIX)/include
DATADIR ?= $(PREFIX)/share
MANDIR ?= $(DATADIR)/man
DOCDIR ?= $(DATADIR)/doc/pmuaudit
COMPLETIONDIR ?= $(DATADIR)/bash-completion/completions
LIBEXECDIR ?= $(PREFIX)/libexec
UNITDIR ?= $(PREFIX)/lib/systemd/system
SYSCONFDIR ?= /etc
STATEDIR ?= /var/lib/pmuaudit

GUIDES := README.md $(shell find docs -type f)
SCHEMAS := $(wildcard results/*.schema.json)
HOOKS := periodic health slurm-health
UNITS := pmuaudit.service pmuaudit.timer
RELEASE := pmuaudit-$(VERSION)
DISTRIBUTED := $(wildcard .ci .clang-format .clang-tidy .gitignore LICENSE* Makefile README.md \
	bench docs include msr pmu results scripts tests)

.PHONY: install uninstall dist deb
all: $(BUILD)/pmuaudit.1 $(BUILD)/pmuaudit.bash

$(BUILD)/generate: $(call objects,$(wildcard scripts/generate/*.c)) \
		$(filter-out %/main.c.o,$(CLI_OBJECTS)) $(LIBRARY)
	$(LINK) -o $@ $^ $(LIBS) $(LDLIBS)

.DELETE_ON_ERROR:
$(BUILD)/pmuaudit.1: $(BUILD)/generate
	$< manual >$@

$(BUILD)/pmuaudit.bash: $(BUILD)/generate scripts/generate/completion.bash
	{ cat scripts/generate/completion.bash && $< completion; } >$@

# $(call install_monitor,MODE,DIRECTORY,FILES): files of scripts/monitor, with each @DIR@ filled in.
install_monitor = for file in $(3); do \
	sed $(foreach dir,BINDIR DOCDIR LIBEXECDIR STATEDIR SYSCONFDIR,-e 's|@$(dir)@|$($(dir))|g') \
		scripts/monitor/$$file | install -D -m $(1) /dev/stdin "$(DESTDIR)$(2)/$$file" || exit; done

install: all
	install -D -m 755 $(BUILD)/pmuaudit "$(DESTDIR)$(BINDIR)/pmuaudit"
	install -D -m 644 include/pmuaudit.h "$(DESTDIR)$(INCLUDEDIR)/pmuaudit.h"
	install -D -m 644 $(BUILD)/pmuaudit.1 "$(DESTDIR)$(MANDIR)/man1/pmuaudit.1"
	install -D -m 644 $(BUILD)/pmuaudit.bash "$(DESTDIR)$(COMPLETIONDIR)/pmuaudit"
	install -D -m 644 -t "$(DESTDIR)$(DATADIR)/pmuaudit" $(SCHEMAS)
	install -D -m 644 -t "$(DESTDIR)$(DATADIR)/pmuaudit/profiles" $(PROFILES)
	$(call install_monitor,755,$(LIBEXECDIR)/pmuaudit,$(HOOKS))
	$(call install_monitor,644,$(UNITDIR),$(UNITS))
	$(call install_monitor,644,$(DATADIR)/pmuaudit,nhc.conf)
	for file in $(GUIDES); do install -D -m 644 $$file "$(DESTDIR)$(DOCDIR)/$$file" || exit; done

# A directory that holds a file of the user's, such as a profile, stays.
remove = if [ -d "$(DESTDIR)$(1)" ]; then (cd "$(DESTDIR)$(1)" && rm -f $(2)) && \
	find "$(DESTDIR)$(1)" -type d -empty -delete; fi

uninstall:
	rm -f "$(DESTDIR)$(BINDIR)/pmuaudit" "$(DESTDIR)$(MANDIR)/man1/pmuaudit.1" \
		"$(DESTDIR)$(INCLUDEDIR)/pmuaudit.h" \
		"$(DESTDIR)$(COMPLETIONDIR)/pmuaudit" $(UNITS:%="$(DESTDIR)$(UNITDIR)/%")
	$(call remove,$(LIBEXECDIR)/pmuaudit,$(HOOKS))
	$(call remove,$(DATADIR)/pmuaudit,nhc.conf $(notdir $(SCHEMAS)) $(PROFILES:pmu/%=%))
	$(call remove,$(DOCDIR),$(GUIDES))

dist:
	@mkdir -p $(BUILD)
	tar -czf $(BUILD)/$(RELEASE).tar.gz --sort=name --owner=0 --group=0 --numeric-owner \
		--mode=u+rw,go=rX --transform='s,^,$(RELEASE)/,S' $(DISTRIBUTED)

deb: all
	rm -rf $(BUILD)/deb
	$(MAKE) install PREFIX=/usr DESTDIR="$(abspath $(BUILD))/deb/debian/pmuaudit"
	scripts/pack-deb $(BUILD)/deb $(VERSION) $(BUILD)
