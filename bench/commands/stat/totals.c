/* The end of a `stat`: the totals of its counts, and what they leave out. */
#include <math.h>
#include <string.h>

#include "bench/commands/stat/job.h"

/* A total that lacked some CPU or unit would pass for the whole. An absent unit is no such gap. */
static void add_totals(struct pool *pool, struct measurement *measurement)
{
	struct totals all = { 0 };

	for_each (count, measurement->counts) {
		if (!count->role || count->aside)
			continue;
		count->channel = role_has(count->role, MEMORY);
		if (count->status != UNSUPPORTED)
			totals_add(pool, &all, count->role, count->value);
	}
	for_each (total, all)
		if (!isnan(total.value))
			list_add(pool, measurement->totals, total);
}

static void note_uncore_limits(const struct stat_job *job)
{
	const struct totals *totals = &job->measurement->totals;
	enum mcdram_mode mcdram = job->session->hardware->mcdram;
	struct run *run = job->session->run;

	for_each (count, job->measurement->counts)
		if (count->approximate)
			run_add_note(run,
				     "%s only approximates the traffic of the memory channels.",
				     count->event);
	if (mcdram > MCDRAM_FLAT && (!isnan(total_of(totals, ROLE(EDC_READS))) ||
				     !isnan(total_of(totals, ROLE(EDC_WRITES)))))
		run_add_note(run,
			     "MCDRAM is in %s mode, so edc.reads takes in the lookups that miss "
			     "it, and edc.writes the fills from DDR.",
			     mcdram_mode_names[mcdram]);
	if (!isnan(total_of(totals, ROLE(IMC_READS))) && uncore_has_unseen_memory(&job->site))
		run_add_note(run, "This CPU's HBM is in neither imc.reads nor imc.writes.");
}

void stat_add_totals(const struct stat_job *job)
{
	const struct program *program = &job->program;
	const struct choice *last = &job->selection.choices[MAX(job->selection.count, 1) - 1];
	struct counted_program *counted = job->measurement->program;
	struct run *run = job->session->run;

	counted->exit_status = program->running || !counted->command.count ? -1 : program->status;
	counted->signal = program->signal ? program->signal : -1;
	counted->interrupted = program->interruption != 0;
	regions_add_measurements(&job->regions, run, job->measurement);
	for_each (measurement, run->measurements)
		add_totals(run->pool, measurement);
	for_each (count, job->selection.absent)
		list_add(run->pool, job->measurement->counts, count);
	if (counted->interrupted && counted->command.count)
		run_add_note(run, "A signal (%s) ended the counting: these are the counts so far.",
			     strsignal(program->interruption));
	/* The copies of the anchor come last. */
	if (counted->runs.count > 1 && last->event.role != ROLE(LLC_MISSES))
		run_add_note(run, "Without llc_misses among the events, nothing shows whether the "
				  "runs did the same work.");
	note_uncore_limits(job);
}
