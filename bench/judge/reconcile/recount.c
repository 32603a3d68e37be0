#include "bench/judge/reconcile/recount.h"

#include <string.h>

enum spelling {
	SKYLAKE_ON,
	HASWELL, /* and Broadwell */
	IVY_BRIDGE,
	UNLISTED,
};

#define GROUP_LIMIT 4 /* general counters of a thread, on most CPUs */

#define EVERYWHERE(name)                                                                           \
	{                                                                                          \
		name, name, name, name                                                             \
	}
#define RETIRED(new, old)                                                                          \
	{                                                                                          \
		"mem_load_retired." new, "mem_load_uops_retired." new,                             \
			"mem_load_uops_retired." old                                               \
	}
#define MISSED(source)                                                                             \
	{                                                                                          \
		"mem_load_l3_miss_retired." source, "mem_load_uops_l3_miss_retired." source,       \
			"mem_load_uops_llc_miss_retired." source                                   \
	}

static const struct {
	const char *role, *names[UNLISTED + 1];
} perf_names[] = {
	{ "load.any",
	  { "mem_inst_retired.all_loads", "mem_uops_retired.all_loads",
	    "mem_uops_retired.all_loads" } },
	{ "load.l1_hit", RETIRED("l1_hit", "l1_hit") },
	{ "load.fb_hit",
	  { "mem_load_retired.fb_hit", "mem_load_uops_retired.hit_lfb",
	    "mem_load_uops_retired.hit_lfb" } },
	{ "load.l1_miss", RETIRED("l1_miss", "l1_miss") },
	{ "load.l2_hit", RETIRED("l2_hit", "l2_hit") },
	{ "load.l2_miss", RETIRED("l2_miss", "l2_miss") },
	{ "load.llc_hit", RETIRED("l3_hit", "llc_hit") },
	{ "load.any_miss", RETIRED("l3_miss", "llc_miss") },
	{ "load.local_dram", MISSED("local_dram") },
	{ "load.remote_dram", MISSED("remote_dram") },
	{ "load.remote_fwd", MISSED("remote_fwd") },
	{ "load.remote_hitm", MISSED("remote_hitm") },
	{ "llc_misses", EVERYWHERE("cache-misses") },
	{ "llc_references", EVERYWHERE("cache-references") },
	{ "read.l2_miss", EVERYWHERE("LLC-loads") },
	{ "read.any_miss", EVERYWHERE("LLC-load-misses") },
	{ "rfo.l2_miss", EVERYWHERE("LLC-stores") },
	{ "rfo.any_miss", EVERYWHERE("LLC-store-misses") },
};

/* The names that were counted show which generation's names this perf knows. */
static enum spelling spelling_of(const struct context *context)
{
	static const struct {
		const char *clue;
		enum spelling spelling;
	} clues[] = {
		{ "uops_llc_miss", IVY_BRIDGE },
		{ "retired.llc_hit", IVY_BRIDGE },
		{ "uops_retired.llc", IVY_BRIDGE },
		{ "uops_retired", HASWELL },
		{ "uops_l3", HASWELL },
		{ "l3_miss_retired", SKYLAKE_ON },
		{ "retired.all_loads", SKYLAKE_ON },
		{ "load_retired.l1_", SKYLAKE_ON },
		{ "load_retired.l3_", SKYLAKE_ON },
		{ "load_retired_l3_", SKYLAKE_ON },
		{ "load_retired.l2_", SKYLAKE_ON },
	};

	for (size_t clue = 0; clue < ARRAY_SIZE(clues); clue++)
		for_each (event, context->analysis->events)
			if (strcasestr(event->sum.event, clues[clue].clue))
				return clues[clue].spelling;
	return UNLISTED;
}

static const char *perf_name(const struct role *role, enum spelling spelling)
{
	for (size_t i = 0; i < ARRAY_SIZE(perf_names); i++)
		if (text_is(perf_names[i].role, role->name))
			return perf_names[i].names[spelling];
	return NULL;
}

/* Whether this CPU is known to lack the event of a role, which would spoil the whole line. */
static bool is_lacking(const struct context *context, const struct role *role)
{
	if (context->profile ? context->profile->family->vendor == VENDOR_AMD
			     : context->import->maker != MAKER_UNKNOWN)
		return true;
	for_each (event, context->analysis->events)
		if (event->sum.role == role && event->sum.status == UNSUPPORTED)
			return !role_event(context, role);
	return false;
}

const char *recount_command(const struct context *context, const struct totals *totals)
{
	enum spelling spelling = spelling_of(context);
	bool grouped = totals->count <= GROUP_LIMIT;
	const char *names = NULL;

	for_each (total, *totals) {
		if (!perf_name(total.role, spelling) || is_lacking(context, total.role))
			return AUDIT;
		names = joined(context->pool, names, ":u,", perf_name(total.role, spelling));
	}
	return pool_format(context->pool, "perf stat -e %s%s:u%s -- ./your-program",
			   grouped ? "'{" : "", names, grouped ? "}'" : "");
}
