/* The event lists of intel/perfmon, read in place. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "msr/base/text.h"
#include "pmu/catalog/sources.h"
#include "pmu/datafile.h"
#include "pmu/registers.h"

#define LIST_LIMIT (16 * MIB) /* six times Intel's largest */
#define REMEDY	   "restore it from intel/perfmon, or leave out --event-dir and PMUAUDIT_EVENT_DIR"

/* One item of a list. The first bad field is kept, so that a reader checks once, at the end. */
struct item {
	const json_t *object;
	const char *bad_field;
};

static void blame(struct item *item, const char *field)
{
	if (!item->bad_field)
		item->bad_field = field;
}

/* NULL for each of the ways in which the lists say "none". */
static const char *text_of(struct item *item, const char *field)
{
	static const char *const nothing[] = { "", "0", "na", "null", "tbd" };
	const json_t *value = json_object_get(item->object, field);
	const char *text = json_string_value(value);

	if (value && !text && !json_is_null(value))
		blame(item, field);
	for (size_t i = 0; text && i < ARRAY_SIZE(nothing); i++)
		if (strcasecmp(text, nothing[i]) == 0)
			return NULL;
	return text;
}

/* Reads one number of a list such as "0xB7, 0xBB", and moves past it. */
static bool next_number(const char **text, uint64_t *value)
{
	const char *start = *text + strspn(*text, " ");
	size_t length = strcspn(start, ", ");
	char word[24];

	*text = start + length + strspn(start + length, ", ");
	if (length >= sizeof(word))
		return false;
	*(char *)mempcpy(word, start, length) = '\0';
	return text_to_u64(word, value);
}

/* An offcore event lists a value for each register; this is the first. */
static uint64_t number_of(struct item *item, const char *field, uint64_t most)
{
	const char *text = text_of(item, field);
	uint64_t value = 0;

	if (text && (!next_number(&text, &value) || value > most))
		blame(item, field);
	return value;
}

static void read_counters(struct catalog_entry *entry, struct item *item)
{
	const char *text = json_string_value(json_object_get(item->object, "Counter"));
	uint64_t counter;

	entry->fixed = text && strncasecmp(text, "fixed", strlen("fixed")) == 0;
	while (text && *text && !entry->fixed) {
		if (!next_number(&text, &counter))
			blame(item, "Counter");
		else if (counter < 32)
			entry->event.counters |= BIT(counter);
		else
			entry->fixed = true; /* numbered as in IA32_PERF_GLOBAL_CTRL */
	}
}

static void read_core(struct catalog_entry *entry, struct item *item,
		      const struct pmu_family *family)
{
	struct pmu_event *event = &entry->event;
	uint64_t msr = number_of(item, "MSRIndex", UINT32_MAX);
	uint64_t value = number_of(item, "MSRValue", UINT64_MAX);

	event->umask = number_of(item, "UMask", 0xff);
	event->cmask = number_of(item, "CounterMask", 0xff);
	event->edge = number_of(item, "EdgeDetect", 1);
	event->invert = number_of(item, "Invert", 1);
	event->any_thread = number_of(item, "AnyThread", 1);
	if (number_of(item, "UMaskExt", UINT64_MAX) || number_of(item, "Equal", 1))
		entry->obstacle =
			"needs the upper half of the event select, which pmuaudit leaves 0";
	if (msr == MSR_OFFCORE_RSP_0 || msr == MSR_OFFCORE_RSP_0 + 1 ||
	    event_selects_offcore(event, family)) {
		event->kind = EVENT_OFFCORE;
		event->offcore = value;
	} else if (msr) {
		entry->msr = msr;
		entry->msr_value = value;
	}
}

static void add_term(char *text, const char *term, uint64_t value)
{
	if (value)
		text_append(text, SPELLING_SIZE, ",%s=0x%" PRIx64, term, value);
}

/* The terms are the ones that perf makes of these fields. */
static void read_uncore(struct catalog_entry *entry, struct item *item)
{
	const char *unit = text_of(item, "Unit"), *type = text_of(item, "CounterType");
	uint64_t ports = number_of(item, "PortMask", UINT32_MAX);
	uint64_t classes = number_of(item, "FCMask", UINT32_MAX);
	uint64_t extension = number_of(item, "UMaskExt", UINT32_MAX);
	uint64_t filter = number_of(item, "FILTER_VALUE", UINT32_MAX);
	char *perf = entry->uncore.perf;

	if (!unit)
		blame(item, "Unit");
	entry_set_unit(entry, unit ? unit : "");
	entry->event.code |= number_of(item, "ExtSel", 1) << 8;
	/* Where there are port and class masks, the extension only repeats them. */
	entry->uncore.umask =
		number_of(item, "UMask", 0xff) | (ports | classes ? 0 : extension << 8);
	entry->uncore.filter = text_of(item, "Filter");
	entry->fixed |= type && strcasecmp(type, "PGMABLE") != 0;
	if (entry->fixed)
		return;
	snprintf(perf, SPELLING_SIZE, "%s/event=0x%02x,umask=0x%02" PRIx64, entry->uncore.pmu,
		 entry->event.code, entry->uncore.umask);
	add_term(perf, "ch_mask", ports);
	add_term(perf, "fc_mask", classes);
	add_term(perf, "thresh", number_of(item, "CounterMask", 0xff));
	add_term(perf, "edge", number_of(item, "EdgeDetect", 1));
	add_term(perf, "inv", number_of(item, "Invert", 1));
	if (entry->uncore.filter && strcmp(entry->uncore.filter, "Filter1") == 0)
		add_term(perf, "config1", filter << 32);
	text_append(perf, SPELLING_SIZE, "/");
}

static void read_item(struct catalog_entry *entry, struct item *item,
		      const struct pmu_family *family, enum event_scope scope)
{
	const char *name = text_of(item, "EventName");

	*entry = (struct catalog_entry){ .source = FROM_INTEL };
	if (!name || strlen(name) >= sizeof(entry->event.name))
		blame(item, "EventName");
	else
		memcpy(entry->event.name, name, strlen(name));
	if (!json_is_string(json_object_get(item->object, "EventCode")))
		blame(item, "EventCode");
	if (!json_is_string(json_object_get(item->object, "UMask")))
		blame(item, "UMask");
	entry->event.code = number_of(item, "EventCode", 0xff);
	entry->description = text_of(item, "PublicDescription");
	if (!entry->description)
		entry->description = text_of(item, "BriefDescription");
	entry->errata = text_of(item, "Errata");
	entry->deprecated = number_of(item, "Deprecated", 1);
	read_counters(entry, item);
	if (scope == SCOPE_CORE)
		read_core(entry, item, family);
	else
		read_uncore(entry, item);
}

static int read_list(struct entry_list *list, json_t *document, const char *path,
		     const struct pmu_family *family, enum event_scope scope, struct error *err)
{
	/* Older releases are a bare array. */
	json_t *events = json_is_array(document) ? document : json_object_get(document, "Events");

	if (json_array_size(events) == 0)
		return error_set(err, ERROR_USAGE, REMEDY, "event list %s has no \"Events\"", path);
	for (size_t i = 0; i < json_array_size(events); i++) {
		struct item item = { .object = json_array_get(events, i) };
		struct catalog_entry entry;

		read_item(&entry, &item, family, scope);
		if (item.bad_field)
			return error_set(err, ERROR_USAGE, REMEDY,
					 "event list %s: event %zu (%s) has a missing or bad %s",
					 path, i + 1,
					 *entry.event.name ? entry.event.name : "unnamed",
					 item.bad_field);
		entry_list_add(list, &entry);
	}
	text_join(list->origin, sizeof(list->origin), ", ", strrchr(path, '/') + 1);
	return 0;
}

int intel_fill(struct entry_list *list, const struct profile *profile, enum event_scope scope,
	       const char *event_dir, struct error *err)
{
	if (!event_dir || profile->family->vendor != VENDOR_INTEL)
		return 0;

	struct list_paths lists = { .count = 0 };
	int status = mapfile_lists(&lists, event_dir, &profile->cpu, scope, err);

	for (size_t i = 0; status == 0 && i < lists.count; i++) {
		json_t *document = datafile_load(lists.paths[i], LIST_LIMIT, "event list", err);

		status = document ? read_list(list, document, lists.paths[i], profile->family,
					      scope, err)
				  : error_remedy(err, REMEDY);
		json_decref(document);
	}
	free(lists.paths);
	return status;
}
