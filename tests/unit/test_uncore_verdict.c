/* The verdict on channels, for machines that the simulator does not model. */
#include <math.h>

#include "bench/judge/audit/uncore.h"
#include "bench/record/record.h"
#include "msr/base/rng.h"
#include "tests/unit/unit.h"

#define LINES	 1e6
#define CHANNELS 4
#define ABSENT	 (-1)

/* Reads for each line of a local chase: by pass and channel, on the home socket. */
struct scene {
	double passes[2][CHANNELS], idle[2][CHANNELS];
	double far; /* on the other socket */
	int slots;  /* channels that a socket can have */
	bool unseen_memory, memory_side_cache;
};

static void add_unit(struct record *record, int socket, const double *pass, const double *idle)
{
	struct pool *pool = record->run.pool;
	struct count *count =
		measurement_add_count(pool, record->run.measurements.at[0], "CAS", ROLE(IMC_READS));

	count->unit = "unit";
	count->socket = socket;
	if (pass[0] == ABSENT)
		return;
	count->passes = pool_alloc(pool, 1, sizeof(*count->passes));
	for (int i = 0; i < 2; i++) {
		list_add(pool, count->passes->busy, pass[i] * LINES);
		list_add(pool, count->passes->idle, idle[i] * LINES);
	}
}

static struct record *stage(const struct scene *scene)
{
	static struct conditions chase = { .stage = { .stride = 128, .source = SOURCE_LOCAL_DRAM },
					   .prefetch = PREFETCH_OFF };
	const struct uncore_conditions uncore = {
		.lines = LINES,
		.reads_role = ROLE(IMC_READS),
		.unit_slots = scene->slots,
		.unseen_memory = scene->unseen_memory,
		.memory_side_cache = scene->memory_side_cache,
	};
	struct record *record = record_new("run", ORIGIN_SIMULATED);
	struct pool *pool = record->run.pool;
	struct measurement *measurement =
		list_add(pool, record->run.measurements, measurement_new(pool, "chase-local"));

	measurement->conditions = &chase;
	measurement->uncore = POOL_COPY(pool, uncore);
	for (size_t i = 0; i < CHANNELS; i++)
		add_unit(record, 0, (double[]){ scene->passes[0][i], scene->passes[1][i] },
			 (double[]){ scene->idle[0][i], scene->idle[1][i] });
	add_unit(record, 1, (double[]){ scene->far, scene->far }, (double[]){ 0, 0 });
	return record;
}

static enum verdict judge(struct record *record)
{
	judge_uncore(&record->run, &record->findings, record->run.measurements.at[0]);
	return findings_conclude(&record->findings);
}

static bool has_finding(const struct record *record, const char *result, const char *cause,
			const char *words)
{
	for_each (finding, record->findings.all)
		if (text_is(result_names[finding->result], result) &&
		    text_is(finding->cause, cause) && strstr(finding->text, words))
			return true;
	return false;
}

#define STEADY(...) .passes = { { __VA_ARGS__ }, { __VA_ARGS__ } }

static void each_scene_gets_its_finding(void **state)
{
	static const struct {
		struct scene scene;
		const char *result, *cause, *words;
	} rows[] = {
		{ { STEADY(0.5, 0.5, 0, ABSENT) }, "pass", "", "2 live unit(s); 1 idle, 1 absent" },
		{ { STEADY(0.4, 0.2, 0.2, 0.2) }, "known", "unit-outlier", "no fault" },
		{ { STEADY(0.55, 0.25, 0.25, 0.25) }, "fail", "unit-outlier", "2.20 times" },
		{ { STEADY(0.1, 0.25, 0.25, 0.25) }, "fail", "unit-outlier", "0.40 times" },
		{ { STEADY(0.215, 0.25, 0.25, 0.25) }, "fail", "unit-outlier", "0.86 times" },
		{ { STEADY(0.29, 0.25, 0.25, 0.25) }, "fail", "unit-outlier", "1.16 times" },
		{ { STEADY(0.266, 0.256, 0.256, 0.256) }, "known", "noise", "other traffic" },
		{ { STEADY(0, 0.25, 0.25, 0.25) }, "fail", "unit-outlier", "broken, not idle" },
		{ { STEADY(ABSENT, 0.25, 0.25, 0.25) }, "known", "unit-missing", "1 unit(s)" },
		{ { STEADY(0.125, 0.125, 0.125, 0.125), .slots = 8 },
		  "known",
		  "unit-missing",
		  "4 unit(s)" },
		{ { STEADY(0.125, 0.125, 0.125, 0.125), .slots = 4 },
		  "fail",
		  "miscount",
		  "0.50 a line" },
		{ { STEADY(0, 0, 0, 0) }, "skip", "unit-missing", "frozen" },
		{ { STEADY(0.001, 0.001, 0.001, 0.001) },
		  "fail",
		  "dead-counter",
		  "next to nothing" },
		{ { STEADY(0.001, 0, 0, 0), .unseen_memory = true },
		  "known",
		  "unit-missing",
		  "HBM" },
		{ { STEADY(0.5, 0.5, 0.5, 0.5) }, "known", "noise", "other traffic" },
		{ { STEADY(0.5, 0.5, 0.5, 0.5), .memory_side_cache = true },
		  "pass",
		  "",
		  "at least 1" },
		{ { STEADY(0.75, 0.75, 0.75, 0.75),
		    .idle = { { 0.5, 0.5, 0.5, 0.5 }, { 0.5, 0.5, 0.5, 0.5 } } },
		  "pass",
		  "",
		  "1.00 a line" },
		/* A burst on one channel in one pass, and one in the idle windows alone. */
		{ { .passes = { { 0.55, 0.25, 0.25, 0.25 }, { 0.25, 0.25, 0.25, 0.25 } } },
		  "known",
		  "noise",
		  "" },
		{ { STEADY(0.25, 0.25, 0.25, 0.25), .idle = { { 0.15 }, { 0.15 } } },
		  "known",
		  "noise",
		  "" },
		{ { STEADY(0.125, 0.125, 0.125, 0.125), .far = 0.5 },
		  "known",
		  "placement",
		  "another socket" },
	};

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		struct record *record = stage(&rows[i].scene);
		enum verdict verdict = judge(record);

		if (!has_finding(record, rows[i].result, rows[i].cause, rows[i].words))
			fail_msg("scene %zu: %s", i, record->findings.all.at[0]->text);
		assert_int_equal(verdict == VERDICT_FAIL, strcmp(rows[i].result, "fail") == 0);
		record_free(record);
	}
}

/* The core calls every read of a local chase remote, and is blamed for it. */
static struct record *stage_dispute(const struct scene *scene)
{
	struct record *record = stage(scene);
	struct totals *totals = &record->run.measurements.at[0]->totals;

	totals_add(record->run.pool, totals, ROLE_FROM(READ, LOCAL_DRAM), 0);
	totals_add(record->run.pool, totals, ROLE_FROM(READ, REMOTE_DRAM), LINES);
	findings_add(&record->findings, "chase-local", RESULT_FAIL, CAUSE_WRONG_SOURCE, "remote");
	return record;
}

static void the_controllers_tell_a_wrong_counter_from_misplaced_memory(void **state)
{
	struct record *at_home = stage_dispute(&(struct scene){ STEADY(0.25, 0.25, 0.25, 0.25) });
	struct record *elsewhere = stage_dispute(&(struct scene){ .far = 1 });

	(void)state;
	assert_int_equal(judge(at_home), VERDICT_FAIL);
	assert_true(has_finding(at_home, "pass", "", "was not elsewhere"));
	assert_int_equal(judge(elsewhere), VERDICT_UNTESTED);
	assert_true(has_finding(elsewhere, "skip", "placement", "node interleaving"));
	record_free(at_home);
	record_free(elsewhere);
}

/* Any spread of memory over the channels, under interleaved traffic of any strength. */
static void a_healthy_machine_never_fails(void **state)
{
	uint64_t rng = 1;

	(void)state;
	for (int round = 0; round < 2000; round++) {
		double modules[CHANNELS], all = 0, strength = pow(10, 3 * rng_unit(&rng) - 2);
		struct scene scene = { .far = strength * rng_unit(&rng) };

		for (size_t i = 0; i < CHANNELS; i++)
			all += modules[i] = rng_next(&rng) % 3 + (i == 0);
		for (size_t pass = 0; pass < 2; pass++) {
			double busy = strength * rng_unit(&rng), idle = strength * rng_unit(&rng);

			for (size_t i = 0; i < CHANNELS; i++) {
				scene.passes[pass][i] = (1 + busy) * modules[i] / all;
				scene.idle[pass][i] = idle * modules[i] / all;
			}
		}

		struct record *record = stage(&scene);

		if (judge(record) != VERDICT_PASS)
			fail_msg("round %d: %s", round, record->findings.all.at[0]->text);
		record_free(record);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_scene_gets_its_finding),
		cmocka_unit_test(the_controllers_tell_a_wrong_counter_from_misplaced_memory),
		cmocka_unit_test(a_healthy_machine_never_fails),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
