/*
 * What real machines may show and no simulated one does. Each test takes the record of a simulated
 * run, rewrites some of its counts, and has it judged again.
 */
#include <jansson.h>
#include <stdlib.h>

#include "bench/commands/reproduce/view.h"
#include "bench/record/cases.h"
#include "msr/base/rng.h"
#include "pmu/registers.h"
#include "tests/unit/support_cases.h"

static struct error err;

static void move_bit_12_to_14(const char *name)
{
	set_count(name, "DEMAND_DATA_RD.BIT_12", 0);
	set_count(name, "DEMAND_DATA_RD.BIT_14", 1);
}

static void use_nehalems_profile(void)
{
	struct run *run = &case_record->run;
	struct profile *nehalem;

	assert_ok(profile_load(&nehalem, "nehalem", &err));
	run->profile = run_keep_profile(run, nehalem);
}

static void two_nehalems_show_nothing(void **state)
{
	(void)state;
	start_from("remote-cache-fwd");
	move_bit_12_to_14("as-reported");
	move_bit_12_to_14("flushed");
	use_nehalems_profile();
	assert_concludes("pass absent");
}

static void forwards_that_a_flush_removes_were_real(void **state)
{
	(void)state;
	start_from("remote-cache-fwd");
	set_count("as-reported", "DEMAND_DATA_RD.BIT_12", 0.2);
	set_count("as-reported", "DEMAND_DATA_RD.BIT_14", 0.8);
	move_bit_12_to_14("flushed");
	use_nehalems_profile();
	assert_concludes("pass appeared stale-copies");
}

static void hits_in_a_large_l3_are_no_fault(void **state)
{
	(void)state;
	start_from("remote-cache-fwd");
	set_count("as-reported", "llc_misses", 0.45);
	set_count("as-reported", "DEMAND_DATA_RD.BIT_12", 0.45);
	set_count("remote-memory", "llc_misses", 0.45);
	set_count("remote-memory", "DEMAND_DATA_RD.BIT_13", 0.45);
	assert_concludes("pass appeared local-dram merged-sources");
}

static void reads_beside_the_snoop_leave_forwards_unproven(void **state)
{
	(void)state;
	start_from("remote-cache-fwd");
	set_units("shared-clean", "imc.reads", UNITS(0.33, 0.33, 0.33));
	assert_concludes("pass appeared local-dram merged-sources?");
}

static void a_bit_for_all_dram_is_wrong(void **state)
{
	(void)state;
	start_from("remote-cache-fwd");
	set_count("remote-memory", "DEMAND_DATA_RD.BIT_12", 1);
	assert_concludes("fail appeared merged-sources any-miss");
	start_from("remote-cache-fwd");
	set_count("flushed", "DEMAND_DATA_RD.BIT_13", 1);
	assert_concludes("fail appeared local-dram merged-sources");
}

/* Makes a variant of the increment count what the controlled one does. */
static void neutralise(const char *name)
{
	struct totals *totals = &case_measurement(name)->totals;

	totals->count = 0;
	for_each (total, case_measurement("controlled")->totals)
		list_add(case_record->run.pool, *totals, total);
}

static void start_without_a_gap(void)
{
	static const char *const names[] = { "l1-prefetch", "set-up", "1-copy", "2-copies",
					     "3-copies" };

	start_from("missing-llc-misses");
	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		neutralise(names[i]);
}

static void a_gap_without_a_cause_is_unattributed(void **state)
{
	(void)state;
	start_without_a_gap();
	assert_concludes("pass appeared");
	assert_true(case_finds(RESULT_KNOWN, CAUSE_UNATTRIBUTED));
	neutralise("as-reported");
	assert_concludes("pass absent");
}

static void rfos_may_get_there_first(void **state)
{
	(void)state;
	start_without_a_gap();
	set_count("controlled", "load.local_dram", 0.33);
	set_count("controlled", "load.any_miss", 0.33);
	set_count("controlled", "read.any_miss", 0.33);
	set_count("controlled", "rfo.any_miss", 0.67);
	assert_concludes("pass appeared rfo-first");
}

static void page_walks_need_huge_pages_to_compare_with(void **state)
{
	(void)state;
	start_without_a_gap();
	set_count("small-pages", "llc_misses", 1.4);
	set_count("small-pages", "read.any_miss", 1.4);
	assert_concludes("pass appeared page-walks");
	case_measurement("controlled")->conditions->huge_pages = false;
	assert_concludes("pass appeared page-walks?");
}

static void copies_may_move_the_gap_or_shake_it(void **state)
{
	(void)state;
	start_without_a_gap();
	set_count("3-copies", "load.local_dram", 0.7);
	assert_concludes("pass appeared copies");
	neutralise("3-copies");
	totals_add(case_record->run.pool, &case_measurement("2-copies")->spread,
		   ROLE_FROM(LOAD, ANY_MISS), 0.3 * case_measurement("2-copies")->accesses);
	assert_concludes("pass appeared copies");
}

static void prefetching_needs_its_signature(void **state)
{
	(void)state;
	start_from("missing-llc-misses");
	assert_concludes("pass appeared l1-prefetch set-up");
	set_count("l1-prefetch", "load.fb_hit", 0);
	assert_concludes("pass appeared set-up");
}

static void misses_beyond_the_requests_are_a_remainder(void **state)
{
	(void)state;
	start_from("missing-llc-misses");
	set_count("1-copy", "llc_misses", 1.25);
	case_conclusion();
	assert_float_equal(figure_of("1-copy", "rest"), 0.25, 0.01);
	assert_true(case_finds(RESULT_KNOWN, CAUSE_UNATTRIBUTED));
	assert_false(case_finds(RESULT_FAIL, CAUSE_MISCOUNT));
}

static void an_erratum_explains_without_failing(void **state)
{
	(void)state;
	start_without_a_gap();
	set_count("read-only", "load.local_dram", 0.7);
	assert_concludes("fail appeared miscount");

	struct profile *profile = (struct profile *)run_cpu_profile(&case_record->run);

	profile->errata[profile->erratum_count++] =
		(struct erratum){ .id = "XY1", .roles = "*", .low = 0.4 };
	assert_concludes("pass appeared miscount");
	assert_true(case_finds(RESULT_KNOWN, CAUSE_ERRATUM));
}

static void the_neighbour_may_cost_misses_of_our_own(void **state)
{
	(void)state;
	start_from("shared-uncore");
	set_count("as-reported", "llc_misses", 2);
	assert_concludes("pass appeared more-misses");
}

static void counters_that_ignore_the_neighbour_show_nothing(void **state)
{
	(void)state;
	start_from("shared-uncore");
	set_units("as-reported", "imc.reads", UNITS(0.34, 0.34, 0.34));
	set_units("as-reported", "l3.misses", UNITS(1.02));
	assert_concludes("pass absent");
}

static void frozen_counters_prove_nothing(void **state)
{
	static const char *const names[] = { "as-reported", "alone", "other-socket" };

	(void)state;
	start_from("shared-uncore");
	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		set_units(names[i], "imc.reads", UNITS(0, 0, 0));
		set_units(names[i], "l3.misses", UNITS(0));
	}
	assert_concludes("untested unknown shared-counters? whole-machine?");
}

static void counters_may_see_the_other_socket(void **state)
{
	(void)state;
	start_from("shared-uncore");
	set_units("other-socket", "l3.misses", UNITS(2));
	assert_concludes("pass appeared shared-counters whole-machine");
}

/* On hardware the neighbour runs through the idle window too, and the totals leave it out. */
static void the_idle_window_does_not_hide_the_neighbour(void **state)
{
	(void)state;
	start_from("shared-uncore");

	struct measurement *beside = case_measurement("as-reported");

	beside->totals = case_measurement("alone")->totals;
	for_each (count, beside->counts)
		if (count->passes)
			count->passes->idle.at[0] = count->passes->quietest_idle = count->value / 2;
	assert_concludes("pass appeared shared-counters");
}

static void uneven_channels_with_the_right_sum_are_no_fault(void **state)
{
	(void)state;
	start_from("uncore-units");
	set_units("read", "imc.reads", UNITS(0.4, 0.2, 0.2, 0.2));
	assert_concludes("pass appeared uneven-memory");
	assert_float_equal(figure_of("read", "read_imbalance"), 2, 0.01);
	set_units("read", "imc.reads", UNITS(0.33, 0.33, 0, 0.34));
	assert_concludes("pass appeared idle-units");
}

static void uneven_writes_under_a_read_are_background(void **state)
{
	(void)state;
	start_from("uncore-units");
	set_units("read", "imc.writes", UNITS(0.11, 0.05, 0.05, 0.05));
	assert_concludes("pass appeared background");
}

static void loads_that_wait_their_turn_leave_no_gap(void **state)
{
	(void)state;
	start_from("l1-miss-ratio");
	set_count("as-reported", "load.fb_hit", 0);
	set_count("as-reported", "load.l1_hit", 1);
	assert_concludes("pass appeared fill-buffer");
	assert_contains(case_record->findings.forum_case->observation, "stride of 8 ");
	set_count("stride-8", "load.fb_hit", 0);
	set_count("stride-8", "load.l1_hit", 7);
	assert_concludes("pass absent");
}

static void a_small_remainder_of_loads_is_no_fault(void **state)
{
	(void)state;
	start_from("l1-miss-ratio");
	set_count("stride-8", "load.fb_hit", 6.6);
	assert_concludes("pass appeared fill-buffer");
	set_count("stride-8", "load.fb_hit", 5);
	assert_concludes("fail appeared fill-buffer miscount");
}

static void lines_that_dram_did_not_deliver_were_cached(void **state)
{
	(void)state;
	start_from("prefetch-hides-misses");
	set_units("as-reported", "imc.reads", UNITS(0.01, 0.01, 0.01, 0.01));
	assert_concludes("pass appeared prefetch cached");
}

static void idle_prefetchers_hide_nothing(void **state)
{
	(void)state;
	start_from("prefetch-hides-misses");
	set_count("as-reported", "load.any_miss", 0.97);
	assert_concludes("pass absent");
}

static void jitter(uint64_t *rng)
{
	for_each (variant, case_record->run.measurements)
		for_each (total, variant->totals)
			if (!role_has(total.role, UNCORE) && total.role != ROLE_FROM(LOAD, LLC_HIT))
				set_count(variant->name, total.role->name,
					  share_of(variant, total.role) *
							  (0.99 + 0.02 * rng_unit(rng)) +
						  0.01 * rng_unit(rng));
}

static void assert_judged_as_saved(const char *name)
{
	char *text;
	size_t size;
	FILE *out = open_memstream(&text, &size);

	record_write(case_record, out);
	fclose(out);

	json_t *again = json_loads(text, 0, NULL), *first = json_loads(saved_record(name), 0, NULL);

	assert_true(json_equal(again, first));
	json_decref(again);
	json_decref(first);
	free(text);
}

static void neither_saving_nor_inexact_counts_change_a_conclusion(void **state)
{
	struct pool *pool = pool_new();
	struct forum_cases cases;
	uint64_t rng = 1;

	(void)state;
	assert_ok(cases_load(pool, &cases, &err));
	assert_true(cases.count > 0);
	for_each (each, cases) {
		start_from(each.file.name);

		const char *exact = pool_text(pool, case_conclusion());

		assert_judged_as_saved(each.file.name);
		for (int round = 0; round < 20; round++) {
			start_from(each.file.name);
			jitter(&rng);
			assert_concludes(exact);
		}
	}
	pool_free(pool);
}

static void a_mistyped_figure_is_no_missing_count(void **state)
{
	(void)state;
	start_from("prefetch-hides-misses");
	case_record->run.forum_case->explanations.at[1].condition = "delivred < 1";
	assert_concludes("untested appeared prefetch cached?");
}

static void drop_some_keys(json_t *value, uint64_t *rng)
{
	const char *key;
	json_t *inner;
	void *next;
	size_t i;

	json_array_foreach (value, i, inner)
		drop_some_keys(inner, rng);
	json_object_foreach_safe (value, next, key, inner) {
		if (rng_unit(rng) < 0.002)
			json_object_del(value, key);
		else if (strcmp(key, "profile") != 0)
			drop_some_keys(inner, rng);
	}
}

/* A saved record may have been edited. */
static void neither_view_nor_judge_takes_a_key_for_granted(void **state)
{
	static const char *const names[] = { "uncore-units", "remote-cache-fwd", "l1-miss-ratio" };
	size_t shown = 0, judged = 0;
	uint64_t rng = 1;

	(void)state;
	for (size_t round = 0; round < 100 * ARRAY_SIZE(names); round++) {
		json_t *document = json_loads(saved_record(names[round / 100]), 0, NULL);

		drop_some_keys(document, &rng);

		struct record *record = record_from_json(document, &err);

		if (!record)
			continue;

		struct page *page = report_page(
			&(struct report){ record, &view_reproduce, .verbose = round % 2 });

		shown += page->count >= 4;
		page_free(page);
		if (record_reopen(record, "it", &err) == 0) {
			judge(&record->run, &record->findings);
			judged++;
		}
		record_free(record);
	}
	assert_true(shown >= 50 && judged >= 50);
}

static void the_prefetchers_are_put_back(void **state)
{
	const uint64_t firmware = 0x5;
	struct session session;
	struct record *record = open_simulated(&session, "haswell-ep");
	const struct forum_case *forum_case;
	struct msr device;
	uint64_t after;

	(void)state;
	assert_ok(session.machine.ops->open_registers(session.machine.self, &device, MSR_DRIVER,
						      session.reader->id, &err));
	assert_ok(device.ops->write(device.self, session.reader->id, MSR_MISC_FEATURE_CONTROL,
				    firmware, &err));
	assert_ok(cases_find(record->run.pool, "prefetch-hides-misses", &forum_case, &err));
	reproduce_measure(&session, forum_case);
	assert_int_equal(run_measurement(&record->run, "l1-prefetch")->conditions->prefetch,
			 PREFETCH_L1_ONLY);
	assert_ok(device.ops->read(device.self, session.reader->id, MSR_MISC_FEATURE_CONTROL,
				   &after, &err));
	assert_int_equal(after, firmware);
	session_close(&session);
	record_free(record);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(two_nehalems_show_nothing),
		cmocka_unit_test(forwards_that_a_flush_removes_were_real),
		cmocka_unit_test(hits_in_a_large_l3_are_no_fault),
		cmocka_unit_test(reads_beside_the_snoop_leave_forwards_unproven),
		cmocka_unit_test(a_bit_for_all_dram_is_wrong),
		cmocka_unit_test(neither_saving_nor_inexact_counts_change_a_conclusion),
		cmocka_unit_test(a_gap_without_a_cause_is_unattributed),
		cmocka_unit_test(rfos_may_get_there_first),
		cmocka_unit_test(page_walks_need_huge_pages_to_compare_with),
		cmocka_unit_test(copies_may_move_the_gap_or_shake_it),
		cmocka_unit_test(prefetching_needs_its_signature),
		cmocka_unit_test(misses_beyond_the_requests_are_a_remainder),
		cmocka_unit_test(an_erratum_explains_without_failing),
		cmocka_unit_test(the_neighbour_may_cost_misses_of_our_own),
		cmocka_unit_test(counters_that_ignore_the_neighbour_show_nothing),
		cmocka_unit_test(frozen_counters_prove_nothing),
		cmocka_unit_test(counters_may_see_the_other_socket),
		cmocka_unit_test(the_idle_window_does_not_hide_the_neighbour),
		cmocka_unit_test(uneven_channels_with_the_right_sum_are_no_fault),
		cmocka_unit_test(uneven_writes_under_a_read_are_background),
		cmocka_unit_test(neither_view_nor_judge_takes_a_key_for_granted),
		cmocka_unit_test(loads_that_wait_their_turn_leave_no_gap),
		cmocka_unit_test(a_small_remainder_of_loads_is_no_fault),
		cmocka_unit_test(lines_that_dram_did_not_deliver_were_cached),
		cmocka_unit_test(idle_prefetchers_hide_nothing),
		cmocka_unit_test(a_mistyped_figure_is_no_missing_count),
		cmocka_unit_test(the_prefetchers_are_put_back),
	};

	return cmocka_run_group_tests(tests, NULL, free_case_records);
}
