#include "bench/model/measurement.h"

#include <math.h>

const char *const anchor_gauges[] = { "all.any_miss", "l2_data.l2_miss", "llc_references",
				      "fill.l1_miss", NULL };

const char *const count_status_names[] = { "counted", "not-counted", "unsupported", "not-modelled",
					   NULL };
const char *const scope_names[] = { "", "task", "cpu", "shared-cache", "socket", NULL };
const char *const reach_names[] = { "program", "system", "per-socket", "per-cpu", NULL };
const char *const placement_names[] = { "", "local", "remote", NULL };
const char *const maker_names[] = { "", "amd", "not-x86", NULL };
const char *const part_kind_names[] = { "run", "region", "total", NULL };
const char *const measurement_status_names[] = { "", "measured", "timed", "skipped", NULL };

struct measurement *measurement_new(struct pool *pool, const char *name)
{
	return POOL_COPY(pool, (struct measurement){ .name = pool_format(pool, "%s", name),
						     .seconds = NAN });
}

struct count *measurement_add_count(struct pool *pool, struct measurement *measurement,
				    const char *event, const struct role *role)
{
	const struct count count = {
		.event = pool_format(pool, "%s", event),
		.role = role,
		.status = NOT_COUNTED,
		.value = NAN,
		.socket = -1,
		.running = NAN,
		.printed_percent = NAN,
	};

	return list_add(pool, measurement->counts, POOL_COPY(pool, count));
}

void count_set(struct count *count, double value)
{
	count->status = isnan(value) ? NOT_COUNTED : COUNTED;
	count->value = value;
}

const char *count_absence(const struct count *count)
{
	if (count->status == NOT_MODELLED)
		return "not modelled";
	return count->status == UNSUPPORTED ? "unsupported" : "not counted";
}

bool count_is_shared(const struct count *count)
{
	return count->scope == SCOPE_SOCKET || count->scope == SCOPE_SHARED_CACHE;
}

double total_of(const struct totals *totals, const struct role *role)
{
	for_each (total, *totals)
		if (total.role == role)
			return total.value;
	return NAN;
}

double share_of(const struct measurement *measurement, const struct role *role)
{
	return measurement->accesses > 0
		       ? total_of(&measurement->totals, role) / measurement->accesses
		       : NAN;
}

void totals_add(struct pool *pool, struct totals *totals, const struct role *role, double value)
{
	for_each (total, *totals) {
		if (total.role == role) {
			totals->at[total_index].value += value;
			return;
		}
	}
	list_add(pool, *totals, (struct total){ role, value });
}
