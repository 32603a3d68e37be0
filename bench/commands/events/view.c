/* The pages of `events`. */
#include <string.h>

#include "bench/commands/events/listing.h"

#define CELL_SIZE 256

static void add_title(struct page *page, const struct event_listing *listing)
{
	page_heading(page, "Profile %s", listing->profile);
	page_text(page, "%s", listing->description);
	if (listing->sources && listing->sources->intel)
		page_text(page, "Intel's lists: %s", listing->sources->intel);
	if (listing->sources && listing->sources->libpfm)
		page_text(page, "libpfm4's tables: %s", listing->sources->libpfm);
}

static void add_group(struct page *page, const struct listed_event *event, bool verbose)
{
	static const char *const origins[] = { [FROM_PROFILE] = "the profile",
					       [FROM_INTEL] = "Intel's lists",
					       [FROM_LIBPFM] = "libpfm4" };

	page_heading(page, "%s events from %s", event->facts.unit ? "Uncore" : "Core",
		     origins[event->source]);
	if (verbose)
		return;
	if (event->source == FROM_PROFILE)
		PAGE_TABLE(page, "role", "event/umask", "name");
	else
		PAGE_TABLE(page, "event/umask", "name");
}

static void add_row(struct page *page, const struct listed_event *event)
{
	const struct event_facts *facts = &event->facts;

	if (event->source == FROM_PROFILE)
		PAGE_ROW(page, facts->role ? facts->role->name : "-", facts->encoding.brief,
			 facts->encoding.name);
	else
		PAGE_ROW(page, facts->encoding.brief, facts->encoding.name);
}

static void add_paragraph(struct page *page, const struct listed_event *event)
{
	const struct event_facts *facts = &event->facts;

	page_heading(page, "%s", facts->encoding.name);
	page_item(page, "", "%s%s%s", facts->encoding.brief, facts->role ? ", role " : "",
		  role_name(facts->role));
	if (facts->description)
		page_item(page, "", "%s", facts->description);
}

static void add_events(struct page *page, const struct event_listing *listing, bool verbose)
{
	const struct listed_event *before = NULL;

	for (size_t i = 0; i < listing->events.count; i++) {
		const struct listed_event *event = &listing->events.at[i];

		if (!before || before->source != event->source ||
		    !before->facts.unit != !event->facts.unit)
			add_group(page, event, verbose);
		(verbose ? add_paragraph : add_row)(page, event);
		before = event;
	}
}

static void add_search(struct page *page, const struct event_listing *listing, bool verbose)
{
	size_t count = listing->events.count;

	if (listing->bits.count) {
		page_heading(page, "Bits of OFFCORE_RSP");
		page_add_bits(page, &listing->bits);
	}
	add_events(page, listing, verbose);
	page_heading(page, "%s event%s", GROUPED(count), count == 1 ? "" : "s");
	page_text(page, "Give an exact name to see all about it%s.",
		  verbose ? "" : ", or -v for descriptions");
}

static void add_fact(struct page *page, const char *label, const char *text)
{
	if (text && *text)
		PAGE_ROW(page, label, text);
}

static void add_numbers(struct page *page, const struct listed_event *event)
{
	const struct event_facts *facts = &event->facts;
	const struct encoding_facts *encoding = &facts->encoding;
	char text[CELL_SIZE] = "";

	if (encoding->event)
		text_append(text, CELL_SIZE, "event %s, umask %s", encoding->event,
			    encoding->umask);
	if (encoding->offcore)
		text_append(text, CELL_SIZE, ", offcore %s", encoding->offcore);
	if (encoding->cmask && !text_is(encoding->cmask, "0x0"))
		text_append(text, CELL_SIZE, ", cmask %s", encoding->cmask);
	if (facts->msr)
		text_append(text, CELL_SIZE, ", msr %s, msr_value %s", facts->msr,
			    facts->msr_value);
	encoding_join_flags(encoding, ", ", text, CELL_SIZE);
	if (facts->deprecated)
		text_join(text, CELL_SIZE, ", ", "deprecated");
	add_fact(page, "encoding", text);
	add_fact(page, "counters", facts->fixed ? "a fixed one" : BIT_LIST(event->counters));
}

static void add_cautions(struct page *page, const struct listed_event *event)
{
	const struct value_facts *mask = event->details->mask;
	struct pool *pool = page->pool;

	for_each (erratum, event->facts.errata)
		add_fact(page, "erratum",
			 pool_format(pool, "%s: %s", erratum.id,
				     erratum.text ? erratum.text
						  : "see Intel's specification update"));
	for_each (other, event->conflicts->all)
		add_fact(page, "conflict",
			 pool_format(pool, "%s has %s for %s (%s)", other.encoding.source,
				     other.encoding.brief, other.encoding.name, other.difference));
	for (size_t i = 0; mask && i < mask->warnings.count; i++)
		add_fact(page, "warning", mask->warnings.at[i].text);
	if (event->facts.uncountable)
		add_fact(page, "uncountable", pool_format(pool, "it %s", event->facts.uncountable));
}

static void add_commands(struct page *page, const struct listed_event *event)
{
	if (event->facts.perf) {
		page_heading(page, "With perf:");
		page_code(page, "perf stat %s-e %s", event->facts.unit ? "-a " : "",
			  event->facts.perf);
	}
	if (event->details->wrmsr.count)
		page_heading(
			page,
			"With msr-tools, if the counter is free and its global enable bit set:");
	for_each (line, event->details->wrmsr)
		page_code(page, "%s", line);
}

static void add_exact(struct page *page, const struct listed_event *event, const char *profile)
{
	const struct event_facts *facts = &event->facts;

	page_heading(page, "%s on %s", facts->encoding.name, profile);
	if (facts->description)
		page_text(page, "%s", facts->description);
	PAGE_TABLE(page, "", "");
	add_fact(page, "source", facts->encoding.source);
	add_numbers(page, event);
	if (event->details->mask)
		add_fact(page, "mask matches", event->details->mask->mask->matches);
	add_fact(page, "role", role_name(facts->role));
	add_fact(page, "includes", facts->includes);
	add_fact(page, "excludes", facts->excludes);
	add_fact(page, "unit", facts->unit);
	add_fact(page, "filter", facts->filter);
	add_cautions(page, event);
	add_commands(page, event);
}

static void add_encoding(struct page *page, const struct encoding_facts *encoding,
			 const char *difference, const char *first_name)
{
	char bare[KEY_SIZE], first_bare[KEY_SIZE];
	bool renamed =
		strcmp(name_bare(encoding->name, bare), name_bare(first_name, first_bare)) != 0;

	page_row(page);
	page_cell(page, "  %s", encoding->source);
	page_cell(page, "%s", encoding->brief);
	page_cell(page, "%s%s%s", difference, renamed ? ", as " : "",
		  renamed ? encoding->name : "");
}

static void add_conflicts(struct page *page, const struct event_listing *listing)
{
	size_t count = listing->events.count;

	for_each (event, listing->events) {
		const char *name = event.facts.encoding.name;

		page_heading(page, "%s", name);
		PAGE_TABLE(page, "", "", "");
		add_encoding(page, &event.facts.encoding, "", name);
		for_each (other, event.conflicts->all)
			add_encoding(page, &other.encoding, other.difference, name);
	}
	page_heading(page, "%s conflict%s", GROUPED(count), count == 1 ? "" : "s");
	if (count)
		page_text(page, "The first line of each is what pmuaudit counts under that name.");
}

static void add_metrics(struct page *page, const struct event_listing *listing)
{
	page_heading(page, "Miss ratios of demand loads");
	for_each (metric, listing->metrics) {
		if (metric.unavailable)
			page_item(page, metric.name, "cannot be computed: %s", metric.unavailable);
		else
			page_item(page, metric.name, "= %s%s%s", metric.formula,
				  metric.note ? "; " : "", or_empty(metric.note));
	}
	add_events(page, listing, false);
}

struct page *listing_page(const struct event_listing *listing, bool verbose)
{
	struct page *page = page_new();

	if (listing->kind != LISTING_EXACT)
		add_title(page, listing);
	switch (listing->kind) {
	case LISTING_SEARCH:
		add_search(page, listing, verbose);
		break;
	case LISTING_EXACT:
		for_each (event, listing->events)
			add_exact(page, &event, listing->profile);
		break;
	case LISTING_CONFLICTS:
		add_conflicts(page, listing);
		break;
	case LISTING_METRICS:
		add_metrics(page, listing);
	}
	for_each (note, listing->notes)
		page_item(page, "note", "%s", note);
	return page;
}

struct page *profiles_page(const struct profile_listing *listing)
{
	struct page *page = page_new();

	PAGE_TABLE(page, "profile", "for");
	for_each (profile, listing->profiles)
		add_fact(page, profile.name, profile.description);
	return page;
}
