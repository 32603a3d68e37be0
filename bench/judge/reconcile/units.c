/* Counts that come unit by unit: their balance, their gaps, and the totals stated for them. */
#include "bench/judge/balance.h"
#include "bench/judge/reconcile/peers.h"
#include "bench/judge/reconcile/steps.h"

#define UNITS_CASE REPRODUCE("uncore-units")

/* A region with less of its run's traffic sees mostly the background, which is uneven. */
#define QUIET_REGION 0.02

/* The channels of one role on one socket. */
struct channels {
	const struct role *role;
	int socket;
	const char *name;
	LIST(struct judged_count *) counted;
	LIST(double) values;
	size_t unmeasured, zeros;
	struct balance balance;
};

static void judge_balance(const struct context *context, const struct channels *channels)
{
	const struct balance *balance = &channels->balance;
	const struct measurement *total = total_over(context->findings, context->measurement);

	if (balance->has_outlier && total &&
	    role_total(context, channels->role) <
		    QUIET_REGION * total_of(&total->totals, channels->role))
		return;
	if (!balance->has_outlier) {
		if (balance->live > 1)
			FIND(context, RESULT_PASS, NULL,
			     "%s: %zu live units share %s evenly, for all that ran on their "
			     "socket.",
			     channels->name, balance->live, GROUPED(balance->sum));
		return;
	}

	const struct count *odd = channels->counted.at[balance->outlier]->count;
	double value = odd->value;
	bool high = value > balance->typical;

	FIND(context, RESULT_KNOWN, CAUSE_UNIT_OUTLIER,
	     "%s: %s counted %s, %.1f times the %s unit; the sum is %s.", channels->name,
	     or_empty(odd->unit), GROUPED(value),
	     value / (high ? balance->lowest : balance->typical), high ? "lowest" : "typical",
	     GROUPED(balance->sum));
	suspect(context, WEIGHT_PLAUSIBLE, UNITS_CASE,
		"A few hot lines, or unequal memory modules, load the channels unevenly. If "
		"a known stream shows the same unit, it miscounts.");
}

static void judge_gaps(const struct context *context, const struct channels *channels)
{
	size_t counted = channels->counted.count;
	unsigned slots = counted ? channels->counted.at[0]->count->slots : 0;

	if (counted < slots) {
		FIND(context, RESULT_KNOWN, CAUSE_UNIT_MISSING,
		     "%s: the %s lines are those of %zu of up to %u channels, each with its "
		     "reads and writes together, whatever the events are called.",
		     channels->name, GROUPED(channels->balance.sum), counted, slots);
		suspect(context, WEIGHT_LIKELY, UNITS_CASE,
			"The traffic went through channels or sockets that were not "
			"counted.");
	}
	if (!counted)
		FIND(context, RESULT_SKIP, CAUSE_UNIT_MISSING,
		     "%s: none of its %zu units was measured, which is not the same as 0.",
		     channels->name, channels->unmeasured);
	else if (channels->balance.live && (channels->unmeasured || channels->zeros))
		FIND(context, RESULT_KNOWN, CAUSE_UNIT_MISSING,
		     "%s: %zu units live, %zu at zero (expected of an empty channel) and %zu "
		     "unmeasured (absent or hidden, and not taken as 0).",
		     channels->name, channels->balance.live, channels->zeros, channels->unmeasured);
}

static void judge_channels(const struct context *context, struct channels *channels)
{
	const char *role = role_name(channels->role);

	channels->name = channels->socket < 0 ? role
					      : pool_format(context->pool, "%s on socket %d", role,
							    channels->socket);
	channels->balance = balance_of(channels->values.at, channels->values.count, 0);
	for_each (judged, channels->counted) {
		if (judged->count->value != 0)
			continue;
		channels->zeros++;
		judged->zero = channels->balance.live ? ZERO_EXPECTED : ZERO_SUSPICIOUS;
	}
	judge_balance(context, channels);
	judge_gaps(context, channels);
}

static void judge_stated_total(const struct context *context, struct total parts)
{
	const char *role = role_name(parts.role);
	double stated = role_total(context, parts.role), sum = parts.value;
	struct accuracy accuracy = { 0 };

	accuracy_add(context, &accuracy, parts.role);

	enum deviation deviation = check_evaluate(
		&(struct check){ exactly(sum), stated, stated, .slack = accuracy.slack });

	if (deviation == DEVIATION_NONE)
		FIND(context, RESULT_PASS, NULL,
		     "%s: the stated total, %s, repeats the sum of its units and is taken once.",
		     role, GROUPED(stated));
	else if (deviation == DEVIATION_SHORT)
		FIND(context, RESULT_KNOWN, CAUSE_UNIT_MISSING,
		     "%s: units that are not listed must hold %s of the stated %s.", role,
		     GROUPED(stated - sum), GROUPED(stated));
	else if (deviation == DEVIATION_OVER)
		FIND(context, RESULT_FAIL, CAUSE_IMPOSSIBLE,
		     "%s: the units add up to %s, more than their stated total of %s.", role,
		     GROUPED(sum), GROUPED(stated));
}

struct channel_sets {
	struct channels **at;
	size_t count;
};

static struct channels *channels_of(struct pool *pool, struct channel_sets *sets,
				    const struct count *count)
{
	const struct channels fresh = { .role = count->role, .socket = count->socket };

	for_each (channels, *sets)
		if (channels->role == fresh.role && channels->socket == fresh.socket)
			return channels;
	return list_add(pool, *sets, POOL_COPY(pool, fresh));
}

static void add_channel(struct pool *pool, struct channels *channels, struct judged_count *judged)
{
	if (judged->count->status == COUNTED) {
		list_add(pool, channels->counted, judged);
		list_add(pool, channels->values, judged->count->value);
	} else {
		channels->unmeasured++;
		judged->zero = ZERO_UNMEASURED;
	}
}

void reconcile_units(const struct context *context)
{
	struct pool *pool = context->pool;
	struct channel_sets sets = { 0 };
	struct totals parts = { 0 };

	for_each (count, context->measurement->counts) {
		if (count->channel)
			add_channel(pool, channels_of(pool, &sets, count),
				    &context->analysis->counts.at[count_index]);
		if (count->part)
			totals_add(pool, &parts, count->role, count->value);
	}
	for_each (channels, sets)
		judge_channels(context, channels);
	for_each (total, parts)
		judge_stated_total(context, total);
}
