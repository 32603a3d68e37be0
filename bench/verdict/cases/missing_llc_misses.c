#include "bench/verdict/cases/cases.h"
#include "bench/verdict/ledger.h"
#include "msr/base/text.h"

static const struct explanation l1_prefetch = {
	"l1-prefetch", "an L1 prefetch takes the miss, and the load then finds its line on the way",
	CAUSE_DIFFERENT_POPULATIONS, "control of the prefetchers"
};
static const struct explanation set_up = { "set-up",
					   "initialising the array misses too, without any load",
					   CAUSE_DIFFERENT_POPULATIONS,
					   "counts with and without the set-up" };
static const struct explanation rfo_first = {
	"rfo-first", "the store's request for ownership fetches the line ahead of the load",
	CAUSE_DIFFERENT_POPULATIONS, "OFFCORE_RSP, to count RFOs"
};
static const struct explanation page_walks = { "page-walks", "reads of page tables miss too",
					       CAUSE_DIFFERENT_POPULATIONS,
					       "huge pages to compare with" };
static const struct explanation copies = { "copies",
					   "other copies of the loop move the gap, or make it vary",
					   CAUSE_OTHER_OUTCOME, "another core on this node" };
static const struct explanation miscount = { "miscount", "an event does not count what it should",
					     NULL, "control of the prefetchers" };

/* Westmere-EP's local event has remote forwards in its name, but no line is shared here. */
static double loads_from(const json_t *entry, uint32_t source)
{
	const json_t *total;
	const char *name;
	struct role role;

	json_object_foreach (json_object_get(entry, "totals"), name, total)
		if (role_parse(name, &role) && role.population == POPULATION_LOAD &&
		    (role.sources & (SOURCE_LOCAL_DRAM | SOURCE_REMOTE_DRAM)) == source)
			return per_line(entry, name);
	return NAN;
}

/* NAN unless LLC_MISSES includes this kind of request. */
static double term(const json_t *entry, const char *request)
{
	const json_t *terms = json_object_get(json_object_get(entry, "ledger"), "by_request");
	const json_t *count = json_object_get(terms, request);

	return count ? json_number_value(count) / field_number(entry, "accesses") : NAN;
}

static double or_zero(double figure)
{
	return isnan(figure) ? 0 : figure;
}

/* The widest that LLC_MISSES, or the loads that missed, moved between repeats. */
static double spread_of(const json_t *entry)
{
	const json_t *spreads = json_object_get(entry, "spread");

	return fmax(field_number(spreads, ROLE_LLC_MISSES),
		    field_number(spreads, "load.any_miss")) /
	       field_number(entry, "accesses");
}

/* The parts, from "loads" to "rest", add up to LLC_MISSES. */
static void add_figures(const struct inquiry *inquiry, json_t *entry)
{
	double misses = per_line(entry, ROLE_LLC_MISSES);
	double local = loads_from(entry, SOURCE_LOCAL_DRAM);
	double remote = loads_from(entry, SOURCE_REMOTE_DRAM);
	/* Where no event names a load's source, every load that missed has to stand in. */
	double loads = isnan(local) ? per_line(entry, "load.any_miss") : local + or_zero(remote);

	ledger_add(entry, inquiry->profile, inquiry->tolerance);
	figure_set(entry, "llc_misses", misses);
	figure_set(entry, "local_dram", local);
	figure_set(entry, "remote_dram", remote);
	figure_set(entry, "gap", misses - loads);
	figure_set(entry, "spread", spread_of(entry));
	figure_set(entry, "loads", loads);
	figure_set(entry, "other_reads", term(entry, "read") - loads);
	figure_set(entry, "rfos", term(entry, "rfo"));
	figure_set(entry, "prefetches", term(entry, "prefetch"));
	figure_set(entry, "code", term(entry, "code"));
	figure_set(entry, "rest",
		   misses - term(entry, "read") - term(entry, "rfo") -
			   or_zero(term(entry, "prefetch")) - or_zero(term(entry, "code")));
	figure_set(entry, "early_hits",
		   per_line(entry, "load.l1_hit") + per_line(entry, "load.fb_hit"));
	figure_set(entry, "page_walks", per_line(entry, ROLE_PAGE_WALKS));
}

static double change(const json_t *entry, const json_t *base, const char *figure)
{
	return figure_of(entry, figure) - figure_of(base, figure);
}

static void observe(struct inquiry *inquiry)
{
	const json_t *entry = variant_of(inquiry, "as-reported");
	const json_t *control = variant_with_prefetch(inquiry, "controlled", "off");
	double gap = figure_of(entry, "gap");
	char controlled[64] = "";

	if (control)
		text_append(controlled, sizeof(controlled), " In the controlled loop it is %s.",
			    PERCENT(figure_of(control, "gap")));
	inquiry_observe(
		inquiry, above(gap, noticeable(inquiry)),
		"LLC_MISSES counted %s of the lines that the loop touched, and retired loads "
		"from DRAM %s: a gap of %s.%s",
		PERCENT(figure_of(entry, "llc_misses")), PERCENT(figure_of(entry, "loads")),
		PERCENT(gap), controlled);
}

static void weigh_prefetch(struct inquiry *inquiry)
{
	const json_t *on = variant_with_prefetch(inquiry, "l1-prefetch", "L1 only");
	const json_t *off = variant_with_prefetch(inquiry, "controlled", "off");
	double opened = change(on, off, "gap"), early = change(on, off, "early_hits");
	char signature[128] = "";

	if (!isnan(early))
		text_append(signature, sizeof(signature),
			    ", and %s more of the loads hit a fill buffer or L1", PERCENT(early));
	inquiry_weigh(inquiry, &l1_prefetch,
		      both(above(opened, noticeable(inquiry)), answer_if(!(early < opened / 2))),
		      "Those prefetchers alone widen the gap by %s%s.", PERCENT(opened), signature);
}

static void weigh_stores(struct inquiry *inquiry, const json_t *control)
{
	const json_t *initialised = variant_of(inquiry, "set-up");
	const json_t *read_only = variant_of(inquiry, "read-only");
	double opened = change(initialised, control, "gap");
	double least = noticeable(inquiry);

	inquiry_weigh(inquiry, &set_up, above(opened, least), "Counting it widens the gap by %s.",
		      PERCENT(opened));
	inquiry_weigh(inquiry, &rfo_first,
		      both(above(change(control, read_only, "gap"), least),
			   above(change(control, read_only, "rfos"), least)),
		      "The gap is %s with the store and %s without it; RFOs are %s and %s.",
		      PERCENT(figure_of(control, "gap")), PERCENT(figure_of(read_only, "gap")),
		      PERCENT(figure_of(control, "rfos")), PERCENT(figure_of(read_only, "rfos")));
}

static void weigh_page_walks(struct inquiry *inquiry, const json_t *control)
{
	const json_t *small = variant_of(inquiry, "small-pages");
	double opened = json_is_true(json_object_get(control, "huge_pages"))
				? change(small, control, "gap")
				: NAN;

	inquiry_weigh(inquiry, &page_walks, above(opened, noticeable(inquiry)),
		      "Small pages alone widen the gap by %s.", PERCENT(opened));
}

static void weigh_copies(struct inquiry *inquiry)
{
	const json_t *one = variant_of(inquiry, "1-copy");
	const json_t *two = variant_of(inquiry, "2-copies"),
		     *three = variant_of(inquiry, "3-copies");
	double moved = fmax(fabs(change(two, one, "gap")), fabs(change(three, one, "gap")));
	double varied = fmax(figure_of(two, "spread"), figure_of(three, "spread"));

	inquiry_weigh(inquiry, &copies,
		      either(above(moved, noticeable(inquiry)),
			     above(varied - figure_of(one, "spread"), noticeable(inquiry))),
		      "They move it by at most %s. Repeats differ by %s with them, and by %s "
		      "without.",
		      PERCENT(moved), PERCENT(varied), PERCENT(figure_of(one, "spread")));
}

/* What LLC_MISSES includes is documented too loosely for a remainder to be a failure. */
static void remark_on_remainder(struct inquiry *inquiry, const json_t *entry)
{
	double rest = figure_of(entry, "rest"), prefetches = per_line(entry, "prefetch.any_miss");
	bool left_out =
		isnan(term(entry, "prefetch")) && fabs(rest - prefetches) < noticeable(inquiry);

	if (fabs(rest) > noticeable(inquiry) * fmax(figure_of(entry, "llc_misses"), 1))
		record_add_finding(inquiry->record, field_text(entry, "name"), RESULT_KNOWN,
				   CAUSE_UNATTRIBUTED,
				   "LLC_MISSES is %s of the lines %s the sum of the requests that "
				   "the profile says it includes%s.",
				   PERCENT(fabs(rest)), rest > 0 ? "above" : "below",
				   left_out ? "; as many prefetches were counted" : "");
}

/* The set-up writes a word of each flushed line, so it cannot do without RFOs. */
static enum answer rfos_are_dead(struct inquiry *inquiry)
{
	const json_t *entry = variant_with_prefetch(inquiry, "set-up", "off");

	if (!(figure_of(entry, "rest") > 1 && figure_of(entry, "rfos") < noticeable(inquiry)))
		return ANSWER_NO;
	record_add_finding(inquiry->record, "set-up", RESULT_FAIL, CAUSE_DEAD_EVENT,
			   "rfo.any_miss does not count the stores of the set-up, whose misses are "
			   "in LLC_MISSES.");
	return ANSWER_YES;
}

void judge_missing_llc_misses(struct inquiry *inquiry)
{
	const json_t *control = variant_of(inquiry, "controlled");
	enum answer broken = control_fails(inquiry, control);
	json_t *entry;
	size_t i;

	broken = either(broken, control_fails(inquiry, variant_of(inquiry, "read-only")));
	for_each_variant (inquiry, i, entry)
		add_figures(inquiry, entry);
	broken = either(broken, rfos_are_dead(inquiry));
	for_each_variant (inquiry, i, entry)
		if (broken != ANSWER_YES)
			remark_on_remainder(inquiry, entry);
	observe(inquiry);
	weigh_prefetch(inquiry);
	weigh_stores(inquiry, control);
	weigh_page_walks(inquiry, control);
	weigh_copies(inquiry);
	inquiry_weigh(inquiry, &miscount, broken, "In the controlled loops, %s known answer.",
		      broken == ANSWER_YES ? "a count is off its" : "no count contradicts its");
	inquiry_close(inquiry);
}
