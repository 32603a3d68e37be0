#include "bench/judge/compare/digest.h"

#include <math.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "bench/judge/audit/traffic.h"
#include "bench/model/sweep.h"
#include "msr/base/groups.h"

struct builder {
	struct digests *digests;
	struct digest *digest; /* its rows are in the scratch pool until they are merged */
	const struct run *run;
	struct pool *scratch;
	struct groups *swept; /* the names of a sweep's bits and events */
	struct groups
		*aliases; /* by an imported measurement's name, one that is free of its file's */
};

static int by_text(const void *left, const void *right)
{
	return strcmp(left, right);
}

static void free_texts(void *digests)
{
	tdestroy(((struct digests *)digests)->texts, free);
}

struct digests *digests_new(struct pool *pool)
{
	struct digests *digests = POOL_COPY(pool, (struct digests){ .pool = pool });

	pool_defer(pool, free_texts, digests);
	return digests;
}

static const char *intern(struct builder *builder, const char *text)
{
	if (!text || !*text)
		return row_no_text;

	const char **kept = tfind(text, &builder->digests->texts, by_text);

	if (!kept)
		kept = must_have(
			tsearch(must_have(strdup(text)), &builder->digests->texts, by_text));
	return *kept;
}

static void add_row(struct builder *builder, struct row row)
{
	const struct group *alias = groups_find(builder->aliases, or_empty(row.experiment));

	row.experiment = intern(builder, alias ? alias->members.at[0] : row.experiment);
	row.role = intern(builder, row.role);
	row.cause = intern(builder, row.cause);
	row.meaning = intern(builder, row.meaning);
	list_add(builder->scratch, builder->digest->rows, row);
}

static enum compared_result result_of(const struct finding *finding)
{
	static const enum compared_result results[] = {
		[RESULT_PASS] = COMPARED_PASS,
		[RESULT_FAIL] = COMPARED_FAIL,
		[RESULT_KNOWN] = COMPARED_KNOWN,
		[RESULT_SKIP] = COMPARED_SKIP,
	};

	/* --allow changes what a failure costs, not what happened. */
	return finding->result == RESULT_KNOWN && finding->allowed ? COMPARED_FAIL
								   : results[finding->result];
}

static bool is_loss(const struct finding *finding)
{
	return finding->result == RESULT_SKIP && !text_is(finding->cause, CAUSE_LOST_ROLE) &&
	       (finding_blocks_verdict(finding) || text_is(finding->cause, CAUSE_STAGING));
}

static void add_finding(struct builder *builder, const struct finding *finding)
{
	struct digest *digest = builder->digest;
	struct row row = {
		.experiment = or_empty(finding->experiment),
		.cause = finding->cause,
		.result = result_of(finding),
		.share = NAN,
		.count = NAN,
		.lost = is_loss(finding),
	};

	/* A gate's findings are not the run's own, and a result without counts is no evidence. */
	if (finding->gate || (!builder->run->measurements.count && finding->result != RESULT_SKIP))
		return;
	digest->lost_any |= row.lost;
	digest->cut_short |= row.lost && !*row.experiment;
	digest->noisy |= row.lost && text_is(row.cause, CAUSE_NOISE);
	/* A swept bit has one row, which says all that its findings do. */
	if (finding->role && groups_find(builder->swept, finding->role))
		return;
	if (*row.experiment)
		add_row(builder, row);
	for_each (role, finding->roles) {
		row.role = role;
		add_row(builder, row);
	}
	/* The uncore's check can be lost while the core's counts still pass. */
	row.role = finding->witness;
	row.uncore = true;
	if (row.role)
		add_row(builder, row);
	row.uncore = false;
	/* Findings about the whole machine are told apart by their causes. */
	row.role = finding->role || *row.experiment ? finding->role : row.cause;
	if (row.role || !*row.experiment)
		add_row(builder, row);
}

/* Other traffic adds to the uncore's counts, and a prefetcher fetches as much as it sees fit. */
static bool role_varies(const struct role *role, bool prefetching)
{
	return role_is(role, QUANTITY_IMC_READS) || role_is(role, QUANTITY_IMC_WRITES) ||
	       role_is(role, QUANTITY_PREFETCH) ||
	       (prefetching && (role_has(role, ANY_REQUEST) || role_is(role, QUANTITY_PAGE_WALKS)));
}

static float bounded(double value)
{
	return (float)fmax(-1e30, fmin(value, 1e30));
}

static void add_totals(struct builder *builder, const struct analysis *analysis)
{
	const struct measurement *measurement = analysis->measurement;
	const char *prefetch = builder->run->machine.prefetch;
	double accesses = measurement->accesses;
	bool known = accesses >= 1, of_program = builder->digest->of_program;
	/* Some prefetchers stay on when the register says off. */
	bool prefetching =
		!of_program && ((prefetch && !text_is(prefetch, "off")) ||
				total_of(&measurement->totals, ROLE_FROM(PREFETCH, ANY_MISS)) > 0);
	bool chases = measurement->conditions && measurement->conditions->kernel == KERNEL_CHASE;
	/* Where several sources are legitimate, a healthy machine may mix them anew in each run. */
	bool one_answer = !analysis->outcomes.alternatives && !analysis->outcomes.spill &&
			  (!prefetching || chases);
	/* The event that it counts beside LLC_MISSES is the tool's choice, not the machine's. */
	bool every_slot = measurement->conditions && measurement->conditions->every_slot;

	for_each (total, measurement->totals) {
		double spread = fmax(0, fabs(total_of(&measurement->spread, total.role)));
		bool varies = !one_answer || role_varies(total.role, prefetching);

		if ((known || of_program) &&
		    (!every_slot || role_is(total.role, QUANTITY_LLC_MISSES)))
			add_row(builder,
				(struct row){
					.experiment = measurement->name,
					.role = total.role->name,
					.share = known ? bounded(total.value / accesses) : NAN,
					.spread = known ? bounded(spread / accesses) : 0,
					.count = known ? NAN : bounded(total.value),
					.exact = known && !varies,
					.varies = varies,
				});
	}
}

/* A program's events that have no role, and so no total: cycles, say. */
static void add_other_events(struct builder *builder, const struct analysis *analysis)
{
	for_each (event, analysis->events)
		if (!event->sum.role && *event->sum.event && event->sum.status == COUNTED)
			add_row(builder, (struct row){ .experiment = analysis->measurement->name,
						       .role = event->sum.event,
						       .share = NAN,
						       .count = bounded(event->sum.value),
						       .varies = true });
}

static size_t find_input(const struct digest *digest, const char *file)
{
	for_each (input, digest->inputs)
		if (input == file)
			return input_index;
	return digest->inputs.count;
}

static const char *file_of(struct builder *builder, const struct measurement *measurement)
{
	const struct import *import = measurement->import;

	return intern(builder, import && import->file ? import->file : measurement->name);
}

/* "c.txt: run 2" becomes "input 1: run 2": what a file is called says nothing about its counts. */
static void number_inputs(struct builder *builder, const struct digest *first)
{
	struct digest *digest = builder->digest;

	digest->inputs.count = builder->run->measurements.count + first->inputs.count;
	digest->inputs.at =
		pool_alloc(builder->digests->pool, digest->inputs.count, sizeof(char *));
	for_each (measurement, builder->run->measurements) {
		const char *file = file_of(builder, measurement);

		if (find_input(first, file) < first->inputs.count)
			digest->inputs.at[find_input(first, file)] = file;
	}
	for_each (measurement, builder->run->measurements) {
		const char *file = file_of(builder, measurement), *name = measurement->name;
		size_t length = strncmp(name, file, strlen(file)) == 0 ? strlen(file) : 0;

		if (find_input(digest, file) == digest->inputs.count)
			digest->inputs.at[find_input(digest, NULL)] = file;
		groups_add(builder->aliases, name,
			   pool_format(builder->scratch, "input %zu%s",
				       find_input(digest, file) + 1, name + length));
	}
}

/* A bit, or an event, that a sweep classified. */
static void add_observation(struct builder *builder, const struct observation *observation)
{
	const struct subject *subject = observation->subject;
	struct row row = {
		.experiment = subject->bit < 0
				      ? subject->name
				      : pool_format(builder->scratch, "bit %d", subject->bit),
		.meaning = observed_text(builder->scratch, observation->observed, "+"),
		.result = observation->observed ? COMPARED_KNOWN : COMPARED_SKIP,
		.share = NAN,
		.count = NAN,
	};

	if (observation->agrees != ANSWER_UNKNOWN)
		row.result = observation->agrees == ANSWER_YES ? COMPARED_PASS : COMPARED_FAIL;
	groups_add(builder->swept, row.experiment, NULL);
	add_row(builder, row);
}

/*
 * An empty channel, or one of another NUMA node, sees only the background. Returns 0 unless the
 * channels saw about the stream's own lines and no more.
 */
static unsigned busy_channels(const struct measurement *measurement)
{
	const struct uncore_conditions *uncore = measurement->uncore;
	const struct conditions *conditions = measurement->conditions;

	if (!uncore || !conditions || conditions->kernel != KERNEL_LOAD ||
	    conditions->stage.neighbour_count || uncore->home_socket != uncore->reader_socket)
		return 0;

	struct traffic reads = traffic_of(measurement, uncore->reads_role, uncore->home_socket);
	bool even = !reads.balance.has_outlier || reads.odd > reads.typical / 3;

	return even && !reads.approximate && fabs(reads.net - 1) < 0.1 && reads.idle < 0.1
		       ? (unsigned)reads.balance.live
		       : 0;
}

static void add_timings(struct builder *builder)
{
	struct timings timings = timings_of(builder->scratch, builder->run);
	struct timed *kept = pool_alloc(builder->digests->pool, timings.count, sizeof(*kept));

	for_each (timed, timings) {
		timed.name = intern(builder, timed.name);
		timed.conditions = intern(builder, timed.conditions);
		timed.check = intern(builder, timed.check);
		kept[timed_index] = timed;
	}
	builder->digest->timings = (struct timings){ kept, timings.count };
}

static void add_facts(struct builder *builder, const struct facts *facts)
{
	struct digest *digest = builder->digest;
	struct pool *pool = builder->digests->pool;
	enum answer llc_prefetcher = llc_prefetcher_of(builder->run);

	for_each (fact, *facts)
		if (!text_is(fact.key, "host"))
			list_add(pool, digest->facts,
				 (struct fact){ fact.key, intern(builder, fact.text) });
	for_each (measurement, builder->run->measurements) {
		unsigned busy = busy_channels(measurement);

		if (busy && !digest_fact(digest, FACT_BUSY_CHANNELS))
			list_add(
				pool, digest->facts,
				(struct fact){ FACT_BUSY_CHANNELS, pool_format(pool, "%u", busy) });
	}
	if (llc_prefetcher)
		list_add(pool, digest->facts,
			 (struct fact){ FACT_LLC_PREFETCHER,
					llc_prefetcher == ANSWER_YES ? "true" : "false" });
	list_add(pool, digest->facts, (struct fact){ "pmuaudit", or_empty(digest->version) });
}

/* Records that have no topology are too old for the flag, and say it only in a note. */
static bool uncore_was_taken(const struct run *run)
{
	for_each (note, run->notes)
		if (!run->topology.cpu_count && strstr(note, "took its counters"))
			return true;
	return run->uncore_taken;
}

struct digest *digests_add(struct digests *digests, const struct digest_source *source)
{
	const struct run *run = source->run;
	struct pool *pool = digests->pool;
	bool imported = run->origin == ORIGIN_IMPORTED && text_is(run->command, "explain");
	struct digest *digest = pool_alloc(pool, 1, sizeof(*digest));
	struct observations observations = sweep_observations(source->findings);
	struct pool *scratch = pool_new();
	struct builder builder = {
		digests, digest, run, scratch, groups_new(scratch), groups_new(scratch)
	};

	*digest = (struct digest){
		.name = intern(&builder, source->name),
		.command = intern(&builder, run->command),
		.version = pool_text(pool, run->tool.version),
		.origin = run->origin,
		.verdict = source->findings->verdict,
		.machine = source->machine,
		.host = pool_text(pool, run->machine.host),
		.of_program = imported || text_is(run->command, "stat"),
		.only_timed = run->timing && !run->measurements.count,
		.of_names = text_is(run->command, "trust"),
		.uncore_taken = uncore_was_taken(run),
	};
	digest->machine.host = NULL;
	add_facts(&builder, &source->facts);
	add_timings(&builder);
	if (digest->only_timed && digest->timings.count)
		digest->verdict = VERDICT_PASS;
	if (imported)
		number_inputs(&builder,
			      digests->all.count ? digests->all.at[0] : &(struct digest){ 0 });
	for_each (analysis, source->findings->analyses) {
		if (!digest->of_names)
			add_totals(&builder, analysis);
		if (digest->of_program)
			add_other_events(&builder, analysis);
	}
	for_each (observation, observations)
		if (observation->shares.count && run->measurements.count)
			add_observation(&builder, observation);
	for_each (finding, source->findings->all)
		add_finding(&builder, finding);
	digest->rows = rows_merge(pool, digest->rows);
	pool_free(scratch);
	return list_add(pool, digests->all, digest);
}

const char *digest_fact(const struct digest *digest, const char *key)
{
	for_each (fact, digest->facts)
		if (key && text_is(fact.key, key))
			return fact.text;
	return NULL;
}

bool digest_checked_anything(const struct digest *digest)
{
	for_each (row, digest->rows)
		if (row.result > COMPARED_SKIP || row.count > 0)
			return true;
	return digest->only_timed && digest->timings.count;
}
