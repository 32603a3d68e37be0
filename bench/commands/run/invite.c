#include "bench/commands/run/invite.h"

#include <string.h>

const char recorded_cpus[] =
#define ENTRY(name, text) text
#include "recorded.inc"
#undef ENTRY
	;

static bool has_counts(const struct run *run)
{
	for_each (measurement, run->measurements)
		if (measurement->status == STATUS_MEASURED)
			return true;
	return false;
}

const char *invitation_for(const struct run *run, const char *recorded, bool anonymous)
{
	const struct hardware *cpu = run->machine.hardware;

	if (run->origin != ORIGIN_MEASURED || !has_counts(run) ||
	    strstr(recorded,
		   pool_format(run->pool, "\n%s %u %u\n", cpu->vendor, cpu->family, cpu->model)))
		return NULL;
	return pool_format(
		run->pool,
		"the project has no record from this CPU yet; please attach %s to an issue",
		anonymous ? "this one, as JSON,"
			  : "the file from 'sudo pmuaudit run --anonymous -o run.json'");
}
