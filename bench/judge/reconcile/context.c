#include "bench/judge/reconcile/context.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "msr/base/groups.h"

static struct event_total *event_new(struct pool *pool, const struct count *first)
{
	const struct count sum = {
		.event = first->event,
		.role = first->role,
		.scope = first->scope,
		.status = first->status,
		.value = NAN,
		.rings = first->rings,
		.aside = first->aside,
		.run = first->run,
		.socket = -1,
		.running = NAN,
		.printed_percent = NAN,
		.measure = first->measure,
		.converted_from = first->converted_from,
		.assumed = first->assumed,
		.includes = first->includes,
		.excludes = first->excludes,
		.core_kind = first->core_kind,
	};

	return POOL_COPY(pool, (struct event_total){ .sum = sum });
}

/* A CPU that hardly ran, and hardly counted, must not spoil the whole: weigh by the count. */
static double blend_running(const struct count *sum, const struct count *count)
{
	double had = fmax(sum->value, 0), adds = fmax(count->value, 0);
	double old = isnan(sum->running) ? 100 : sum->running;
	double own = isnan(count->running) ? 100 : count->running;

	if (old == 100 && own == 100)
		return sum->running;
	return had > 0 ? old + (own - old) * adds / (had + adds) : own;
}

static void add_count(struct pool *pool, struct event_total *event, const struct count *count)
{
	struct count *sum = &event->sum;

	list_add(pool, event->counts, count);
	event->units++;
	if (count->status != COUNTED)
		return;
	sum->running = blend_running(sum, count);
	count_set(sum, count->value + (isnan(sum->value) ? 0 : sum->value));
	sum->period = fmax(sum->period, count->period);
	sum->intervals = fmax(sum->intervals, count->intervals);
}

static int by_unit(const void *left, const void *right)
{
	return strcmp(or_empty((*(const struct count *const *)left)->unit),
		      or_empty((*(const struct count *const *)right)->unit));
}

static void gather_events(struct pool *pool, struct analysis *analysis)
{
	struct groups *groups = groups_new(pool);

	for_each (count, analysis->measurement->counts)
		groups_add(groups, joined(pool, count->aside, "\n", count->event), count);
	for_each (group, groups->all) {
		struct event_total *event = event_new(pool, group->members.at[0]);

		for_each (count, group->members)
			add_count(pool, event, count);
		qsort(event->counts.at, event->counts.count, sizeof(void *), by_unit);
		list_add(pool, analysis->events, event);
	}
}

/* Each call may find every cache full of its lines; a program that is not pinned has them all. */
static double cached_lines(const struct run *run, const struct measurement *measurement)
{
	const struct hardware *hardware = run->machine.hardware;
	const struct region *region = measurement->region;

	if (!region || region->flushed || !hardware)
		return 0;

	bool pinned = measurement->program && measurement->program->cpu >= 0;
	double l3s = pinned ? 1 : MAX(hardware->packages, hardware->nodes);

	/* AMD has an L3 for as few as two cores. */
	if (!pinned && run_is_amd(run))
		l3s = fmax(l3s, hardware->cpus / (hardware->smt ? 4.0 : 2.0));
	return (double)region->calls *
	       (l3s * (double)hardware->l3_bytes +
		(pinned ? 1 : hardware->cpus) * (double)hardware->l2_bytes) /
	       LINE_BYTES;
}

struct context context_new(const struct run *run, struct findings *findings,
			   struct analysis *analysis)
{
	static const struct import none;
	const struct import *import = analysis->measurement->import;

	gather_events(run->pool, analysis);
	return (struct context){
		.pool = run->pool,
		.findings = findings,
		.analysis = analysis,
		.measurement = analysis->measurement,
		.import = import ? import : &none,
		.profile = import ? import->profile : run->profile,
		.tolerance = run_tolerance(run),
		.strays = import && import->averages ? 0 : STRAY_COUNTS,
		.cached = cached_lines(run, analysis->measurement),
	};
}

double role_total(const struct context *context, const struct role *role)
{
	return total_of(&context->measurement->totals, role);
}

struct totals source_totals(const struct context *context, const struct role *population,
			    uint32_t sources)
{
	struct totals terms = { 0 };

	cover(context->pool, &context->measurement->totals, population, sources, GRAIN_WIDEST,
	      &terms);
	return terms;
}

const struct event_total *role_event(const struct context *context, const struct role *role)
{
	for_each (event, context->analysis->events)
		if (event->sum.role == role && is_taken(event))
			return event;
	return NULL;
}

const char *role_label(const struct context *context, const struct role *role)
{
	const struct event_total *first = role_event(context, role);

	for_each (event, context->analysis->events)
		if (event != first && event->sum.role == role && is_taken(event))
			return role->name;
	return first ? first->sum.event : role_name(role);
}

const char *joined(struct pool *pool, const char *list, const char *separator, const char *item)
{
	return list ? pool_format(pool, "%s%s%s", list, separator, item) : item;
}

const char *terms_label(const struct context *context, const struct totals *terms)
{
	const char *label = NULL;

	for_each (term, *terms)
		label = joined(context->pool, label, " + ", role_label(context, term.role));
	return or_empty(label);
}

void suspect(const struct context *context, enum weight weight, const char *command,
	     const char *format, ...)
{
	struct analysis *analysis = context->analysis;
	size_t place = 0;
	va_list args;

	va_start(args, format);
	const struct likely_cause cause = {
		pool_vformat(context->pool, format, args), command, weight,
		context->findings->all.at[context->findings->all.count - 1]
	};
	va_end(args);

	while (place < analysis->causes.count &&
	       !text_is(analysis->causes.at[place].text, cause.text))
		place++;
	if (place == analysis->causes.count)
		list_add(context->pool, analysis->causes, cause);
	else if (analysis->causes.at[place].weight >= weight)
		return;
	for (; place > 0 && analysis->causes.at[place - 1].weight < weight; place--)
		analysis->causes.at[place] = analysis->causes.at[place - 1];
	analysis->causes.at[place] = cause;
	analysis->next = analysis->causes.at[0].command;
}
