/* For each input: the answer; what its events count, the units, sums and ratios; the advice. */
#include "bench/commands/explain/view.h"

#include <math.h>
#include <string.h>

#include "bench/judge/reconcile/peers.h"
#include "bench/report/sums.h"
#include "bench/report/units.h"

#define TEXT_SIZE  1024
#define MOST_NAMED 6
#define MOST_PEERS 4 /* that fit beside each other */

/* What holds for many events is said once. */
static const struct scope_fact {
	const char *words, *rings, *roles;
	enum scope scope;
} scope_facts[] = {
	/* clang-format off */
	{ "Core events cover the threads or CPUs that the tool was given.", .scope = SCOPE_UNKNOWN },
	{ "Core events cover the program's own threads.", .scope = SCOPE_TASK },
	{ "Core events cover all that ran on the counted CPUs.", .scope = SCOPE_CPU },
	{ "L3 events cover every core that shares the cache.", .scope = SCOPE_SHARED_CACHE },
	{ "Uncore events cover whole sockets: every program, the kernel and I/O.", .scope = SCOPE_SOCKET },
	{ "Those limited to user mode (:u) leave out the kernel.", .rings = "user" },
	{ "Those limited to kernel mode (:k) leave out the program.", .rings = "kernel" },
	{ "Those with :G count in virtual machines.", .rings = "guest" },
	{ "Retired loads leave out stores, prefetches, page walks and speculation.", .roles = "load.*" },
	{ "Demand reads take in page walks and speculation.", .roles = "read.*" },
	/* clang-format on */
};

static bool holds_for(const struct scope_fact *fact, const struct count *event)
{
	if (fact->rings)
		return strncmp(or_empty(event->rings), fact->rings, strlen(fact->rings)) == 0;
	return fact->roles ? role_matches(event->role, fact->roles) : event->scope == fact->scope;
}

static void add_scopes(struct page *page, const struct analysis *analysis)
{
	char text[TEXT_SIZE] = "";

	for (size_t i = 0; i < ARRAY_SIZE(scope_facts); i++)
		for_each (event, analysis->events)
			if (event->sum.role && holds_for(&scope_facts[i], &event->sum) &&
			    !strstr(text, scope_facts[i].words))
				text_join(text, sizeof(text), " ", scope_facts[i].words);
	if (*text)
		page_text(page, "Scope: %s", text);
}

static void append_sentence(char *text, const char *start, const char *rest)
{
	if (rest)
		text_append(text, TEXT_SIZE, " %s%s.", start, rest);
}

static void add_meaning(struct page *page, const struct event_total *event)
{
	const struct count *sum = &event->sum;
	const struct role *role = sum->role;
	char text[TEXT_SIZE] = "";

	text_append(text, TEXT_SIZE, "%s: %s", role->name, or_empty(sum->includes));
	if (!sum->includes && role->population)
		text_append(text, TEXT_SIZE, "%s%s%s served from %s",
			    role->quantity == QUANTITY_UNLISTED ? role->population->name : "",
			    role->quantity == QUANTITY_UNLISTED ? " "
			    : role->quantity <= QUANTITY_RFO	? "demand "
								: "",
			    quantities[role->quantity].words, SOURCES_WORDS(role->sources));
	else if (!sum->includes)
		text_append(text, TEXT_SIZE, "%s", quantities[role->quantity].words);
	text_append(text, TEXT_SIZE, "%s%s.", sum->excludes ? "; not " : "",
		    or_empty(sum->excludes));
	append_sentence(text, "Depends on the CPU: ", sum->assumed);
	append_sentence(text, "Converted from ", sum->converted_from);
	if (sum->period)
		text_append(text, TEXT_SIZE, " Sampled.");
	if (sum->status != COUNTED)
		text_append(text, TEXT_SIZE, " It is unmeasured, which is not 0.");
	else if (event->zero)
		text_append(text, TEXT_SIZE, " This zero is %s: %s.", zero_names[event->zero],
			    or_empty(event->zero_reason));
	page_row(page);
	page_cell(page, "%s", "");
	if (sum->aside)
		page_cell(page, "In no total: %s.", sum->aside);
	else
		page_cell(page, "%s", text);
}

static void add_event(struct page *page, const struct event_total *event)
{
	const struct count *sum = &event->sum;
	char text[TEXT_SIZE] = "";

	if (sum->measure)
		text_append(text, sizeof(text), " (%s)", sum->measure);
	if (!isnan(sum->running))
		text_append(text, sizeof(text), " (ran %.1f%%)", sum->running);
	page_row(page);
	page_cell(page, "%s",
		  sum->status == COUNTED	? AMOUNT(sum->value)
		  : sum->status == NOT_MODELLED ? count_absence(sum)
						: count_status_names[sum->status]);
	page_cell(page, "%s%s", sum->event, text);
	if (sum->role)
		add_meaning(page, event);
}

static void add_events(struct page *page, const struct analysis *analysis, bool verbose)
{
	char others[TEXT_SIZE] = "";
	size_t shown = 0, hidden = 0;

	for_each (event, analysis->events) {
		if (!verbose && !event->sum.role) {
			if (hidden++ < MOST_NAMED)
				text_join(others, sizeof(others), ", ", event->sum.event);
			continue;
		}
		if (shown++ == 0) {
			page_table(page);
			page_column(page, ALIGN_RIGHT, "Count");
			page_column(page, ALIGN_LEFT, "Event, and what it counts");
		}
		add_event(page, event);
	}
	add_scopes(page, analysis);
	if (hidden > MOST_NAMED)
		text_append(others, sizeof(others), " and %zu more", hidden - MOST_NAMED);
	if (hidden)
		page_text(page, "Read, but in no sum that is known (-v shows their counts): %s.",
			  others);
}

static void add_ratios(struct page *page, const struct analysis *analysis)
{
	if (!analysis->ratios.count)
		return;
	page_table(page);
	page_column(page, ALIGN_LEFT, "Ratio");
	page_column(page, ALIGN_RIGHT, "Value");
	page_column(page, ALIGN_LEFT, "Formula");
	for_each (ratio, analysis->ratios) {
		page_row(page);
		page_cell(page, "%s", or_empty(ratio->name));
		page_cell(page, "%s", PERCENT(ratio->value));
		page_cell(page, "%s", or_empty(ratio->formula));
	}
}

static double event_value(const struct analysis *analysis, const char *name)
{
	for_each (event, analysis->events)
		if (text_is(event->sum.event, name))
			return event->sum.value;
	return NAN;
}

static void add_peer_row(struct page *page, const struct peers *peers, const char *name, bool ratio)
{
	double values[MOST_PEERS] = { 0 };

	page_row(page);
	page_cell(page, "%s", or_empty(name));
	for_each (peer, *peers) {
		double value = values[peer_index] =
			ratio ? ratio_named(peer, name) : event_value(peer, name);

		page_cell(page, "%s", isnan(value) ? "-" : ratio ? PERCENT(value) : AMOUNT(value));
	}
	if (peers->count == 2 && isfinite(values[1] / values[0]))
		page_cell(page, "%+.1f%%", 100 * (values[1] / values[0] - 1));
}

static void add_peers(struct page *page, const struct findings *findings,
		      const struct analysis *analysis)
{
	const struct peers peers = peers_of(page->pool, findings, analysis);

	if (!peers.count || peers.count > MOST_PEERS)
		return;
	page_table(page);
	page_column(page, ALIGN_LEFT, "Side by side");
	for (size_t i = 0; i < peers.count; i++)
		page_column(page, ALIGN_RIGHT, "%s", peer_name(page->pool, &peers, i));
	if (peers.count == 2)
		page_column(page, ALIGN_RIGHT, "Change");
	for_each (event, analysis->events)
		if (event->sum.status == COUNTED && !event->sum.aside)
			add_peer_row(page, &peers, event->sum.event, false);
	for_each (ratio, analysis->ratios)
		add_peer_row(page, &peers, ratio->name, true);
}

static void add_source(struct page *page, const struct machine_facts *machine,
		       const struct measurement *measurement)
{
	const struct import *import = measurement->import;
	char text[TEXT_SIZE] = "";

	text_append(text, sizeof(text), "Read as %s", or_empty(import->from));
	if (measurement->seconds > 0)
		text_append(text, sizeof(text), ", counted for %.4g s", measurement->seconds);
	text_append(text, sizeof(text), ".");
	append_sentence(text, "CPU: ", machine->cpu ? NULL : import->cpu);
	append_sentence(text, "Profile: ", machine->profile ? NULL : import->profile_name);
	if (import->maker == MAKER_NOT_X86)
		text_append(text, sizeof(text),
			    " This looks like no x86 CPU, so of perf's aliases only those of L1 "
			    "are taken.");
	else if (import->maker == MAKER_AMD)
		text_append(text, sizeof(text),
			    " This looks like an AMD CPU; --profile NAME adds its meanings.");
	else if (import->generation)
		text_append(text, sizeof(text), " %s shows that the CPU is %s.",
			    or_empty(import->generation_clue), import->generation);
	else if (!import->profile_name)
		text_append(text, sizeof(text),
			    " %s, so events are taken by their names; --profile NAME adds its "
			    "meanings and errata.",
			    import->cpu ? "No profile covers this CPU" : "The CPU is not named");
	page_text(page, "%s", text);
}

static void fill(struct page *page, const struct record *record, bool verbose)
{
	for_each (analysis, record->findings.analyses) {
		const struct measurement *measurement = analysis->measurement;

		page_heading(page, "%s", measurement->name);
		if (analysis->answer)
			page_text(page, "%s", analysis->answer);
		add_peers(page, &record->findings, analysis);
		if (measurement->import)
			add_source(page, &record->run.machine, measurement);
		add_events(page, analysis, verbose);
		units_add_tables(page, measurement, verbose);
		sums_add_table(page, analysis);
		add_ratios(page, analysis);
		sums_add_advice(page, analysis);
	}
}

const struct view view_explain = { .fill = fill };
