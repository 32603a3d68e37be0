/* What the msr backend writes, in which order, and what it notices. */
#include <stdlib.h>

#include "pmu/prefetch.h"
#include "tests/unit/support_registers.h"
#include "tests/unit/unit.h"

struct write {
	uint32_t reg;
	uint64_t value;
};

static const struct pmu_event misses = { .code = 0x2e, .umask = 0x41 };
static const struct pmu_event reads = { .kind = EVENT_OFFCORE, .offcore = 0x8001 };

static struct pmu pmu;
static struct pmu_pass pass;
static struct msr_session *session;
static struct counters counters;
static struct error err;

static void become(const char *family, uint32_t signature, unsigned version)
{
	bool amd = signature == SIGNATURE_ZEN4;
	struct cpu_id id = { .pmu_version = version,
			     .counters = amd ? 6 : 4,
			     .counter_bits = 48,
			     .fixed_counters = amd ? 0 : 3,
			     .fixed_bits = 40 };

	bank->signature = signature;
	pmu_init(&pmu, &id, family_find(family));
	pass.count = 0;
	assert_true(pass_add(&pass, &pmu, &misses));
	pass_add(&pass, &pmu, &reads);
	session = bank_session();
}

static void open_counters(void)
{
	assert_ok(counters_open_msr(&counters, session, &pmu, 0, 0, &err));
	bank->writes = 0;
	assert_ok(counters.ops->program(counters.self, &pass, &err));
}

static void switch_counters(bool on)
{
	assert_ok((on ? counters.ops->start : counters.ops->stop)(counters.self, &err));
}

static struct pmu_reading read_counters(void)
{
	struct pmu_reading reading;

	assert_ok(counters.ops->read(counters.self, &reading, &err));
	return reading;
}

static void finish(void)
{
	if (counters.ops)
		counters.ops->close(counters.self);
	counters.ops = NULL;
	assert_ok(msr_session_close(session, &err));
}

static void assert_log(size_t from, const struct write *writes, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		assert_int_equal(bank->log[from + i].reg, writes[i].reg);
		assert_int_equal(bank->log[from + i].value, writes[i].value);
	}
}

static void everything_is_stopped_and_set_before_one_write_starts_it(void **state)
{
	static const struct write writes[] = {
		{ 0x38f, 0 },
		{ 0x186, 0 },
		{ 0x187, 0 },
		{ 0x188, 0 },
		{ 0x189, 0 },
		{ 0x38d, 0 },
		{ 0xc1, 0 },
		{ 0x186, 0x41412e },
		{ 0x1a6, 0x8001 },
		{ 0xc2, 0 },
		{ 0x187, 0x4101b7 },
		{ 0x309, 0 },
		{ 0x38d, 0x2 },
		{ 0x390, BIT(59) | 0x1 },
		{ 0x38f, 0x100000003 },
		{ 0x38f, 0 },
	};

	(void)state;
	become("skylake-sp", SIGNATURE_SKYLAKE, 4);
	bank_at(0, 0x38e)->value = BIT(63) | BIT(59) | BIT(33) | 0x9;
	open_counters();
	switch_counters(true);
	switch_counters(false);
	assert_int_equal(bank->writes, ARRAY_SIZE(writes));
	assert_log(0, writes, ARRAY_SIZE(writes));
	finish();
}

static void nehalem_runs_the_reset_events_at_each_programming(void **state)
{
	static const struct write writes[] = {
		{ 0x186, 0x4300b5 }, { 0xc1, 0 },  { 0x187, 0x4300d2 }, { 0xc2, 0 },
		{ 0x188, 0x4300b1 }, { 0xc3, 0 },  { 0x189, 0x4300b1 }, { 0xc4, 0 },
		{ 0x38f, 0xf },	     { 0x38f, 0 }, { 0x186, 0 },	{ 0xc1, 0 },
		{ 0x187, 0 },	     { 0xc2, 0 },  { 0x188, 0 },	{ 0xc3, 0 },
		{ 0x189, 0 },	     { 0xc4, 0 },
	};

	(void)state;
	become("nehalem", SIGNATURE_WESTMERE, 3);
	bank_at(0, 0x3f1)->value = 0x1;
	open_counters();
	assert_int_equal(bank_at(0, 0x3f1)->value, 0);
	assert_log(6, writes, ARRAY_SIZE(writes));
	assert_int_equal(bank_at(0, 0x188)->value, 0x4101b7);
	bank->writes = 0;
	assert_ok(counters.ops->program(counters.self, &pass, &err));
	assert_log(6, writes, ARRAY_SIZE(writes));
	finish();
	assert_int_equal(bank_at(0, 0x3f1)->value, 0x1);
}

static void amd_has_a_global_switch_only_with_perfmon_v2(void **state)
{
	(void)state;
	for (unsigned version = 1; version <= 2; version++) {
		become("zen", SIGNATURE_ZEN4, version);
		open_counters();
		bank->writes = 0;
		switch_counters(true);
		assert_int_equal(bank->writes, 1);
		assert_log(0,
			   version == 1 ? &(struct write){ 0xc0010200, 0x41412e }
					: &(struct write){ 0xc0000301, 0x1 },
			   1);
		switch_counters(false);
		assert_int_equal(read_counters().disturbance, DISTURBED_NOT);
		finish();
	}
}

static void each_kind_of_counter_wraps_at_its_own_width(void **state)
{
	(void)state;
	become("haswell-ep", SIGNATURE_HASWELL, 3);
	open_counters();
	bank_at(0, 0xc1)->value = BIT(48) - 1;
	bank_at(0, 0x309)->value = BIT(40) - 1;
	read_counters();
	bank_at(0, 0xc1)->value = bank_at(0, 0x309)->value = 6;
	assert_int_equal(read_counters().values[0], BIT(48) + 6);
	assert_int_equal(read_counters().instructions, BIT(40) + 6);
	finish();
}

static void a_write_that_any_register_drops_is_noticed(void **state)
{
	static const struct write stuck[] = {
		{ 0x38f, 0 }, { 0x38f, 0xf }, { 0x186, 0 }, { 0x189, 0x3c },
		{ 0x1a6, 0 }, { 0x38d, 0 },   { 0xc2, 5 },  { 0x309, 5 },
	};

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(stuck); i++) {
		struct bank_register *target = bank_at(0, stuck[i].reg);

		become("haswell-ep", SIGNATURE_HASWELL, 3);
		target->value = stuck[i].value;
		target->stuck = UINT64_MAX;
		assert_true(counters_open_msr(&counters, session, &pmu, 0, 0, &err) < 0 ||
			    counters.ops->program(counters.self, &pass, &err) < 0);
		assert_int_equal(err.kind, ERROR_WRITE_IGNORED);
		finish();
		target->value = target->stuck = 0;
	}
}

/* Before the window, in it or after it: our own next write must not hide the change. */
static void assert_change_is_seen(uint32_t reg, uint64_t value)
{
	for (int moment = 0; moment < 3; moment++) {
		assert_ok(counters.ops->program(counters.self, &pass, &err));
		for (int step = 0; step < 3; step++) {
			if (step == moment)
				bank_at(0, reg)->value = value;
			if (step < 2)
				switch_counters(step == 0);
		}
		assert_int_equal(read_counters().disturbance, DISTURBED_REPROGRAMMED);
	}
	assert_ok(counters.ops->program(counters.self, &pass, &err));
	assert_int_equal(read_counters().disturbance, DISTURBED_NOT);
}

static void a_change_by_another_agent_is_seen_whenever_it_comes(void **state)
{
	(void)state;
	become("haswell-ep", SIGNATURE_HASWELL, 3);
	open_counters();
	assert_change_is_seen(0x38f, 0x70000000f);
	assert_change_is_seen(0x186, 0x13003c);
	assert_change_is_seen(0x189, 0x53003c);
	assert_change_is_seen(0x1a6, 0x10002);
	assert_change_is_seen(0x38d, 0xb0);
	switch_counters(true);
	bank_at(0, 0x38f)->value = 0;
	switch_counters(false);
	assert_string_equal(read_counters().detail, "MSR 0x38f of CPU 0 changed");
	finish();

	become("zen", SIGNATURE_ZEN4, 1);
	open_counters();
	assert_change_is_seen(0xc0010200, 0x130076);
	finish();
}

static void an_smi_and_an_overflow_are_reported(void **state)
{
	(void)state;
	become("haswell-ep", SIGNATURE_HASWELL, 3);
	bank_at(0, 0x34)->value = UINT32_MAX;
	open_counters();
	bank_at(0, 0x38e)->value = BIT(33) | BIT(3); /* not our counters */
	assert_int_equal(read_counters().disturbance, DISTURBED_NOT);
	bank_at(0, 0x38e)->value = BIT(1);
	assert_int_equal(read_counters().disturbance, DISTURBED_OVERFLOW);
	bank_at(0, 0x34)->value = 0;
	assert_int_equal(read_counters().disturbance, DISTURBED_SMI);
	finish();
}

static void smi(void)
{
	bank_at(0, 0x34)->value++;
	bank_at(0, 0x38f)->value = 0x70000000f;
}

static void an_smi_excuses_an_open_switch_once_and_nothing_else(void **state)
{
	static const struct write others[] = { { 0x38f, 0 }, { 0x186, 0x13003c }, { 0x38d, 0xb2 } };

	(void)state;
	become("architectural", SIGNATURE_HASWELL, 3);
	open_counters();
	smi();
	bank_at(0, 0xc1)->value = 500; /* counted before the start */
	switch_counters(true);
	assert_int_equal(read_counters().values[0], 0);
	smi();
	assert_int_equal(read_counters().disturbance, DISTURBED_SMI);
	bank_at(0, 0x38f)->value = 0x70000000f;
	assert_int_equal(read_counters().disturbance, DISTURBED_REPROGRAMMED);
	for (size_t i = 0; i < ARRAY_SIZE(others); i++) {
		assert_ok(counters.ops->program(counters.self, &pass, &err));
		switch_counters(true);
		smi();
		bank_at(0, others[i].reg)->value = others[i].value;
		switch_counters(false);
		assert_int_equal(read_counters().disturbance, DISTURBED_REPROGRAMMED);
	}
	finish();
}

static size_t smi_at;

static void smi_after_one_write(void)
{
	if (--smi_at == 0)
		smi();
}

static void an_smi_after_any_write_is_no_other_agent(void **state)
{
	(void)state;
	bank->after_write = smi_after_one_write;
	for (size_t at = 1; smi_at == 0; at++) {
		smi_at = at;
		bank_at(0, 0x38f)->value = 0x3;
		become("haswell-ep", SIGNATURE_HASWELL, 3);
		open_counters();
		switch_counters(true);
		switch_counters(false);
		assert_int_not_equal(read_counters().disturbance, DISTURBED_REPROGRAMMED);
		finish();
		assert_int_equal(bank_at(0, 0x38f)->value, 0x3);
	}
}

static uint64_t left_running, left_enabled;

/* An exit, since this runs in a child too. */
static void demand_that_they_run(void)
{
	if ((bank_at(0, 0x38d)->value & left_running) != left_running ||
	    (bank_at(0, 0x38f)->value & left_enabled) != left_enabled ||
	    (left_running & 0x3 && bank_at(0, 0x309)->value < 1000))
		abort();
}

static void count_twice(struct msr_session *own)
{
	for (int i = 0; i < 2; i++) {
		if (i)
			counters.ops->close(counters.self);
		assert_ok(counters_open_msr(&counters, own, &pmu, 0, 0, &err));
		assert_ok(counters.ops->program(counters.self, &pass, &err));
		switch_counters(true);
		bank_at(0, 0x309)->value += 7;
		switch_counters(false);
		assert_int_equal(read_counters().instructions, 7);
		assert_int_equal(read_counters().disturbance, DISTURBED_NOT);
	}
}

static void fixed_counters_that_others_left_running_never_stop(void **state)
{
	/* HP's firmware; PCM; firmware beside a perf event that --force takes. */
	static const uint64_t rows[][3] = { { 0x330, 0x330, 0x600000000 },
					    { 0x333, 0x333, 0x700000000 },
					    { 0x3b0, 0x300, 0x400000000 } };

	(void)state;
	bank->after_write = demand_that_they_run;
	for (size_t i = 0; i < 2 * ARRAY_SIZE(rows); i++) {
		bank_at(0, 0x38d)->value = rows[i / 2][0];
		bank_at(0, 0x38f)->value = 0x70000000f;
		bank_at(0, 0x309)->value = 1000;
		left_running = rows[i / 2][1];
		left_enabled = rows[i / 2][2];
		become("westmere", SIGNATURE_WESTMERE, 3);
		if (i % 2)
			count_twice(session);
		finish();
		if (i % 2 == 0) {
			bank_killed_after(count_twice);
			bank_recover();
		}
		assert_int_equal(bank_at(0, 0x38d)->value, rows[i / 2][0]);
		assert_int_equal(bank_at(0, 0x38f)->value, 0x70000000f);
		assert_int_equal(bank_at(0, 0x309)->value, left_running & 0x3 ? 1014 : 1000);
	}
}

static void our_msr_safe_masks_cover_what_a_precise_event_leaves(void **state)
{
	static const struct write left[] = { { 0x186, 0x4001320d1 },
					     { 0x189, 0x30013003c },
					     { 0x38d, 0x100100000000 } };
	struct cpuid cpuid = bank_cpuid();

	(void)state;
	bank->msr_safe = true;
	become("ice-lake", SIGNATURE_ICE_LAKE, 5);
	for (size_t i = 0; i < ARRAY_SIZE(left); i++) {
		bank_at(0, left[i].reg)->value = left[i].value;
		bank_at(0, left[i].reg)->stuck =
			~allowed_write_mask(allowlist_find(allowlist_cpus(&cpuid), left[i].reg));
	}
	open_counters();
	assert_int_equal(read_counters().disturbance, DISTURBED_NOT);
	finish();
	for (size_t i = 0; i < ARRAY_SIZE(left); i++)
		assert_int_equal(bank_at(0, left[i].reg)->value, left[i].value);
}

static void amd_counts_flops_on_an_even_counter_with_the_merge_event_next(void **state)
{
	static const struct pmu_event flops = { .code = 0x003, .umask = 0xff };

	(void)state;
	for (unsigned version = 1; version <= 2; version++) {
		become("zen", SIGNATURE_ZEN4, version);
		assert_true(pass_add(&pass, &pmu, &flops) && pass_add(&pass, &pmu, &flops));
		assert_false(pass_add(&pass, &pmu, &flops));
		assert_true(pass_add(&pass, &pmu, &misses));
		assert_false(pass_add(&pass, &pmu, &misses));
		open_counters();
		switch_counters(true);
		assert_int_equal(bank_at(0, 0xc0010204)->value, 0x41ff03);
		assert_int_equal(bank_at(0, 0xc0010206)->value, 0xf004000ff);
		assert_int_equal(bank_at(0, 0xc0000301)->value, version == 2 ? 0x3f : 0);
		bank_at(0, 0xc0010205)->value = 64;
		switch_counters(false);
		assert_int_equal(read_counters().values[1], 64);
		assert_int_equal(read_counters().disturbance, DISTURBED_NOT);
		bank_at(0, 0xc0010206)->value = 0x530076;
		assert_int_equal(read_counters().disturbance, DISTURBED_REPROGRAMMED);
		finish();
		assert_int_equal(bank_at(0, 0xc001020a)->value, 0);
	}
}

static void a_busy_counter_names_its_likely_owner(void **state)
{
	static const struct {
		struct write found;
		bool watchdog_runs;
		const char *text; /* NULL if it is free */
	} rows[] = {
		{ { 0x38f, 0x70000000f }, false, NULL },
		{ { 0x186, 0x13003c }, false, NULL }, /* what Linux leaves of a stopped event */
		{ { 0x187, 0x43412e },
		  false,
		  "IA32_PERFEVTSEL1 (MSR 0x187) is 0x43412e, probably set by a tool" },
		{ { 0x189, 0x53412e }, true, "set by perf" },
		{ { 0x38d, 0x330 }, true, NULL }, /* shared */
		{ { 0x38d, 0x33b }, true, "set by perf" },
		{ { 0x38d, 0xb0 }, true, "set by the NMI watchdog" },
		{ { 0x38d, 0xb0 }, false, "set by perf" },
		{ { 0x38d, 0xb0000 }, false, "set by perf" },
	};

	(void)state;
	become("haswell-ep", SIGNATURE_HASWELL, 3);
	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		const struct msr *device = msr_session_device(session);

		bank_at(2, rows[i].found.reg)->value = rows[i].found.value;
		pmu.watchdog_runs = rows[i].watchdog_runs;
		assert_int_equal(counters_check_free(device, &pmu, 2, &err), rows[i].text ? -1 : 0);
		assert_int_equal(counters_find_leftover(device, &pmu, 2), 0);
		if (rows[i].text) {
			assert_int_equal(err.kind, ERROR_COUNTERS_TAKEN);
			assert_contains(err.cause, "CPU 2");
			assert_contains(err.cause, rows[i].text);
		}
		bank_at(2, rows[i].found.reg)->value = 0;
	}
	bank_at(2, 0x188)->value = 0x0301b7;
	assert_int_equal(counters_find_leftover(msr_session_device(session), &pmu, 2), 0x188);
	assert_int_equal(bank->writes, 0);
	finish();
}

static void only_the_prefetch_bits_of_a_register_change(void **state)
{
	static const struct {
		const char *family;
		uint32_t signature, reg;
		uint64_t found, reserved, off;
	} rows[] = {
		{ "core2", SIGNATURE_CORE2, 0x1a0, 0x850089, 0, 0xa0008d0289 },
		{ "haswell-ep", SIGNATURE_HASWELL, 0x1a4, 0x2, ~UINT64_C(0xf), 0xf },
		{ "knights-landing", SIGNATURE_HASWELL, 0x1a4, 0, ~UINT64_C(0x3), 0x3 },
		{ "sapphire-rapids", SIGNATURE_SAPPHIRE, 0x1a4, 0, 0, 0xff },
		{ "sapphire-rapids", SIGNATURE_SAPPHIRE, 0x1a4, 0, 0x90, 0x6f },
		{ "sapphire-rapids", SIGNATURE_SAPPHIRE, 0x1a4, 0, 0xf0, 0xf },
		{ "zen", SIGNATURE_ZEN4, 0xc0000108, 0x3c0, 0, 0x3ef },
	};

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		struct bank_register *control = bank_at(0, rows[i].reg);

		control->value = rows[i].found;
		control->reserved = rows[i].reserved;
		become(rows[i].family, rows[i].signature, 2);
		pmu.id.amd_prefetch_control = true;
		assert_ok(prefetch_set(session, &pmu, 0, false, &err));
		assert_int_equal(control->value, rows[i].off);
		finish();
		assert_int_equal(control->value, rows[i].found);
	}
	become("zen", SIGNATURE_ZEN4, 1);
	bank->writes = 0;
	assert_int_equal(prefetch_set(session, &pmu, 0, false, &err), -1);
	assert_int_equal(bank->writes, 0);
	finish();
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		BANK_TEST(everything_is_stopped_and_set_before_one_write_starts_it),
		BANK_TEST(nehalem_runs_the_reset_events_at_each_programming),
		BANK_TEST(amd_has_a_global_switch_only_with_perfmon_v2),
		BANK_TEST(each_kind_of_counter_wraps_at_its_own_width),
		BANK_TEST(a_write_that_any_register_drops_is_noticed),
		BANK_TEST(a_change_by_another_agent_is_seen_whenever_it_comes),
		BANK_TEST(an_smi_and_an_overflow_are_reported),
		BANK_TEST(an_smi_excuses_an_open_switch_once_and_nothing_else),
		BANK_TEST(an_smi_after_any_write_is_no_other_agent),
		BANK_TEST(fixed_counters_that_others_left_running_never_stop),
		BANK_TEST(our_msr_safe_masks_cover_what_a_precise_event_leaves),
		BANK_TEST(amd_counts_flops_on_an_even_counter_with_the_merge_event_next),
		BANK_TEST(a_busy_counter_names_its_likely_owner),
		BANK_TEST(only_the_prefetch_bits_of_a_register_change),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
