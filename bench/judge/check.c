#include "bench/judge/check.h"

#include <math.h>

enum deviation check_evaluate(const struct check *check)
{
	double shortfall = check->least - check->counted.highest;
	double excess = check->counted.lowest - check->most - check->slack;

	if (isnan(shortfall) || isnan(excess))
		return DEVIATION_UNKNOWN;
	if (shortfall > check->slack)
		return shortfall <= check->excused_below ? DEVIATION_EXCUSED_SHORT
							 : DEVIATION_SHORT;
	if (excess > 0)
		return excess <= check->excused_above ? DEVIATION_EXCUSED_OVER : DEVIATION_OVER;
	return DEVIATION_NONE;
}

bool estimate_fits(struct estimate counted, double answer, double slack)
{
	const struct check check = { counted, answer, answer, .slack = slack };

	return check_evaluate(&check) == DEVIATION_NONE;
}

struct allowance errata_allowance(const struct profile *profile, const struct role *role)
{
	struct allowance allowance = { .low = 0 };

	for (size_t i = 0; profile && i < profile->erratum_count; i++) {
		const struct erratum *erratum = &profile->errata[i];

		if (!role_matches(role, erratum->roles))
			continue;
		text_join(allowance.ids, sizeof(allowance.ids), ", ", erratum->id);
		allowance.low = fmax(allowance.low, erratum->low);
		allowance.high = fmax(allowance.high, erratum->high);
	}
	return allowance;
}
