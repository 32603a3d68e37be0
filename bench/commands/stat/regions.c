#include "bench/commands/stat/regions.h"

#include <math.h>
#include <string.h>

/* A region in one run of the program. */
struct tally_run {
	size_t first, count;
	double *values; /* less the reading at its beginning, while it is open */
	double seconds, lines;
	uint64_t calls;
};

struct tally {
	struct region region;
	LIST(struct tally_run) runs;
	size_t processes;  /* that are in it */
	bool some_unknown; /* a call gave no lines, so their sum is only a lower bound */
	const char *flaw;  /* why its lines cannot be trusted */
};

struct visit {
	struct tally *tally;
	pid_t process;
	uint64_t thread, depth;
};

/* NULL past the limits. */
static struct tally *tally_named(struct regions *regions, struct run *run, const char *name,
				 size_t counts)
{
	for_each (tally, regions->tallies)
		if (strcmp(tally->region.name, name) == 0)
			return tally;
	if (regions->tallies.count == MOST_REGIONS ||
	    regions->tallies.count * counts > MOST_REGION_COUNTS) {
		run_add_note(run, "Only the first %zu regions were counted; use fewer names.",
			     regions->tallies.count);
		return NULL;
	}
	return list_add(
		run->pool, regions->tallies,
		POOL_COPY(run->pool, (struct tally){ .region.name = pool_text(run->pool, name) }));
}

static struct tally_run *present_run(const struct regions *regions, struct pool *pool,
				     struct tally *tally, const struct snapshot *now)
{
	while (tally->runs.count <= regions->run)
		list_add(pool, tally->runs, (struct tally_run){ 0 });

	struct tally_run *present = &tally->runs.at[regions->run];

	if (!present->values)
		*present = (struct tally_run){ now->first, now->count,
					       .values = pool_alloc(pool, now->count + 1,
								    sizeof(double)) };
	return present;
}

static void add_reading(struct tally_run *present, const struct snapshot *now, int sign)
{
	present->seconds += sign * now->seconds;
	for (size_t i = 0; i < present->count; i++)
		present->values[i] += sign * now->values[i];
}

/* NULL if that process is not in the region. */
static struct visit *visit_of(const struct regions *regions, const struct tally *tally,
			      pid_t process)
{
	for (size_t i = 0; i < regions->visits.count; i++)
		if (regions->visits.at[i].tally == tally &&
		    regions->visits.at[i].process == process)
			return &regions->visits.at[i];
	return NULL;
}

static void begin(struct regions *regions, struct pool *pool, struct tally *tally,
		  const struct mark *mark, const struct snapshot *now)
{
	struct tally_run *present = present_run(regions, pool, tally, now);
	struct visit *visit = visit_of(regions, tally, mark->process);

	for_each (other, regions->visits)
		if (other.tally != tally &&
		    (other.process != mark->process || other.thread != mark->thread))
			other.tally->region.overlapped = tally->region.overlapped = true;
	present->calls++;
	if (visit) {
		visit->depth++;
		visit->thread = visit->thread == mark->thread ? mark->thread : 0; /* several */
	} else if (regions->visits.count == MOST_VISITS) {
		tally->flaw = "Too many processes were in regions at once";
	} else {
		const struct visit first = { tally, mark->process, mark->thread, 1 };

		/* Not list_add(), which would grow it again each time that it had shrunk. */
		if (!regions->visits.at)
			regions->visits.at = pool_alloc(pool, MOST_VISITS, sizeof(first));
		regions->visits.at[regions->visits.count++] = first;
		if (tally->processes++ == 0)
			add_reading(present, now, -1);
	}
}

static void end(struct regions *regions, struct pool *pool, struct tally *tally,
		const struct mark *mark, const struct snapshot *now)
{
	struct visit *visit = visit_of(regions, tally, mark->process);

	if (!visit) {
		tally->flaw = tally->flaw ? tally->flaw
					  : "An end was ignored, since that process had not begun "
					    "the region";
		return;
	}

	struct tally_run *present = present_run(regions, pool, tally, now);

	if (mark->lines > MOST_ACCESSES)
		tally->flaw = "Its number of lines is negative or far too large";
	else
		present->lines += mark->lines;
	tally->some_unknown |= mark->lines == 0;
	tally->region.flushed = mark->flushed;
	if (--visit->depth > 0)
		return;
	*visit = regions->visits.at[--regions->visits.count];
	if (--tally->processes == 0)
		add_reading(present, now, 1);
}

void regions_mark(struct regions *regions, struct run *run, const struct mark *mark,
		  const struct snapshot *now)
{
	struct tally *tally = tally_named(regions, run, mark->name, now->count);

	if (tally)
		(mark->begins ? begin : end)(regions, run->pool, tally, mark, now);
}

void regions_end_run(struct regions *regions, struct run *run, const struct snapshot *last)
{
	for_each (tally, regions->tallies) {
		if (tally->runs.count <= regions->run)
			continue;

		struct tally_run *present = present_run(regions, run->pool, tally, last);

		/* A count that was lost later may have been disturbed before anything showed it. */
		add_reading(present, last, tally->processes > 0);
		if (tally->processes > 0) {
			tally->region.left_open = true;
			tally->flaw = "It was left open, and was counted until the program ended";
		}
		tally->processes = 0;
	}
	regions->visits.count = 0;
	regions->run++;
}

/* The events of a run that never entered the region are not counted, rather than 0. */
static void add_counts(struct pool *pool, struct measurement *measurement,
		       const struct tally *tally, const struct measurement *program)
{
	for_each (whole, program->counts) {
		struct count *count = list_add(pool, measurement->counts, POOL_COPY(pool, *whole));

		count->series.at = NULL;
		count->series.count = 0;
		if (count->status == UNSUPPORTED)
			continue;
		count_set(count, NAN);
		for_each (part, tally->runs) {
			if (whole_index < part.first || whole_index >= part.first + part.count)
				continue;
			count_set(count, part.values[whole_index - part.first]);
			count->seconds = part.seconds;
		}
	}
}

static const char *flaw_of(const struct regions *regions, const struct tally *tally)
{
	if (tally->flaw)
		return tally->flaw;
	if (regions->lost_marks)
		return "Some of its marks may have been lost";
	for_each (part, tally->runs)
		if (part.lines != tally->runs.at[0].lines || tally->runs.count != regions->run)
			return "The runs of the program did not do the same in it";
	return NULL;
}

void regions_add_measurements(const struct regions *regions, struct run *run,
			      const struct measurement *program)
{
	for_each (tally, regions->tallies) {
		const char *name = tally->region.name, *flaw = flaw_of(regions, tally);
		struct counted_program counted = *program->program;
		struct tally_run first = { 0 };

		while (run_measurement(run, name))
			name = pool_format(run->pool, "%s (region)", name);

		struct measurement *measurement =
			list_add(run->pool, run->measurements, measurement_new(run->pool, name));

		for_each (part, tally->runs)
			first = first.calls ? first : part;
		counted.times.count = 0;
		measurement->program = POOL_COPY(run->pool, counted);
		measurement->region = POOL_COPY(run->pool, tally->region);
		measurement->region->calls = first.calls;
		measurement->region->partial = tally->some_unknown && first.lines > 0;
		measurement->seconds = first.seconds;
		measurement->accesses = flaw ? 0 : first.lines;
		add_counts(run->pool, measurement, tally, program);
		if (flaw)
			run_add_obstacle(run, name, CAUSE_INCONCLUSIVE,
					 "%s, so it is not judged against a number of lines.",
					 flaw);
	}
}
