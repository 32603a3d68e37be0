#include "bench/commands/stat/regions.h"

#include <math.h>
#include <string.h>

/* A region in one run of the program. */
struct region_run {
	size_t first, count;
	double *values; /* less the reading at its beginning, while it is open */
	double seconds, lines;
	uint64_t calls;
};

struct region_sum {
	struct region region;
	LIST(struct region_run) runs;
	size_t processes;  /* that are in it */
	bool some_unknown; /* a call gave no lines, so their sum is only a lower bound */
	const char *flaw;  /* why its lines cannot be trusted */
};

struct visit {
	struct region_sum *sum;
	pid_t process;
	uint64_t thread, depth;
};

/* NULL past the limits. */
static struct region_sum *sum_named(struct regions *regions, struct run *run, const char *name,
				    size_t counts)
{
	for_each (sum, regions->sums)
		if (strcmp(sum->region.name, name) == 0)
			return sum;
	if (regions->sums.count == MOST_REGIONS ||
	    regions->sums.count * counts > MOST_REGION_COUNTS) {
		run_add_note(run, "Only the first %zu regions were counted; use fewer names.",
			     regions->sums.count);
		return NULL;
	}
	return list_add(run->pool, regions->sums,
			POOL_COPY(run->pool, (struct region_sum){
						     .region.name = pool_text(run->pool, name) }));
}

static struct region_run *present_run(const struct regions *regions, struct pool *pool,
				      struct region_sum *sum, const struct snapshot *now)
{
	while (sum->runs.count <= regions->run)
		list_add(pool, sum->runs, (struct region_run){ 0 });

	struct region_run *present = &sum->runs.at[regions->run];

	if (!present->values)
		*present = (struct region_run){ now->first, now->count,
						.values = pool_alloc(pool, now->count + 1,
								     sizeof(double)) };
	return present;
}

static void add_reading(struct region_run *present, const struct snapshot *now, int sign)
{
	present->seconds += sign * now->seconds;
	for (size_t i = 0; i < present->count; i++)
		present->values[i] += sign * now->values[i];
}

/* NULL if that process is not in the region. */
static struct visit *visit_of(const struct regions *regions, const struct region_sum *sum,
			      pid_t process)
{
	for (size_t i = 0; i < regions->visits.count; i++)
		if (regions->visits.at[i].sum == sum && regions->visits.at[i].process == process)
			return &regions->visits.at[i];
	return NULL;
}

static void begin(struct regions *regions, struct pool *pool, struct region_sum *sum,
		  const struct mark *mark, const struct snapshot *now)
{
	struct region_run *present = present_run(regions, pool, sum, now);
	struct visit *visit = visit_of(regions, sum, mark->process);

	for_each (other, regions->visits)
		if (other.sum != sum &&
		    (other.process != mark->process || other.thread != mark->thread))
			other.sum->region.overlapped = sum->region.overlapped = true;
	present->calls++;
	if (visit) {
		visit->depth++;
		visit->thread = visit->thread == mark->thread ? mark->thread : 0; /* several */
	} else if (regions->visits.count == MOST_VISITS) {
		sum->flaw = "Too many processes were in regions at once";
	} else {
		const struct visit first = { sum, mark->process, mark->thread, 1 };

		/* Not list_add(), which would grow it again each time that it had shrunk. */
		if (!regions->visits.at)
			regions->visits.at = pool_alloc(pool, MOST_VISITS, sizeof(first));
		regions->visits.at[regions->visits.count++] = first;
		if (sum->processes++ == 0)
			add_reading(present, now, -1);
	}
}

static void end(struct regions *regions, struct pool *pool, struct region_sum *sum,
		const struct mark *mark, const struct snapshot *now)
{
	struct visit *visit = visit_of(regions, sum, mark->process);

	if (!visit) {
		sum->flaw = sum->flaw ? sum->flaw
				      : "An end was ignored, since that process had not begun "
					"the region";
		return;
	}

	struct region_run *present = present_run(regions, pool, sum, now);

	if (mark->lines > MOST_ACCESSES)
		sum->flaw = "Its number of lines is negative or far too large";
	else
		present->lines += mark->lines;
	sum->some_unknown |= mark->lines == 0;
	sum->region.flushed = mark->flushed;
	if (--visit->depth > 0)
		return;
	*visit = regions->visits.at[--regions->visits.count];
	if (--sum->processes == 0)
		add_reading(present, now, 1);
}

void regions_mark(struct regions *regions, struct run *run, const struct mark *mark,
		  const struct snapshot *now)
{
	struct region_sum *sum = sum_named(regions, run, mark->name, now->count);

	if (sum)
		(mark->begins ? begin : end)(regions, run->pool, sum, mark, now);
}

void regions_end_run(struct regions *regions, struct run *run, const struct snapshot *last)
{
	for_each (sum, regions->sums) {
		if (sum->runs.count <= regions->run)
			continue;

		struct region_run *present = present_run(regions, run->pool, sum, last);

		/* A count that was lost later may have been disturbed before anything showed it. */
		add_reading(present, last, sum->processes > 0);
		if (sum->processes > 0) {
			sum->region.left_open = true;
			sum->flaw = "It was left open, and was counted until the program ended";
		}
		sum->processes = 0;
	}
	regions->visits.count = 0;
	regions->run++;
}

/* The events of a run that never entered the region are not counted, rather than 0. */
static void add_counts(struct pool *pool, struct measurement *measurement,
		       const struct region_sum *sum, const struct measurement *program)
{
	for_each (whole, program->counts) {
		struct count *count = list_add(pool, measurement->counts, POOL_COPY(pool, *whole));

		count->series.at = NULL;
		count->series.count = 0;
		if (count->status == UNSUPPORTED)
			continue;
		count_set(count, NAN);
		for_each (part, sum->runs) {
			if (whole_index < part.first || whole_index >= part.first + part.count)
				continue;
			count_set(count, part.values[whole_index - part.first]);
			count->seconds = part.seconds;
		}
	}
}

static const char *flaw_of(const struct regions *regions, const struct region_sum *sum)
{
	if (sum->flaw)
		return sum->flaw;
	if (regions->lost_marks)
		return "Some of its marks may have been lost";
	for_each (part, sum->runs)
		if (part.lines != sum->runs.at[0].lines || sum->runs.count != regions->run)
			return "The runs of the program did not do the same in it";
	return NULL;
}

void regions_add_measurements(const struct regions *regions, struct run *run,
			      const struct measurement *program)
{
	for_each (sum, regions->sums) {
		const char *name = sum->region.name, *flaw = flaw_of(regions, sum);
		struct counted_program counted = *program->program;
		struct region_run first = { 0 };

		while (run_measurement(run, name))
			name = pool_format(run->pool, "%s (region)", name);

		struct measurement *measurement =
			list_add(run->pool, run->measurements, measurement_new(run->pool, name));

		for_each (part, sum->runs)
			first = first.calls ? first : part;
		counted.times.count = 0;
		measurement->program = POOL_COPY(run->pool, counted);
		measurement->region = POOL_COPY(run->pool, sum->region);
		measurement->region->calls = first.calls;
		measurement->region->partial = sum->some_unknown && first.lines > 0;
		measurement->seconds = first.seconds;
		measurement->accesses = flaw ? 0 : first.lines;
		add_counts(run->pool, measurement, sum, program);
		if (flaw)
			run_add_obstacle(run, name, CAUSE_INCONCLUSIVE,
					 "%s, so it is not judged against a number of lines.",
					 flaw);
	}
}
