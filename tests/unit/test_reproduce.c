/*
 * What real machines may show and no simulated one does. Each test takes the record of a simulated
 * run, rewrites some of its counts, and has it judged again.
 */
#include "bench/report/report.h"
#include "msr/base/rng.h"
#include "pmu/registers.h"
#include "tests/unit/support_cases.h"

static void move_bit_12_to_14(const char *name)
{
	set_count(name, "DEMAND_DATA_RD.BIT_12", 0);
	set_count(name, "DEMAND_DATA_RD.BIT_14", 1);
}

static void judge_as_nehalem(void)
{
	struct profile *nehalem;
	struct error err;

	assert_ok(profile_load(&nehalem, "nehalem", &err));
	judge_with(nehalem);
	profile_free(nehalem);
}

static void two_nehalems_show_nothing(void **state)
{
	(void)state;
	start_from(&case_remote_cache_fwd);
	move_bit_12_to_14("as-reported");
	move_bit_12_to_14("flushed");
	judge_as_nehalem();
	assert_string_equal(case_conclusion(), "pass absent");
}

static void forwards_that_a_flush_removes_were_real(void **state)
{
	(void)state;
	start_from(&case_remote_cache_fwd);
	set_count("as-reported", "DEMAND_DATA_RD.BIT_12", 0.2);
	set_count("as-reported", "DEMAND_DATA_RD.BIT_14", 0.8);
	move_bit_12_to_14("flushed");
	judge_as_nehalem();
	assert_string_equal(case_conclusion(), "pass appeared stale-copies");
}

static void hits_in_a_large_l3_are_no_fault(void **state)
{
	(void)state;
	start_from(&case_remote_cache_fwd);
	set_count("as-reported", "llc_misses", 0.45);
	set_count("as-reported", "DEMAND_DATA_RD.BIT_12", 0.45);
	set_count("remote-memory", "llc_misses", 0.45);
	set_count("remote-memory", "DEMAND_DATA_RD.BIT_13", 0.45);
	assert_concludes("pass appeared local-dram merged-sources");
}

static void reads_beside_the_snoop_leave_forwards_unproven(void **state)
{
	(void)state;
	start_from(&case_remote_cache_fwd);
	set_units("shared-clean", "imc.reads", UNITS(0.33, 0.33, 0.33));
	assert_concludes("pass appeared local-dram merged-sources?");
}

static void a_bit_for_all_dram_is_wrong(void **state)
{
	(void)state;
	start_from(&case_remote_cache_fwd);
	set_count("remote-memory", "DEMAND_DATA_RD.BIT_12", 1);
	assert_concludes("fail appeared merged-sources any-miss");
	start_from(&case_remote_cache_fwd);
	set_count("flushed", "DEMAND_DATA_RD.BIT_13", 1);
	assert_concludes("fail appeared local-dram merged-sources");
}

/* Makes a variant of the increment count what the controlled one does. */
static void neutralise(const char *name)
{
	json_t *entry = case_variant(name), *control = case_variant("controlled");

	json_object_set_new(entry, "totals", json_deep_copy(json_object_get(control, "totals")));
}

static void start_without_a_gap(void)
{
	static const char *const names[] = { "l1-prefetch", "set-up", "1-copy", "2-copies",
					     "3-copies" };

	start_from(&case_missing_llc_misses);
	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		neutralise(names[i]);
}

static void a_gap_without_a_cause_is_unattributed(void **state)
{
	(void)state;
	start_without_a_gap();
	assert_concludes("pass appeared");
	assert_true(case_finds("known", CAUSE_UNATTRIBUTED));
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
	json_object_set_new(case_variant("controlled"), "huge_pages", json_false());
	assert_concludes("pass appeared page-walks?");
}

static void copies_may_move_the_gap_or_shake_it(void **state)
{
	(void)state;
	start_without_a_gap();
	set_count("3-copies", "load.local_dram", 0.7);
	assert_concludes("pass appeared copies");
	neutralise("3-copies");
	json_object_set_new(json_object_get(case_variant("2-copies"), "spread"), "load.any_miss",
			    value_count(0.3 * field_number(case_variant("2-copies"), "accesses")));
	assert_concludes("pass appeared copies");
}

static void prefetching_needs_its_signature(void **state)
{
	(void)state;
	start_from(&case_missing_llc_misses);
	assert_concludes("pass appeared l1-prefetch set-up");
	set_count("l1-prefetch", "load.fb_hit", 0);
	assert_concludes("pass appeared set-up");
}

static void misses_beyond_the_requests_are_a_remainder(void **state)
{
	(void)state;
	start_from(&case_missing_llc_misses);
	set_count("1-copy", "llc_misses", 1.25);
	judge_with(case_lab.profile);
	assert_float_equal(figure_of(case_variant("1-copy"), "rest"), 0.25, 0.01);
	assert_true(case_finds("known", CAUSE_UNATTRIBUTED));
	assert_false(case_finds("fail", CAUSE_MISCOUNT));
}

static void an_erratum_explains_without_failing(void **state)
{
	json_t *count;
	size_t i;

	(void)state;
	start_without_a_gap();
	set_count("read-only", "load.local_dram", 0.7);
	assert_concludes("fail appeared miscount");
	json_array_foreach (json_object_get(case_variant("read-only"), "counts"), i, count)
		json_object_set_new(count, "erratum",
				    json_pack("{s:s, s:f}", "id", "XY1", "low", 0.4));
	assert_concludes("pass appeared miscount");
	assert_true(case_finds("known", CAUSE_ERRATUM));
}

static void the_neighbour_may_cost_misses_of_our_own(void **state)
{
	(void)state;
	start_from(&case_shared_uncore);
	set_count("as-reported", "llc_misses", 2);
	assert_concludes("pass appeared more-misses");
}

static void counters_that_ignore_the_neighbour_show_nothing(void **state)
{
	(void)state;
	start_from(&case_shared_uncore);
	set_units("as-reported", "imc.reads", UNITS(0.34, 0.34, 0.34));
	set_units("as-reported", "l3.misses", UNITS(1.02));
	assert_concludes("pass absent");
}

static void frozen_counters_prove_nothing(void **state)
{
	static const char *const names[] = { "as-reported", "alone", "other-socket" };

	(void)state;
	start_from(&case_shared_uncore);
	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		set_units(names[i], "imc.reads", UNITS(0, 0, 0));
		set_units(names[i], "l3.misses", UNITS(0));
	}
	assert_concludes("untested unknown shared-counters? whole-machine?");
}

static void counters_may_see_the_other_socket(void **state)
{
	(void)state;
	start_from(&case_shared_uncore);
	set_units("other-socket", "l3.misses", UNITS(2));
	assert_concludes("pass appeared shared-counters whole-machine");
}

/* On hardware the neighbour runs through the idle window too, and the totals leave it out. */
static void the_idle_window_does_not_hide_the_neighbour(void **state)
{
	json_t *count;
	size_t i;

	(void)state;
	start_from(&case_shared_uncore);
	json_object_update(json_object_get(case_variant("as-reported"), "totals"),
			   json_object_get(case_variant("alone"), "totals"));
	json_array_foreach (json_object_get(case_variant("as-reported"), "counts"), i, count)
		json_object_set_new(count, "idle", json_real(field_number(count, "value") / 2));
	assert_concludes("pass appeared shared-counters");
}

static void uneven_channels_with_the_right_sum_are_no_fault(void **state)
{
	(void)state;
	start_from(&case_uncore_units);
	set_units("read", "imc.reads", UNITS(0.4, 0.2, 0.2, 0.2));
	assert_concludes("pass appeared uneven-memory");
	assert_float_equal(figure_of(case_variant("read"), "read_imbalance"), 2, 0.01);
	set_units("read", "imc.reads", UNITS(0.33, 0.33, 0, 0.34));
	assert_concludes("pass appeared idle-units");
}

static void uneven_writes_under_a_read_are_background(void **state)
{
	(void)state;
	start_from(&case_uncore_units);
	set_units("read", "imc.writes", UNITS(0.11, 0.05, 0.05, 0.05));
	assert_concludes("pass appeared background");
}

static void loads_that_wait_their_turn_leave_no_gap(void **state)
{
	(void)state;
	start_from(&case_l1_miss_ratio);
	set_count("as-reported", "load.fb_hit", 0);
	set_count("as-reported", "load.l1_hit", 1);
	assert_concludes("pass appeared fill-buffer");
	assert_contains(field_text(json_object_get(case_record, "case"), "observation"),
			"stride of 8 ");
	set_count("stride-8", "load.fb_hit", 0);
	set_count("stride-8", "load.l1_hit", 7);
	assert_concludes("pass absent");
}

static void a_small_remainder_of_loads_is_no_fault(void **state)
{
	(void)state;
	start_from(&case_l1_miss_ratio);
	set_count("stride-8", "load.fb_hit", 6.6);
	assert_concludes("pass appeared fill-buffer");
	set_count("stride-8", "load.fb_hit", 5);
	assert_concludes("fail appeared fill-buffer miscount");
}

static void lines_that_dram_did_not_deliver_were_cached(void **state)
{
	(void)state;
	start_from(&case_prefetch_hides_misses);
	set_units("as-reported", "imc.reads", UNITS(0.01, 0.01, 0.01, 0.01));
	assert_concludes("pass appeared prefetch cached");
}

static void idle_prefetchers_hide_nothing(void **state)
{
	(void)state;
	start_from(&case_prefetch_hides_misses);
	set_count("as-reported", "load.any_miss", 0.97);
	assert_concludes("pass absent");
}

static void jitter(uint64_t *rng)
{
	json_t *entry, *total;
	const char *role;
	size_t i;

	json_array_foreach (json_object_get(case_record, "experiments"), i, entry)
		json_object_foreach (json_object_get(entry, "totals"), role, total)
			if (strncmp(role, "imc.", 4) != 0 && strcmp(role, "l3.misses") != 0 &&
			    strcmp(role, "load.llc_hit") != 0)
				set_count(field_text(entry, "name"), role,
					  per_line(entry, role) * (0.99 + 0.02 * rng_unit(rng)) +
						  0.01 * rng_unit(rng));
}

static void inexact_counts_change_no_conclusion(void **state)
{
	uint64_t rng = 1;
	char exact[256];

	(void)state;
	for (size_t i = 0; case_at(i); i++) {
		start_from(case_at(i));
		snprintf(exact, sizeof(exact), "%s", case_conclusion());
		for (int round = 0; round < 20; round++) {
			start_from(case_at(i));
			jitter(&rng);
			assert_concludes(exact);
		}
	}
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
		if (rng_unit(rng) < 0.05)
			json_object_del(value, key);
		else if (rng_unit(rng) < 0.05)
			json_object_set_new(value, key, json_string("?"));
		else
			drop_some_keys(inner, rng);
	}
}

/* A saved record may have been edited. */
static void the_view_takes_no_key_for_granted(void **state)
{
	uint64_t rng = 1;

	(void)state;
	for (int round = 0; round < 50; round++) {
		start_from(&case_uncore_units);
		drop_some_keys(case_record, &rng);
		json_object_set_new(case_record, "command", json_string("reproduce"));

		struct page *page = report_page(case_record, round % 2);

		assert_true(page->count >= 4);
		page_free(page);
	}
}

static void the_prefetchers_are_put_back(void **state)
{
	const uint64_t firmware = 0x5;
	struct error err;
	struct msr device;
	uint64_t after;

	(void)state;
	open_case_lab("haswell-ep");
	assert_ok(case_lab.machine.ops->open_registers(case_lab.machine.self, &device, MSR_DRIVER,
						       case_lab.reader->id, &err));
	assert_ok(device.ops->write(device.self, case_lab.reader->id, MSR_MISC_FEATURE_CONTROL,
				    firmware, &err));
	run_case(&case_prefetch_hides_misses);
	assert_string_equal(
		field_text(record_experiment(case_lab.record, "l1-prefetch"), "prefetch"),
		"L1 only");
	assert_ok(device.ops->read(device.self, case_lab.reader->id, MSR_MISC_FEATURE_CONTROL,
				   &after, &err));
	assert_int_equal(after, firmware);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(two_nehalems_show_nothing),
		cmocka_unit_test(forwards_that_a_flush_removes_were_real),
		cmocka_unit_test(hits_in_a_large_l3_are_no_fault),
		cmocka_unit_test(reads_beside_the_snoop_leave_forwards_unproven),
		cmocka_unit_test(a_bit_for_all_dram_is_wrong),
		cmocka_unit_test(inexact_counts_change_no_conclusion),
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
		cmocka_unit_test(the_view_takes_no_key_for_granted),
		cmocka_unit_test(loads_that_wait_their_turn_leave_no_gap),
		cmocka_unit_test(a_small_remainder_of_loads_is_no_fault),
		cmocka_unit_test(lines_that_dram_did_not_deliver_were_cached),
		cmocka_unit_test(idle_prefetchers_hide_nothing),
		cmocka_unit_test(the_prefetchers_are_put_back),
	};

	return cmocka_run_group_tests(tests, NULL, close_case_lab);
}
