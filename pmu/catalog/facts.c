#include "pmu/catalog/facts.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "msr/base/text.h"
#include "pmu/catalog/sources.h"
#include "pmu/registers.h"

bool entry_is_core(const struct catalog_entry *entry)
{
	return !entry_is_uncore(entry) && entry->event.kind != EVENT_SOFTWARE;
}

uint32_t entry_counters(const struct catalog_entry *entry, const struct pmu_family *family)
{
	if (entry->fixed || !entry_is_core(entry))
		return entry->event.counters;
	return family_counters_for(family, &entry->event) & (BIT(family->counters) - 1);
}

static struct catalog_entry unfixed(const struct catalog_entry *listed,
				    const struct pmu_family *family)
{
	struct catalog_entry entry = *listed;

	generic_unfix(&entry, family);
	return entry;
}

const char *entry_uncountable(const struct catalog_entry *listed, const struct pmu_family *family)
{
	const struct catalog_entry entry = unfixed(listed, family);

	if (entry_is_uncore(&entry))
		return NULL;
	if (entry_obstacle(&entry))
		return entry_obstacle(&entry);
	if (entry_is_core(&entry) && !family_counters_for(family, &entry.event))
		return "has no counter on which both its source and Linux allow it";
	if (entry.event.kind != EVENT_OFFCORE)
		return NULL;
	if (!family->offcore_count)
		return "needs an OFFCORE_RSP register, and this profile describes none";
	if (!family_offcore_for(family, entry.event.offcore))
		return "has a mask outside this CPU's valid mask, so counting refuses it";
	return NULL;
}

/* The OFFCORE_RSP register that takes the event's mask: the first, unless only the second does. */
static unsigned offcore_register(const struct pmu_event *event, const struct pmu_family *family)
{
	return event->kind == EVENT_OFFCORE && family_offcore_for(family, event->offcore) == 0x2;
}

const char *entry_perf(const struct catalog_entry *listed, const struct pmu_family *family,
		       char text[SPELLING_SIZE])
{
	static const char *const rings[] = {
		[RINGS_USER] = "u", [RINGS_KERNEL] = "k", [RINGS_BOTH] = "uk"
	};
	const struct catalog_entry entry = unfixed(listed, family);
	const struct pmu_event *event = &entry.event;
	const struct offcore_register *through = &family->offcore[offcore_register(event, family)];
	bool offcore = event->kind == EVENT_OFFCORE;

	snprintf(text, SPELLING_SIZE, "%s",
		 event->kind == EVENT_SOFTWARE ? event->name : entry.uncore.perf);
	if (!entry_is_core(&entry) || entry_uncountable(&entry, family))
		return text;
	text_append(text, SPELLING_SIZE, "cpu/event=0x%02x,umask=0x%02x",
		    offcore ? through->code : event->code, offcore ? through->umask : event->umask);
	if (event->cmask)
		text_append(text, SPELLING_SIZE, ",cmask=%u", event->cmask);
	text_append(text, SPELLING_SIZE, "%s%s%s", event->edge ? ",edge=1" : "",
		    event->invert ? ",inv=1" : "", event->any_thread ? ",any=1" : "");
	if (offcore)
		text_append(text, SPELLING_SIZE, ",offcore_rsp=0x%" PRIx64, event->offcore);
	text_append(text, SPELLING_SIZE, "/%s", rings[event->rings]);
	return text;
}

static void spell_write(char line[WRMSR_SIZE], uint32_t msr, uint64_t value)
{
	snprintf(line, WRMSR_SIZE, "wrmsr -p 0 0x%x 0x%" PRIx64, msr, value);
}

size_t entry_wrmsr(const struct catalog_entry *listed, const struct pmu_family *family,
		   char lines[WRMSR_LINES][WRMSR_SIZE])
{
	const struct catalog_entry entry = unfixed(listed, family);

	if (!entry_is_core(&entry) || entry_uncountable(&entry, family) ||
	    !entry_counters(&entry, family))
		return 0;

	unsigned counter = __builtin_ctz(entry_counters(&entry, family));
	unsigned offcore = offcore_register(&entry.event, family);
	size_t count = 0;

	if (entry.event.kind == EVENT_OFFCORE)
		spell_write(lines[count++], MSR_OFFCORE_RSP_0 + offcore, entry.event.offcore);
	spell_write(lines[count++], family_counter_msr(family, counter), 0);
	spell_write(lines[count++], family_select_msr(family, counter),
		    family_select(family, &entry.event, offcore));
	snprintf(lines[count++], WRMSR_SIZE, "rdmsr -p 0 -u 0x%x",
		 family_counter_msr(family, counter));
	return count;
}

size_t entry_errata(const struct catalog_entry *entry, const struct profile *profile,
		    struct entry_erratum errata[MOST_ERRATA])
{
	size_t count = 0;

	for (size_t i = 0; i < profile->erratum_count; i++) {
		if (!role_matches(entry->event.role, profile->errata[i].roles))
			continue;
		snprintf(errata[count].id, sizeof(errata->id), "%s", profile->errata[i].id);
		errata[count++].text = profile->errata[i].text;
	}
	for (const char *at = entry->errata; count < MOST_ERRATA && at && *(at += strspn(at, ", "));
	     at += strcspn(at, ",")) {
		size_t same = 0;

		snprintf(errata[count].id, sizeof(errata->id), "%.*s", (int)strcspn(at, ","), at);
		errata[count].text = NULL;
		while (strcmp(errata[same].id, errata[count].id) != 0)
			same++;
		count += same == count;
	}
	return count;
}

const char *entry_difference(const struct catalog_entry *entry, const struct catalog_entry *other,
			     char text[DIFFERENCE_SIZE])
{
	const struct pmu_event *ours = &entry->event, *theirs = &other->event;

	*text = '\0';
	if (ours->kind == EVENT_OFFCORE && theirs->kind == EVENT_OFFCORE) {
		if (ours->offcore & ~theirs->offcore)
			text_append(text, DIFFERENCE_SIZE, "lacks bits %s",
				    BIT_LIST(ours->offcore & ~theirs->offcore));
		if (theirs->offcore & ~ours->offcore)
			text_append(text, DIFFERENCE_SIZE, "%sadds bits %s", *text ? "; " : "",
				    BIT_LIST(theirs->offcore & ~ours->offcore));
	} else if (ours->code != theirs->code || ours->kind != theirs->kind) {
		text_append(text, DIFFERENCE_SIZE, "another event");
	} else if (ours->umask != theirs->umask || entry->uncore.umask != other->uncore.umask) {
		text_append(text, DIFFERENCE_SIZE, "another unit mask");
	}
	if (!*text)
		text_append(text, DIFFERENCE_SIZE, "other qualifiers");
	return text;
}
