#include "bench/judge/compare/pair.h"

#include "bench/judge/compare/speed.h"

void compare_pair(struct findings *findings, const struct digest *before,
		  const struct digest *after, double tolerance, uint32_t ignored)
{
	size_t count = findings->all.count;
	struct comparison comparison = {
		.before = { before->name, before->host, before->verdict },
		.after = { after->name, after->host, after->verdict },
		.tolerance = tolerance,
		.machine = compare_facts(findings->pool, before, after),
	};

	findings->comparison = POOL_COPY(findings->pool, comparison);
	if (digest_checked_anything(before))
		compare_add_findings(findings, before, after, tolerance);
	else
		findings_add(findings, NULL, RESULT_SKIP, CAUSE_NOT_EXERCISED,
			     "%s checked nothing, so there is nothing to compare with.",
			     before->name);
	speed_add_change(findings, before, after, ignored);
	if (findings->all.count == count)
		findings_add(findings, NULL, RESULT_PASS, NULL,
			     "No %s differs from %s beyond noise.",
			     before->only_timed ? "latency or bandwidth" : "verdict or share",
			     before->name);
	findings->all.at[count]->gate = true;
}
