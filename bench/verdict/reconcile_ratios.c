/* The miss ratios that some totals allow, whichever events the user happened to count. */
#include "bench/verdict/metrics.h"
#include "bench/verdict/reconcile_case.h"

/* Of those with one name, the first that can be computed is taken. */
static const struct metric formulas[] = {
	{ "l1_miss_ratio", { "load.l1_miss", "load.fb_hit" }, .accesses = { "load.any" } },
	{ "l1_miss_ratio", .hits = { "load.l1_hit" }, .accesses = { "load.any" } },
	{ "l2_miss_ratio", { "load.l2_miss" }, .accesses = { "load.l2_hit", "load.l2_miss" } },
	{ "l2_miss_ratio", { "load.l2_miss" }, .accesses = { "load.l1_miss" } },
	{ "l3_miss_ratio", { "load.any_miss" }, .accesses = { "load.llc_hit", "load.any_miss" } },
	{ "l3_miss_ratio", { "load.any_miss" }, .accesses = { "load.l2_miss" } },
	{ "l1_lines_per_load", { ROLE_L1_LINES_IN }, .accesses = { "load.any" } },
	{ "l1_lines_per_access", { ROLE_L1_LINES_IN }, .accesses = { "l1.accesses" } },
	{ "llc_misses_per_load", { "load.any_miss" }, .accesses = { "load.any" } },
	{ "l2_request_miss_ratio", { ROLE_L2_MISSES }, .accesses = { ROLE_L2_REFERENCES } },
	{ "l2_misses_per_transaction", { ROLE_L2_MISSES }, .accesses = { ROLE_L2_TRANSACTIONS } },
	{ "l3_request_miss_ratio", { ROLE_L3_MISSES }, .accesses = { ROLE_L3_REFERENCES } },
	{ "llc_request_miss_ratio", { ROLE_LLC_MISSES }, .accesses = { ROLE_LLC_REFERENCES } },
	{ "llc_read_miss_ratio", { "read.any_miss" }, .accesses = { "read.l2_miss" } },
	{ "llc_rfo_miss_ratio", { "rfo.any_miss" }, .accesses = { "rfo.l2_miss" } },
	{ "remote_share",
	  { "load.remote_dram" },
	  .accesses = { "load.local_dram", "load.remote_dram" } },
	{ "remote_share",
	  { "fill.remote_dram" },
	  .accesses = { "fill.local_dram", "fill.remote_dram" } },
	{ "remote_share",
	  { "read.remote_dram" },
	  .accesses = { "read.local_dram", "read.remote_dram" } },
	{ "remote_share", { "read.remote_dram" }, .accesses = { "read.local_dram+remote_dram" } },
	{ "remote_share",
	  { "all_reads.remote_dram" },
	  .accesses = { "all_reads.local_dram", "all_reads.remote_dram" } },
};

/* A ratio of guesses, or of counts of different work, would only mislead. */
static bool is_sound(const struct inquiry *inquiry, const struct metric *metric)
{
	const char *const *const sides[] = { metric->misses, metric->hits, metric->accesses };
	struct trust trust = { 0 };

	for (size_t i = 0; i < ARRAY_SIZE(sides); i++)
		for (const char *const *role = sides[i]; *role; role++)
			inquiry_trust(inquiry, *role, &trust);
	return !trust.unjudgeable && !trust.unlike;
}

static void add_ratio(const struct inquiry *inquiry, json_t *ratios, const struct metric *metric)
{
	char formula[METRIC_TEXT_SIZE];
	struct metric_value value;

	metric_compute(metric, inquiry->experiment, &value);
	if (value.status != METRIC_COMPUTED || json_object_get(ratios, metric->name) ||
	    !is_sound(inquiry, metric))
		return;
	json_object_set_new(ratios, metric->name,
			    json_pack("{s:s, s:f, s:o, s:o}", "formula",
				      metric_formula(metric, formula, sizeof(formula)), "value",
				      value.ratio, "misses", value_amount(value.misses), "accesses",
				      value_amount(value.accesses)));
}

void reconcile_ratios(const struct inquiry *inquiry)
{
	json_t *ratios = json_object();

	for (size_t i = 0; inquiry->profile && i < PROFILE_METRICS; i++)
		add_ratio(inquiry, ratios, &inquiry->profile->metrics[i]);
	for (size_t i = 0; i < ARRAY_SIZE(formulas); i++)
		add_ratio(inquiry, ratios, &formulas[i]);
	json_object_set_new(inquiry->experiment, "metrics", ratios);
}
