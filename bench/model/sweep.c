#include "bench/model/sweep.h"

/* clang-format off */
const char *const observed_names[] = {
	"l1_hit", "fb_hit", "l2_hit", "llc_hit_plain", "llc_hit_clean", "llc_hit_hitm",
	"local_dram", "remote_dram", "remote_fwd", "remote_hitm", "snc_dram", "mcdram",
	"near_cache", "other",
	"read", "rfo", "store_nt", "writeback", "prefetch", "code", NULL
};
/* clang-format on */
_Static_assert(BIT(ARRAY_SIZE(observed_names) - 2) == REQUEST_CODE, "one name for each bit");

const char *const subject_field_names[] = { "request", "response", "any", "supplier",
					    "snoop",   "event",	   NULL };
const char *const subject_status_names[] = { "not-exercised", "not-judged", "not-per-line",
					     "agrees",	      "disagrees",  NULL };

const enum request_kind request_kinds[] = {
	[QUANTITY_READ] = REQUEST_READ,
	[QUANTITY_RFO] = REQUEST_RFO,
	[QUANTITY_PREFETCH] = REQUEST_PREFETCH,
	[QUANTITY_CODE] = REQUEST_CODE,
};

struct observations sweep_observations(const struct findings *findings)
{
	const struct sweep_findings *sweep = findings->sweep;

	if (!sweep)
		return (struct observations){ 0 };
	return sweep->events.count ? sweep->events : sweep->bits;
}

const char *observed_text(struct pool *pool, uint32_t observed, const char *separator)
{
	char text[512] = "";

	for (; observed; observed &= observed - 1)
		text_join(text, sizeof(text), separator, observed_names[__builtin_ctz(observed)]);
	return pool_format(pool, "%s", text);
}
