/* What real machines do and the simulated ones do not: healthy counts, rewritten, then judged. */
#include <fnmatch.h>

#include "bench/judge/audit/outcomes.h"
#include "bench/judge/audit/uncore.h"
#include "bench/judge/judge.h"
#include "bench/measure/measure.h"
#include "bench/measure/preflight.h"
#include "bench/record/experiments.h"
#include "bench/record/record.h"
#include "tests/unit/unit.h"

static struct session session;
static struct record *record;
static struct experiments experiments;

static int close_session(void **state)
{
	(void)state;
	session_close(&session);
	record_free(record);
	return 0;
}

#define TEST(name) cmocka_unit_test_teardown(name, close_session)

static void survey(const char *machine, enum backend backend, const char *fault)
{
	const struct session_options wanted = { .simulate = machine,
						.faults = { fault },
						.fault_count = fault != NULL,
						.backend = backend,
						.cpu = -1 };
	struct error err;

	record = record_new("run", ORIGIN_SIMULATED);
	assert_ok(session_open(&session, &wanted, &record->run, &err));
	assert_ok(experiments_load(record->run.pool, "audit", &experiments, &err));
}

static void begin(const char *machine, enum backend backend)
{
	survey(machine, backend, NULL);
	assert_true(preflight(&session, PREFETCH_OFF));
}

static struct measurement *measure_with(const char *name, struct uncore_meter *uncore)
{
	const struct experiment *experiment = experiment_named(&experiments, name);
	static struct event_list list;

	events_choose(&list, &session, experiment);
	return measure_experiment(&session, experiment, &list,
				  &(struct measure_options){ uncore, NULL });
}

static struct measurement *measure(const char *name)
{
	return measure_with(name, NULL);
}

/* Gives each role that matches these shares of the lines, one a repeat. */
static void set_repeats(struct measurement *entry, const char *roles, double first, double rest)
{
	struct totals done = { 0 };
	struct pool *pool = record->run.pool;

	for_each (count, entry->counts) {
		if (!count->slot || fnmatch(roles, role_name(count->role), FNM_EXTMATCH) != 0)
			continue;

		/* The parts of a sum get it once between them; the anchor in every pass. */
		bool again = total_of(&done, count->role) > 0 && count->role->population;
		double scale = again ? 0 : entry->accesses;

		count->value = rest * scale;
		count->slot->samples.count = 0;
		for (int repeat = 0; repeat < 3; repeat++)
			list_add(pool, count->slot->samples, (repeat ? rest : first) * scale);
		totals_add(pool, &entry->totals, count->role,
			   rest * entry->accesses - total_of(&entry->totals, count->role));
		totals_add(pool, &done, count->role, 1);
	}
	assert_true(done.count > 0);
}

static void set(struct measurement *entry, const char *roles, double share)
{
	set_repeats(entry, roles, share, share);
}

static bool has_finding(enum result result, const char *cause)
{
	for_each (finding, record->findings.all)
		if (finding->result == result && text_is(finding->cause, cause))
			return true;
	return false;
}

static void expect(enum verdict verdict, enum result result, const char *cause)
{
	judge(&record->run, &record->findings);
	assert_int_equal(record->findings.verdict, verdict);
	if (!has_finding(result, cause))
		fail_msg("no %s finding has the cause '%s'", result_names[result], cause);
}

static void a_directory_may_answer_from_memory(void **state)
{
	(void)state;
	begin("skylake-sp", BACKEND_MSR);

	struct measurement *entry = measure("chase-remote-clean");

	set(entry, "*.remote_fwd", 0.3);
	set(entry, "*.local_dram", 0.7);
	expect(VERDICT_PASS, RESULT_KNOWN, CAUSE_OTHER_OUTCOME);
}

static void but_the_lines_must_turn_up_there(void **state)
{
	(void)state;
	begin("skylake-sp", BACKEND_MSR);
	set(measure("chase-remote-clean"), "*.remote_fwd", 0.3);
	expect(VERDICT_FAIL, RESULT_FAIL, CAUSE_MISCOUNT);
}

static void a_dirty_line_has_no_other_source(void **state)
{
	(void)state;
	begin("skylake-sp", BACKEND_MSR);

	struct measurement *entry = measure("chase-remote-dirty");

	set(entry, "*.remote_hitm", 0);
	set(entry, "*.remote_dram", 1);
	expect(VERDICT_FAIL, RESULT_FAIL, CAUSE_WRONG_SOURCE);
}

static void a_victim_cache_may_drop_lines(void **state)
{
	(void)state;
	begin("skylake-sp", BACKEND_MSR);

	struct measurement *entry = measure("chase-llc");

	set(entry, "*.llc_hit", 0.6);
	set(entry, "@(llc_misses|@(read|load|all).@(any_miss|local_dram))", 0.4);
	expect(VERDICT_PASS, RESULT_KNOWN, CAUSE_OTHER_OUTCOME);
}

static void an_excess_must_be_in_every_repeat(void **state)
{
	(void)state;
	begin("nehalem", BACKEND_MSR);
	set_repeats(measure("chase-local"), "read.local_dram", 1.01, 1.4);
	expect(VERDICT_PASS, RESULT_PASS, "");
}

static void an_excess_that_others_see_is_noise(void **state)
{
	(void)state;
	begin("nehalem", BACKEND_MSR);
	set(measure("chase-local"), "@(llc_misses|@(read|all).@(any_miss|local_dram))", 1.2);
	expect(VERDICT_UNTESTED, RESULT_SKIP, CAUSE_NOISE);
}

static void an_excess_that_no_other_sees_fails(void **state)
{
	(void)state;
	begin("nehalem", BACKEND_MSR);
	set(measure("chase-local"), "read.local_dram", 1.04);
	expect(VERDICT_FAIL, RESULT_FAIL, CAUSE_MISCOUNT);
}

static void an_erratum_excuses_by_name(void **state)
{
	(void)state;
	begin("haswell-ep", BACKEND_MSR);
	set(measure("chase-peer-dirty"), "load.llc_hit", 0.65);
	expect(VERDICT_PASS, RESULT_KNOWN, CAUSE_ERRATUM);
}

static void but_only_as_far_as_it_goes(void **state)
{
	(void)state;
	begin("haswell-ep", BACKEND_MSR);
	set(measure("chase-peer-dirty"), "load.llc_hit", 0.5);
	expect(VERDICT_FAIL, RESULT_FAIL, CAUSE_MISCOUNT);
}

/* Prefetches differ from window to window, so only counts of one window can be compared. */
static void llc_misses_follows_the_prefetches_of_its_window(void **state)
{
	(void)state;
	begin("sapphire-rapids", BACKEND_PERF);

	struct measurement *entry = measure("chase-local");

	set_repeats(entry, "@(llc_misses|all.any_miss)", 1.21, 1.83);
	set_repeats(entry, "prefetch.any_miss", 0.4, 0.6);
	expect(VERDICT_PASS, RESULT_PASS, "");
}

static void and_no_other_window_excuses_it(void **state)
{
	(void)state;
	begin("sapphire-rapids", BACKEND_PERF);

	struct measurement *entry = measure("chase-local");

	set_repeats(entry, "all.any_miss", 1.2, 1.8);
	set_repeats(entry, "llc_misses", 1.3, 1.9);
	expect(VERDICT_FAIL, RESULT_FAIL, CAUSE_MISCOUNT);
}

static void prefetches_excuse_only_as_many_lines_as_they_are(void **state)
{
	(void)state;
	begin("haswell-ep", BACKEND_PERF);
	set(measure("stream-load"), "prefetch.any_miss", 0.9);
	expect(VERDICT_FAIL, RESULT_FAIL, CAUSE_MISCOUNT);
}

static void demand_and_prefetch_may_trade_places(void **state)
{
	(void)state;
	begin("haswell-ep", BACKEND_PERF);

	struct measurement *entry = measure("stream-load");

	set_repeats(entry, "@(llc_misses|@(read|all).@(any_miss|local_dram))", 0.3, 0.1);
	set_repeats(entry, "prefetch.any_miss", 0.6, 0.79);
	measure("chase-local");
	expect(VERDICT_PASS, RESULT_KNOWN, CAUSE_PREFETCH);
}

static struct measurement *prefetch_a_fifth_of_a_held_set(void)
{
	begin("zen3", BACKEND_PERF);
	measure("chase-local");

	struct measurement *entry = measure("chase-remote-dirty");

	set(entry, "@(llc_misses|fill.remote_fwd+remote_hitm|fill.l1_miss)", 0.8);
	return entry;
}

static void amd_prefetch_fills_make_up_for_demand_fills(void **state)
{
	(void)state;
	set(prefetch_a_fifth_of_a_held_set(), "prefetch.remote_fwd+remote_hitm", 0.2);
	expect(VERDICT_PASS, RESULT_KNOWN, CAUSE_PREFETCH);
}

static void but_not_those_of_other_lines(void **state)
{
	(void)state;
	set(prefetch_a_fifth_of_a_held_set(), "prefetch.remote_dram", 0.2);
	expect(VERDICT_FAIL, RESULT_FAIL, CAUSE_MISCOUNT);
}

static void an_erratum_excuses_no_lines_that_others_lack_too(void **state)
{
	(void)state;
	begin("skylake-sp", BACKEND_MSR);
	set(measure("chase-local"), "@(llc_misses|@(read|load|all).@(any_miss|local_dram))", 0.9);
	expect(VERDICT_FAIL, RESULT_FAIL, CAUSE_MISCOUNT);
	assert_false(has_finding(RESULT_KNOWN, CAUSE_ERRATUM));
}

/* The simulator's passes are otherwise 64 times shorter under the uncore's counters. */
static void the_controllers_agree_at_the_length_of_real_passes(void **state)
{
	struct error err;

	(void)state;
	begin("haswell-ep", BACKEND_MSR);

	struct uncore_meter *meter =
		uncore_meter_open(&session, UNCORE_CHANNELS, uncore_in_doubt, &err);

	assert_non_null(meter);
	session.machine.simulated = false;

	const struct measurement *entry = measure_with("stream-update", meter);

	session.machine.simulated = true;
	uncore_meter_close(meter);
	assert_int_equal(entry->uncore->lines, BIT(22));
	assert_in_range(total_of(&entry->totals, ROLE(IMC_READS)), 0.98 * MIN_LINES,
			1.02 * MIN_LINES);
	expect(VERDICT_PASS, RESULT_PASS, "");
}

static void a_prefetcher_beyond_the_register_fails_no_stream(void **state)
{
	(void)state;
	begin("skylake-sp", BACKEND_MSR);
	measure("chase-local");

	struct measurement *entry = measure("stream-load");

	set(entry, "@(read|load).@(any_miss|local_dram)", 0.02);
	set(entry, "@(prefetch.any_miss|load.l2_hit)", 0.98);
	expect(VERDICT_PASS, RESULT_KNOWN, CAUSE_PREFETCH);
}

static void count_remote_memory_as_local(double slowdown)
{
	begin("haswell-ep", BACKEND_MSR);

	double local_ns = measure("chase-local")->conditions->ns_per_access;
	struct measurement *remote = measure("chase-remote");

	set(remote, "*.remote_dram", 0);
	set(remote, "*.local_dram", 1);
	remote->conditions->ns_per_access = slowdown * local_ns;
}

static void remote_memory_as_fast_as_local_is_misplaced(void **state)
{
	(void)state;
	count_remote_memory_as_local(1.02);
	expect(VERDICT_UNTESTED, RESULT_SKIP, CAUSE_PLACEMENT);
}

static void slower_remote_memory_is_miscounted(void **state)
{
	(void)state;
	count_remote_memory_as_local(1.5);
	expect(VERDICT_FAIL, RESULT_FAIL, CAUSE_WRONG_SOURCE);
}

static void a_wrong_formula_fails_though_its_events_hold(void **state)
{
	(void)state;
	begin("skylake-sp", BACKEND_MSR);
	measure("chase-l2");
	((struct profile *)session.profile)->metrics[0] = (struct metric){
		.name = "l1_miss_ratio", .misses = { "load.any_miss" }, .accesses = { "load.any" }
	};
	expect(VERDICT_FAIL, RESULT_FAIL, CAUSE_MISCOUNT);
}

static void a_wrong_map_spoils_local_memory_too(void **state)
{
	(void)state;
	count_remote_memory_as_local(1.02);
	set(record->run.measurements.at[0], "*.@(local|remote)_dram", 0.5);
	expect(VERDICT_UNTESTED, RESULT_SKIP, CAUSE_PLACEMENT);
}

static void open_interleaved(const char *machine)
{
	begin(machine, BACKEND_MSR);
	for (size_t i = 0; i < session.machine.topology.node_count; i++)
		session.machine.topology.nodes[i].package = record->run.topology.nodes[i].package =
			-1;
}

static void one_node_may_span_the_sockets(void **state)
{
	(void)state;
	open_interleaved("westmere-ep");
	set(measure("chase-local"), "*.@(local_dram+remote_fwd|remote_dram)", 0.5);
	/* This CPU's retired loads call a dirty line of a remote home remote DRAM. */
	set(measure("chase-remote-dirty"), "load.remote_@(hitm|dram)", 0.5);
	expect(VERDICT_PASS, RESULT_KNOWN, CAUSE_OTHER_OUTCOME);
}

static void but_its_halves_must_add_up(void **state)
{
	(void)state;
	open_interleaved("haswell-ep");
	set(measure("chase-local"), "read.local_dram", 0.5);
	expect(VERDICT_FAIL, RESULT_FAIL, CAUSE_MISCOUNT);
}

/* The outcomes that an experiment accepts on a made-up topology, or 0 if it cannot run there. */
static uint32_t outcomes_on(const char *synthetic, const char *name)
{
	const struct experiment *experiment = experiment_named(&experiments, name);
	struct conditions conditions = { .kernel = KERNEL_CHASE };
	const struct measurement measurement = { .experiment = experiment,
						 .conditions = &conditions };
	struct error err;

	topology_free(&session.machine.topology);
	assert_ok(topology_load(&session.machine.topology, synthetic, &err));
	record->run.topology = session.machine.topology;
	session.reader = session.machine.topology.cpus;
	if (stage_experiment(&conditions.stage, &session, experiment))
		return 0;
	return conditions.stage.source | outcomes_of(&record->run, &measurement).alternatives;
}

#define ZEN_CORES "l2:2(size=512KiB) l1:1(size=32KiB) core:1 pu:1"

static void each_l3_may_be_a_node(void **state)
{
	const char *by_l3 = "pack:1 l3:16(size=16MiB) [numa(memory=1GiB)] " ZEN_CORES;
	const char *by_half = "pack:1 group:2 [numa(memory=1GiB)] l3:2(size=16MiB) " ZEN_CORES;
	const char *clustered = "pack:1 l3:1(size=4MiB) group:4 [numa(memory=1GiB)] " ZEN_CORES;

	(void)state;
	survey("zen5", BACKEND_MSR, NULL);
	assert_int_equal(outcomes_on(by_l3, "chase-other-node"),
			 SOURCE_LOCAL_DRAM | SOURCE_REMOTE_DRAM);
	assert_int_equal(outcomes_on(by_half, "chase-other-node"), SOURCE_REMOTE_DRAM);
	assert_int_not_equal(outcomes_on(by_l3, "chase-llc"), 0);
	assert_int_equal(outcomes_on(clustered, "chase-llc"), 0);
}

static void a_forward_is_not_also_dram(void **state)
{
	(void)state;
	begin("skylake-sp", BACKEND_MSR);

	struct measurement *entry = measure("chase-remote-clean");

	set(entry, "read.@(remote_fwd|local_dram)", 1);
	expect(VERDICT_FAIL, RESULT_FAIL, CAUSE_WRONG_SOURCE);
}

static void a_hit_in_a_victim_cache_is_not_also_a_miss(void **state)
{
	(void)state;
	begin("skylake-sp", BACKEND_MSR);
	set(measure("chase-llc"), "llc_misses", 1);
	expect(VERDICT_FAIL, RESULT_FAIL, CAUSE_WRONG_SOURCE);
}

static void and_a_retired_load_must_count_it(void **state)
{
	(void)state;
	begin("sapphire-rapids", BACKEND_MSR);
	set(measure("chase-llc"), "load.llc_hit", 0);
	expect(VERDICT_FAIL, RESULT_FAIL, CAUSE_DEAD_EVENT);
}

static void prefetchers_excuse_no_miss_in_a_warm_set(void **state)
{
	(void)state;
	begin("skylake-sp", BACKEND_PERF);
	set(measure("chase-l2"), "llc_misses", 1);
	expect(VERDICT_FAIL, RESULT_FAIL, CAUSE_WRONG_SOURCE);
}

static bool begin_in_guest(const char *machine, enum backend backend, const char *fault)
{
	survey(machine, backend, fault);
	session.pmu.id.hypervisor = session.hardware->hypervisor = true;
	return preflight(&session, PREFETCH_OFF);
}

static void a_host_may_have_no_counter_to_lend(void **state)
{
	(void)state;
	assert_true(begin_in_guest("zen3", BACKEND_MSR, "dead-counter:5"));
	assert_int_equal(session.pmu.counters, 0x1f);
	measure("chase-local");
	expect(VERDICT_PASS, RESULT_PASS, "");
}

static void a_host_may_filter_the_anchor(void **state)
{
	(void)state;
	assert_false(begin_in_guest("zen3", BACKEND_MSR, "scale:0x43,0x5c,0"));
	expect(VERDICT_UNTESTED, RESULT_SKIP, CAUSE_UNAVAILABLE);
}

static void a_guest_may_be_told_of_larger_caches(void **state)
{
	const char *qemu = "pack:1 l3:1(size=16MiB) l2:2(size=512KiB) l1:1(size=64KiB) core:1 pu:1";
	struct stage stage;

	(void)state;
	assert_true(begin_in_guest("haswell-ep", BACKEND_PERF, NULL));

	struct measurement *entry = measure("chase-l2");

	set(entry, "load.l2_hit", 0.3);
	set(entry, "@(*.llc_hit|load.l2_miss|llc_references)", 0.7);
	expect(VERDICT_PASS, RESULT_KNOWN, CAUSE_OTHER_OUTCOME);
	assert_true(outcomes_on(qemu, "chase-llc") & SOURCE_L2_HIT);
	assert_null(stage_experiment(&stage, &session, experiment_named(&experiments, "chase-l1")));
	assert_int_equal(stage.bytes, 16 * KIB);
}

static void bounds_that_allow_anything_are_no_pass(void **state)
{
	(void)state;
	assert_true(begin_in_guest("zen3", BACKEND_PERF, NULL));
	measure("chase-remote-clean");
	expect(VERDICT_UNTESTED, RESULT_SKIP, CAUSE_INCONCLUSIVE);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(a_directory_may_answer_from_memory),
		TEST(but_the_lines_must_turn_up_there),
		TEST(a_dirty_line_has_no_other_source),
		TEST(a_victim_cache_may_drop_lines),
		TEST(an_excess_must_be_in_every_repeat),
		TEST(an_excess_that_others_see_is_noise),
		TEST(an_excess_that_no_other_sees_fails),
		TEST(an_erratum_excuses_by_name),
		TEST(but_only_as_far_as_it_goes),
		TEST(llc_misses_follows_the_prefetches_of_its_window),
		TEST(and_no_other_window_excuses_it),
		TEST(prefetches_excuse_only_as_many_lines_as_they_are),
		TEST(demand_and_prefetch_may_trade_places),
		TEST(amd_prefetch_fills_make_up_for_demand_fills),
		TEST(but_not_those_of_other_lines),
		TEST(an_erratum_excuses_no_lines_that_others_lack_too),
		TEST(the_controllers_agree_at_the_length_of_real_passes),
		TEST(a_prefetcher_beyond_the_register_fails_no_stream),
		TEST(remote_memory_as_fast_as_local_is_misplaced),
		TEST(slower_remote_memory_is_miscounted),
		TEST(a_wrong_formula_fails_though_its_events_hold),
		TEST(a_wrong_map_spoils_local_memory_too),
		TEST(one_node_may_span_the_sockets),
		TEST(but_its_halves_must_add_up),
		TEST(each_l3_may_be_a_node),
		TEST(a_forward_is_not_also_dram),
		TEST(a_hit_in_a_victim_cache_is_not_also_a_miss),
		TEST(and_a_retired_load_must_count_it),
		TEST(prefetchers_excuse_no_miss_in_a_warm_set),
		TEST(a_host_may_have_no_counter_to_lend),
		TEST(a_host_may_filter_the_anchor),
		TEST(a_guest_may_be_told_of_larger_caches),
		TEST(bounds_that_allow_anything_are_no_pass),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
