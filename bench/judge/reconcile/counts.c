/* What can be said of one count by itself: that it cannot be true, or what its zero means. */
#include <math.h>
#include <string.h>

#include "bench/judge/reconcile/steps.h"

#define MOST_RUNNING 100.5 /* perf reads its two clocks a moment apart */
#define WRAPPED	     0x1p62
#define BUSY	     1e6 /* so many accesses must leave some trace further out */
#define LONG_RUN     1e9 /* instructions */

/* Beside so many times as much, a count is no more than a few strays. */
#define NEXT_TO_NOTHING 1e5
#define LIVE_SHARE	0.01 /* of all misses: an event that has this much works */

/* What one socket, or local data, never sees. */
#define SOURCE_FAR (SOURCE_ANY_MISS & ~SOURCE_LOCAL_DRAM)

static double gigabytes(double lines)
{
	return lines * LINE_BYTES / 1e9;
}

/* The width of the counter that a value has nearly filled, or 0. */
static int filled_width(double value)
{
	static const int widths[] = { 32, 40, 44, 48 };

	for (size_t i = 0; i < ARRAY_SIZE(widths); i++)
		if (fabs(value / ldexp(1, widths[i]) - 1) < 0.01)
			return widths[i];
	return 0;
}

static void suspect_wrap(const struct context *context, const struct count *count)
{
	int width = filled_width(count->value);
	const char *command = count->scope == SCOPE_SOCKET ? REPRODUCE("uncore-units") : AUDIT;

	/* No counter is 64 bits wide: this is the tool's own subtraction. */
	if (count->value >= WRAPPED)
		suspect(context, WEIGHT_CONTRADICTION, command,
			"The tool subtracted a reading from a smaller, later one: the counter "
			"wrapped or was reset, or threads shared a marker region's CPU.");
	else if (width)
		suspect(context, WEIGHT_CONTRADICTION, command,
			"A counter-width bug in the driver or tool: the readings of %s add "
			"up to 2^%d.",
			count->event, width);
	else
		suspect(context, WEIGHT_CONTRADICTION, AUDIT,
			"A counter wrapped or was reset under the tool, or its value was "
			"scaled twice.");
}

/* Returns whether the count cannot be true. */
static bool judge_possible(const struct context *context, const struct count *count)
{
	const char *name = count->event;
	double value = count->value, rate = count->peak_rate, seconds = count->peak_seconds;

	if (count->running > MOST_RUNNING) {
		FIND(context, RESULT_FAIL, CAUSE_IMPOSSIBLE,
		     "%s ran %.2f%% of the time. Nothing runs more than 100%%, so its scaled value "
		     "is wrong too.",
		     name, count->running);
		suspect(context, WEIGHT_CONTRADICTION, AUDIT,
			"The kernel's or the hypervisor's accounting of counter time is "
			"faulty.");
	} else if (value < 0 || value >= WRAPPED) {
		FIND(context, RESULT_FAIL, CAUSE_IMPOSSIBLE,
		     "%s is %s: its counter went backwards.", name, GROUPED(value));
		suspect_wrap(context, count);
	} else if (count->ceiling && rate > count->ceiling) {
		FIND(context, RESULT_FAIL, CAUSE_IMPOSSIBLE,
		     "%s counted %s MiB in %.3g s (%.0f GB/s), but such hardware carries at most "
		     "%.0f GB/s.",
		     name, GROUPED(rate * seconds * LINE_BYTES / MIB), seconds, gigabytes(rate),
		     gigabytes(count->ceiling));
		suspect_wrap(context, count);
	} else {
		return false;
	}
	return true;
}

static void judge_each_count(const struct context *context)
{
	const struct count *fastest = NULL;
	bool impossible = false;

	for_each (event, context->analysis->events) {
		bool found = false; /* one finding for an event, not one for each CPU */

		for_each (count, event->counts) {
			found = found || judge_possible(context, count);
			if (count->ceiling && count->peak_rate > (fastest ? fastest->peak_rate : 0))
				fastest = count;
		}
		impossible |= found;
	}
	if (fastest && !impossible)
		FIND(context, RESULT_PASS, NULL,
		     "The traffic is within what hardware can carry: the busiest count, of %s, "
		     "reached %.3g GB/s.",
		     fastest->event, gigabytes(fastest->peak_rate));
}

static void mark_zero(struct event_total *event, enum zero zero, const char *reason)
{
	event->zero = zero;
	event->zero_reason = reason;
}

/* A role whose count makes a zero for `role` unbelievable, or NULL. */
static const struct role *contradicting_role(const struct context *context, const struct role *role)
{
	static const struct {
		const char *roles, *busy[4];
	} traces[] = {
		{ "writeback.*", { "stores", "rfo.any_miss", "l2.writebacks" } },
		{ "imc.writes", { "rfo.any_miss", "imc.reads" } },
		{ "llc_misses", { "llc_references", "read.any_miss", "load.any_miss" } },
		{ "llc_references", { "load.any", "stores", "l1.lines_in" } },
		{ "read.any_miss", { "llc_misses", "load.any_miss" } },
		{ "load.any_miss", { "llc_misses", "read.any_miss" } },
	};

	for (size_t i = 0; i < ARRAY_SIZE(traces); i++)
		for (const char *const *busy = traces[i].busy; *busy; busy++)
			if (role_matches(role, traces[i].roles) &&
			    role_total(context, role_named(*busy)) >= BUSY)
				return role_named(*busy);
	/* Local memory, in a sum whose whole is mostly without a source. */
	for_each (sum, context->analysis->sums)
		if ((named_sources(role) & SOURCE_LOCAL_DRAM) &&
		    !(named_sources(sum->whole.role) & ~SOURCE_ANY_MISS) &&
		    !isnan(total_of(&sum->terms, role)) && sum->remainder > 100 * STRAY_COUNTS &&
		    2 * sum->remainder > sum->whole.value)
			return sum->whole.role;
	return NULL;
}

/* What that event would have counted beside; NULL if a zero can be right. */
static const char *contradiction(const struct context *context, const struct role *role)
{
	const struct role *busy = contradicting_role(context, role);

	if (busy)
		return pool_format(context->pool, " beside %s of %s",
				   GROUPED(role_total(context, busy)), role_label(context, busy));
	/* No program runs this long without reaching the last-level cache. */
	for_each (event, context->analysis->events)
		if (role == ROLE(LLC_REFERENCES) && event->sum.value >= LONG_RUN &&
		    strcasestr(event->sum.event, "instr"))
			return pool_format(context->pool, " beside %s of %s",
					   GROUPED(event->sum.value), event->sum.event);
	if (role == ROLE(IMC_READS) || role == ROLE(IMC_TRAFFIC))
		return ", although no memory controller in use is ever idle";
	return NULL;
}

static void report_dead(const struct context *context, struct event_total *event, const char *why)
{
	if (event->sum.value == 0)
		mark_zero(event, ZERO_SUSPICIOUS, "other counts say that it should have counted");
	FIND(context, RESULT_KNOWN, CAUSE_DEAD_EVENT, "%s stayed %s%s: %s.", event->sum.event,
	     GROUPED(event->sum.value), why,
	     event->sum.value ? "a dead event" : "a suspicious zero");
	suspect(context, WEIGHT_LIKELY,
		strstr(event->sum.event, "offcore") ? "pmuaudit sweep" : AUDIT,
		"The event is dead here: this CPU never matches its mask, or firmware or a "
		"hypervisor withholds it.");
}

static void judge_zero(const struct context *context, struct event_total *event)
{
	const struct role *role = event->sum.role;
	const char *why = role_total(context, role) == 0 ? contradiction(context, role) : NULL;
	uint32_t sources = named_sources(role);

	if (event->sum.aside || is_guess(context, &event->sum))
		mark_zero(event, ZERO_UNMEASURED, "it hardly ran, or is not part of the totals");
	else if (why)
		report_dead(context, event, why);
	else if (sources && !(sources & ~SOURCE_FAR))
		mark_zero(event, ZERO_EXPECTED,
			  "right for one socket, or for data that stays local");
	else if (event->sum.period)
		mark_zero(event, ZERO_EXPECTED, "a sampled count is 0 until its first sample");
	else
		mark_zero(event, ZERO_EXPECTED, "no other count contradicts it");
}

static double share_on_kind(const struct context *context, const struct count *event,
			    const struct count **whole)
{
	for_each (other, context->analysis->events) {
		*whole = &other->sum;
		if (other->sum.role == ROLE(LLC_MISSES) && other->sum.value >= BUSY &&
		    text_is(other->sum.core_kind, event->core_kind) && !is_guess(context, *whole))
			return is_guess(context, event) ? NAN : event->value / other->sum.value;
	}
	return NAN;
}

/* Both kinds of core run the same program, so one shows what share of misses the event has. */
static bool judge_core_kind(const struct context *context, struct event_total *event)
{
	const struct count *misses, *unused;

	if (!event->sum.core_kind || !(event->sum.role->sources & SOURCE_ANY_MISS) ||
	    !(share_on_kind(context, &event->sum, &misses) * NEXT_TO_NOTHING <= 1))
		return false;
	for_each (twin, context->analysis->events) {
		if (twin->sum.role != event->sum.role || !twin->sum.core_kind ||
		    !(share_on_kind(context, &twin->sum, &unused) >= LIVE_SHARE))
			continue;
		report_dead(context, event,
			    pool_format(context->pool, " beside %s of %s, although it counts on %s",
					GROUPED(misses->value), misses->event,
					twin->sum.core_kind));
		return true;
	}
	return false;
}

/* Where a CPU counts two sources under one name, the name misleads. */
static void judge_merged(const struct context *context, const struct event_total *event)
{
	uint32_t sources = named_sources(event->sum.role);

	if (!(sources & SOURCE_LOCAL_DRAM) || !(sources & SOURCE_REMOTE_FWD) ||
	    (sources & SOURCE_REMOTE_DRAM))
		return;
	FIND(context, RESULT_KNOWN, CAUSE_MERGED_SOURCES,
	     "On this CPU %s counts lines from %s, and cannot tell them apart.", event->sum.event,
	     SOURCES_WORDS(sources));
	suspect(context, WEIGHT_LIKELY, REPRODUCE("remote-cache-fwd"),
		"Unless another socket shares the data, what this CPU counts as a remote "
		"forward is a read of local DRAM.");
}

void reconcile_counts(const struct context *context)
{
	judge_each_count(context);
	for_each (event, context->analysis->events) {
		if (!event->sum.role || judge_core_kind(context, event))
			continue;
		if (event->sum.status != COUNTED)
			mark_zero(event, ZERO_UNMEASURED, "it was not counted, which is not 0");
		else if (event->sum.value == 0)
			judge_zero(context, event);
		else
			judge_merged(context, event);
	}
}
