/* The pages of `events`. */
#include <inttypes.h>
#include <string.h>

#include "bench/report/catalog.h"
#include "bench/verdict/metrics.h"
#include "msr/base/text.h"

#define CELL_SIZE	256
#define ENCODING(entry) encoding(entry, (char[CELL_SIZE]){ 0 })

static uint64_t umask_of(const struct catalog_entry *entry)
{
	return entry_is_uncore(entry) ? entry->uncore.umask : entry->event.umask;
}

static void append_flags(char text[CELL_SIZE], const char *separator, const struct pmu_event *event)
{
	if (event->edge)
		text_join(text, CELL_SIZE, separator, "edge");
	if (event->invert)
		text_join(text, CELL_SIZE, separator, "invert");
	if (event->any_thread)
		text_join(text, CELL_SIZE, separator, "any_thread");
}

/* "2e/41", "b7/01 0x4001" or "a3/04 cmask=0x4". */
static const char *encoding(const struct catalog_entry *entry, char text[CELL_SIZE])
{
	if (!entry_is_core(entry) && !entry->uncore.encoded)
		return "-";
	text_append(text, CELL_SIZE, "%02x/%02" PRIx64, entry->event.code, umask_of(entry));
	if (entry->event.offcore)
		text_append(text, CELL_SIZE, " 0x%" PRIx64, entry->event.offcore);
	if (entry->event.cmask)
		text_append(text, CELL_SIZE, " cmask=0x%x", entry->event.cmask);
	append_flags(text, " ", &entry->event);
	return text;
}

static void add_title(struct page *page, const struct event_listing *listing)
{
	page_heading(page, "Profile %s", listing->profile->name);
	page_text(page, "%s", listing->profile->description);
	if (*listing->sources[FROM_INTEL])
		page_text(page, "Intel's lists: %s", listing->sources[FROM_INTEL]);
	if (*listing->sources[FROM_LIBPFM])
		page_text(page, "libpfm4's tables: %s", listing->sources[FROM_LIBPFM]);
}

static void add_group(struct page *page, const struct catalog_entry *entry, bool verbose)
{
	static const char *const origins[] = { [FROM_PROFILE] = "the profile",
					       [FROM_INTEL] = "Intel's lists",
					       [FROM_LIBPFM] = "libpfm4" };

	page_heading(page, "%s events from %s", entry_is_uncore(entry) ? "Uncore" : "Core",
		     origins[entry->source]);
	if (verbose)
		return;
	page_table(page);
	if (entry->source == FROM_PROFILE)
		page_column(page, ALIGN_LEFT, "role");
	page_column(page, ALIGN_LEFT, "event/umask");
	page_column(page, ALIGN_LEFT, "name");
}

static void add_row(struct page *page, const struct catalog_entry *entry)
{
	page_row(page);
	if (entry->source == FROM_PROFILE)
		page_cell(page, "%s", *entry->event.role ? entry->event.role : "-");
	page_cell(page, "%s", ENCODING(entry));
	page_cell(page, "%s", entry->event.name);
}

static void add_paragraph(struct page *page, const struct catalog_entry *entry)
{
	page_heading(page, "%s", entry->event.name);
	page_item(page, "", "%s%s%s", ENCODING(entry), *entry->event.role ? ", role " : "",
		  entry->event.role);
	if (entry->description)
		page_item(page, "", "%s", entry->description);
}

static void add_events(struct page *page, const struct event_listing *listing, bool verbose)
{
	const struct catalog_entry *before = NULL;

	for (size_t i = 0; i < listing->count; i++) {
		const struct catalog_entry *entry = &listing->events[i].entry;

		if (!before || before->source != entry->source ||
		    entry_is_uncore(before) != entry_is_uncore(entry))
			add_group(page, entry, verbose);
		(verbose ? add_paragraph : add_row)(page, entry);
		before = entry;
	}
}

static void add_search(struct page *page, const struct event_listing *listing)
{
	add_title(page, listing);
	if (listing->bits) {
		page_heading(page, "Bits of OFFCORE_RSP");
		page_add_bits(page, listing->profile, listing->bits);
	}
	add_events(page, listing, listing->verbose);
	page_heading(page, "%s event%s", GROUPED(listing->count), listing->count == 1 ? "" : "s");
	page_text(page, "Give an exact name to see all about it%s.",
		  listing->verbose ? "" : ", or -v for descriptions");
}

static void add_fact(struct page *page, const char *label, const char *text)
{
	if (!text || !*text)
		return;
	page_row(page);
	page_cell(page, "%s", label);
	page_cell(page, "%s", text);
}

static void add_numbers(struct page *page, const struct catalog_entry *entry,
			const struct pmu_family *family)
{
	const struct pmu_event *event = &entry->event;
	char text[CELL_SIZE] = "";

	if (entry_is_core(entry) || entry->uncore.encoded)
		text_append(text, CELL_SIZE, "event 0x%x, umask 0x%" PRIx64, event->code,
			    umask_of(entry));
	if (event->offcore)
		text_append(text, CELL_SIZE, ", offcore 0x%" PRIx64, event->offcore);
	if (event->cmask)
		text_append(text, CELL_SIZE, ", cmask 0x%x", event->cmask);
	if (entry->msr)
		text_append(text, CELL_SIZE, ", msr 0x%x, msr_value 0x%" PRIx64, entry->msr,
			    entry->msr_value);
	append_flags(text, ", ", event);
	if (entry->deprecated)
		text_join(text, CELL_SIZE, ", ", "deprecated");
	add_fact(page, "encoding", text);
	add_fact(page, "counters",
		 entry->fixed ? "a fixed one" : BIT_LIST(entry_counters(entry, family)));
}

static void add_cautions(struct page *page, const struct listed_event *listed,
			 const struct profile *profile)
{
	const struct catalog_entry *entry = &listed->entry;
	struct entry_erratum errata[MOST_ERRATA];
	struct warnings warnings = { .count = 0 };
	char difference[DIFFERENCE_SIZE];

	for (size_t i = 0, count = entry_errata(entry, profile, errata); i < count; i++) {
		page_row(page);
		page_cell(page, "erratum");
		page_cell(page, "%s: %s", errata[i].id,
			  errata[i].text ? errata[i].text : "see Intel's specification update");
	}
	for (size_t i = 0; i < listed->conflict_count; i++) {
		const struct catalog_entry *other = &listed->conflicts[i];

		page_row(page);
		page_cell(page, "conflict");
		page_cell(page, "%s has %s for %s (%s)", catalog_source_name(other->source),
			  ENCODING(other), other->event.name,
			  entry_difference(entry, other, difference));
	}
	if (entry->event.offcore && profile->family->offcore_count)
		offcore_check(profile, entry->event.offcore, &warnings);
	for (size_t i = 0; i < warnings.count; i++)
		add_fact(page, "warning", warnings.items[i].text);
	if (entry_uncountable(entry, profile->family)) {
		page_row(page);
		page_cell(page, "uncountable");
		page_cell(page, "it %s", entry_uncountable(entry, profile->family));
	}
}

static void add_commands(struct page *page, const struct catalog_entry *entry,
			 const struct pmu_family *family)
{
	char perf[SPELLING_SIZE], lines[WRMSR_LINES][WRMSR_SIZE];
	size_t count = entry_wrmsr(entry, family, lines);

	if (*entry_perf(entry, family, perf)) {
		page_heading(page, "With perf:");
		page_code(page, "perf stat %s-e %s", entry_is_uncore(entry) ? "-a " : "", perf);
	}
	if (count)
		page_heading(
			page,
			"With msr-tools, if the counter is free and its global enable bit set:");
	for (size_t i = 0; i < count; i++)
		page_code(page, "%s", lines[i]);
}

static void add_exact(struct page *page, const struct event_listing *listing)
{
	const struct profile *profile = listing->profile;
	char meaning[512];

	for (size_t i = 0; i < listing->count; i++) {
		const struct catalog_entry *entry = &listing->events[i].entry;

		page_heading(page, "%s on %s", entry->event.name, profile->name);
		if (entry->description)
			page_text(page, "%s", entry->description);
		page_table(page);
		page_column(page, ALIGN_LEFT, "%s", "");
		page_column(page, ALIGN_LEFT, "%s", "");
		add_fact(page, "source", catalog_source_name(entry->source));
		add_numbers(page, entry, profile->family);
		if (entry->event.offcore && profile->family->offcore_count)
			add_fact(page, "mask matches",
				 offcore_meaning(profile, entry->event.offcore, meaning,
						 sizeof(meaning)));
		add_fact(page, "role", entry->event.role);
		add_fact(page, "includes", entry->includes);
		add_fact(page, "excludes", entry->excludes);
		add_fact(page, "unit", entry->uncore.pmu);
		add_fact(page, "filter", entry->uncore.filter);
		add_cautions(page, &listing->events[i], profile);
		add_commands(page, entry, profile->family);
	}
}

static void add_reading(struct page *page, const struct catalog_entry *first,
			const struct catalog_entry *entry)
{
	char bare[KEY_SIZE], first_bare[KEY_SIZE], difference[DIFFERENCE_SIZE];
	bool renamed = strcmp(name_bare(entry->event.name, bare),
			      name_bare(first->event.name, first_bare)) != 0;

	page_row(page);
	page_cell(page, "  %s", catalog_source_name(entry->source));
	page_cell(page, "%s", ENCODING(entry));
	page_cell(page, "%s%s%s", entry == first ? "" : entry_difference(first, entry, difference),
		  renamed ? ", as " : "", renamed ? entry->event.name : "");
}

static void add_conflicts(struct page *page, const struct event_listing *listing)
{
	add_title(page, listing);
	for (const struct listed_event *listed = listing->events;
	     listed < listing->events + listing->count; listed++) {
		page_heading(page, "%s", listed->entry.event.name);
		page_table(page);
		for (size_t i = 0; i < 3; i++)
			page_column(page, ALIGN_LEFT, "%s", "");
		add_reading(page, &listed->entry, &listed->entry);
		for (size_t i = 0; i < listed->conflict_count; i++)
			add_reading(page, &listed->entry, &listed->conflicts[i]);
	}
	page_heading(page, "%s conflict%s", GROUPED(listing->count),
		     listing->count == 1 ? "" : "s");
	if (listing->count)
		page_text(page, "The first line of each is what pmuaudit counts under that name.");
}

static void add_metrics(struct page *page, const struct event_listing *listing)
{
	char formula[METRIC_TEXT_SIZE];

	add_title(page, listing);
	page_heading(page, "Miss ratios of demand loads");
	for (size_t i = 0; i < PROFILE_METRICS; i++) {
		const struct metric *metric = &listing->profile->metrics[i];

		if (metric->unavailable)
			page_item(page, metric->name, "cannot be computed: %s",
				  metric->unavailable);
		else
			page_item(page, metric->name, "= %s%s%s",
				  metric_formula(metric, formula, sizeof(formula)),
				  metric->note ? "; " : "", metric->note ? metric->note : "");
	}
	add_events(page, listing, false);
}

struct page *listing_page(const struct event_listing *listing)
{
	static void (*const fill[])(struct page *, const struct event_listing *) = {
		[LISTING_SEARCH] = add_search,
		[LISTING_EXACT] = add_exact,
		[LISTING_CONFLICTS] = add_conflicts,
		[LISTING_METRICS] = add_metrics,
	};
	struct page *page = page_new();

	fill[listing->kind](page, listing);
	for (size_t i = 0; i < listing->note_count; i++)
		page_item(page, "note", "%s", listing->notes[i]);
	return page;
}

struct page *profiles_page(struct profile *const *profiles, size_t count)
{
	struct page *page = page_new();

	page_table(page);
	page_column(page, ALIGN_LEFT, "profile");
	page_column(page, ALIGN_LEFT, "for");
	for (size_t i = 0; i < count; i++)
		add_fact(page, profiles[i]->name, profiles[i]->description);
	return page;
}
