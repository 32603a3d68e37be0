/* Uncore boxes by raw register: through the real allowlist and journal, on a mock register file. */
#include "pmu/uncore/uncore.h"
#include "tests/unit/support_registers.h"
#include "tests/unit/unit.h"

#define SIGNATURE_GRANITE 0xa06d1

static const struct uncore_cpu cpus[] = {
	{ 0, 0, 0, 0 }, { 1, 0, 1, 1 }, { 2, 1, 2, 2 }, { 3, 1, 2, 2 }
};
static struct msr_session *session;
static struct uncore *uncore;
static struct error err;

static int open_on(uint32_t signature, const char *family, const char *name, size_t cpu_count)
{
	bank->signature = signature;
	session = bank_session();
	return uncore_open(
		&uncore,
		&(struct uncore_site){ family, NULL, session, cpus, .cpu_count = cpu_count }, &name,
		1, &err);
}

static void finish(void)
{
	uncore_close(uncore);
	assert_ok(msr_session_close(session, &err));
}

static void each_generation_programs_its_last_box(void **state)
{
	static const struct {
		uint32_t signature;
		const char *family, *name;
		uint32_t count_msr, boxes, select_msr, counter_msr;
		uint64_t select;
	} rows[] = {
		{ SIGNATURE_WESTMERE, "nehalem", "imc.reads", 0, 3, 0x3c2, 0x3b2, 0x40042c },
		{ SIGNATURE_SKYLAKE, "skylake-sp", "home.reads_remote", 0x702, 28, 0xfb1, 0xfb8,
		  0x400250 },
		{ SIGNATURE_ICE_LAKE, "ice-lake-sp", "home.reads_local", 0x702, 18, 0xeef, 0xef6,
		  0x400150 },
		{ SIGNATURE_ICE_LAKE, "ice-lake-sp", "home.reads_local", 0x702, 19, 0xf0b, 0xf12,
		  0x400150 },
		{ SIGNATURE_ICE_LAKE, "ice-lake-sp", "UNC_CHA_TOR_INSERTS.IA_MISS_DRD_LOCAL", 0x702,
		  40, 0xba7, 0xbae, 0x00c816fe00400135 },
		{ SIGNATURE_SAPPHIRE, "sapphire-rapids", "home.reads_local", 0x2ffe, 32, 0x21f2,
		  0x21f8, 0x150 },
		{ SIGNATURE_GRANITE, "granite-rapids", "home.reads_remote", 0x3fed, 4, 0x2032,
		  0x2038, 0x250 },
		{ SIGNATURE_ZEN4, "zen4", "l3.misses", 0, 1, 0xc0010230, 0xc0010231,
		  0x0300c00000400104 },
	};

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		bank->count = bank->writes = 0;
		bank_at(0, rows[i].count_msr)->value = rows[i].boxes;
		assert_ok(open_on(rows[i].signature, rows[i].family, rows[i].name, 1));
		assert_int_equal(bank_at(0, rows[i].select_msr)->value, rows[i].select);
		bank_at(0, rows[i].counter_msr)->value = 77;
		assert_ok(uncore_read(uncore, &err));
		assert_int_equal(uncore_at(uncore, rows[i].boxes - 1)->value, 77);
		assert_null(uncore_at(uncore, rows[i].boxes));
		finish();
		assert_int_equal(bank_at(0, rows[i].select_msr)->value, 0);
	}
}

static void each_l3_is_programmed_once(void **state)
{
	(void)state;
	assert_ok(open_on(SIGNATURE_ZEN4, "zen4", "l3.misses", 4));
	assert_string_equal(uncore_at(uncore, 1)->unit, "S0.ccx1");
	assert_string_equal(uncore_at(uncore, 2)->scope, "shared-cache");
	assert_null(uncore_at(uncore, 3));
	assert_int_equal(bank_at(3, 0xc0010230)->value, 0);
	finish();
}

static void each_die_has_boxes_of_its_own(void **state)
{
	(void)state;
	for (unsigned cpu = 0; cpu < 4; cpu++)
		bank_at(cpu, 0x702)->value = 1;
	assert_ok(open_on(SIGNATURE_SKYLAKE, "skylake-sp", "home.reads_local", 4));
	assert_string_equal(uncore_at(uncore, 1)->unit, "S0.cha0.cpu1");
	assert_string_equal(uncore_at(uncore, 2)->unit, "S1.cha0");
	assert_null(uncore_at(uncore, 3));
	finish();
}

static void a_count_survives_a_wrap(void **state)
{
	(void)state;
	bank_at(0, 0x3b0)->value = BIT(48) - 10;
	assert_ok(open_on(SIGNATURE_WESTMERE, "nehalem", "imc.reads", 1));
	bank_at(0, 0x3b0)->value = 5;
	assert_ok(uncore_read(uncore, &err));
	assert_int_equal(uncore_at(uncore, 0)->value, 15);
	finish();
}

static void a_frozen_box_is_thawed_and_frozen_again(void **state)
{
	(void)state;
	bank_at(0, 0x702)->value = 1;
	bank_at(0, 0xe00)->value = 0x30100;
	assert_ok(open_on(SIGNATURE_SKYLAKE, "skylake-sp", "l3.misses", 1));
	assert_int_equal(bank_at(0, 0xe00)->value, 0x30000);
	assert_int_equal(bank_at(0, 0xe06)->value, 0x40433);
	finish();
	assert_int_equal(bank_at(0, 0xe00)->value, 0x30100);
	assert_int_equal(bank_at(0, 0xe06)->value, 0);
}

static void a_box_in_use_on_any_socket_stops_every_write(void **state)
{
	(void)state;
	bank_at(2, 0x3c7)->value = 0x400109;
	assert_int_equal(open_on(SIGNATURE_WESTMERE, "nehalem", "imc.reads", 4), -1);
	assert_int_equal(err.kind, ERROR_COUNTERS_TAKEN);
	assert_contains(err.cause, "socket 1");
	assert_int_equal(bank->writes, 0);
	finish();
}

static void an_unbelievable_number_of_boxes_stops_every_write(void **state)
{
	(void)state;
	bank_at(0, 0x702)->value = 63;
	assert_int_equal(open_on(SIGNATURE_SKYLAKE, "skylake-sp", "l3.misses", 1), -1);
	assert_contains(err.cause, "63 units");
	assert_int_equal(bank->writes, 0);
	finish();
}

static void a_reprogrammed_select_disturbs_its_unit(void **state)
{
	(void)state;
	assert_ok(open_on(SIGNATURE_WESTMERE, "nehalem", "imc.reads", 1));
	bank_at(0, 0x3c1)->value = 0x400109;
	assert_ok(uncore_read(uncore, &err));
	assert_int_equal(uncore_at(uncore, 0)->state, UNCORE_COUNTING);
	assert_int_equal(uncore_at(uncore, 1)->state, UNCORE_DISTURBED);
	finish();
}

static void so_does_anything_else_that_silences_it(void **state)
{
	static const struct {
		uint32_t signature;
		const char *family;
		uint32_t reg;
		uint64_t value;
	} rows[] = {
		{ SIGNATURE_WESTMERE, "nehalem", 0x391, 0 },
		{ SIGNATURE_SKYLAKE, "skylake-sp", 0xe00, BIT(8) },
		{ SIGNATURE_SKYLAKE, "skylake-sp", 0xe06, 0x40033 },
		{ SIGNATURE_SAPPHIRE, "sapphire-rapids", 0x2ff0, 1 },
	};

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		bank->count = bank->writes = 0;
		bank_at(0, 0x702)->value = bank_at(0, 0x2ffe)->value = 1;
		assert_ok(open_on(rows[i].signature, rows[i].family, "l3.misses", 1));
		assert_int_equal(uncore_at(uncore, 0)->state, UNCORE_COUNTING);
		bank_at(0, rows[i].reg)->value = rows[i].value;
		assert_ok(uncore_read(uncore, &err));
		assert_int_equal(uncore_at(uncore, 0)->state, UNCORE_DISTURBED);
		finish();
	}
}

static void program_the_uncore(struct msr_session *own)
{
	uncore_open(&uncore, &(struct uncore_site){ "nehalem", NULL, own, cpus, .cpu_count = 4 },
		    (const char *const[]){ "imc.reads" }, 1, &err);
}

static void the_journal_restores_the_uncore_after_a_kill(void **state)
{
	(void)state;
	bank->signature = SIGNATURE_WESTMERE;
	bank_killed_after(program_the_uncore);
	assert_int_equal(bank_at(2, 0x391)->value, 7);
	bank_recover();
	assert_int_equal(bank_at(2, 0x391)->value, 0);
	assert_int_equal(bank_at(2, 0x3c0)->value, 0);
}

static bool ticks, obeys;
static int thaws;

static void obey_commands(void)
{
	uint64_t *control = &bank_at(0, 0x700)->value;

	if (*control & (BIT(63) | BIT(61)))
		ticks = obeys && *control & BIT(61);
	*control &= ~(BIT(63) | BIT(61));
}

static void tick(void *context, double ns)
{
	(void)context, (void)ns;
	bank_at(0, 0xe08)->value += ticks && bank_at(0, 0xe01)->value == 0x400000;
}

static void count_thaw(void *context, int socket)
{
	(void)context, (void)socket;
	thaws++;
}

static void open_by_force(struct msr_session *own)
{
	uncore_open(
		&uncore,
		&(struct uncore_site){ "skylake-sp", NULL, own, cpus, 1, tick, count_thaw, NULL },
		(const char *const[]){ "home.reads_local" }, 1, &err);
}

static size_t freezes_written(void)
{
	size_t count = 0;

	for (size_t i = 0; i < bank->writes; i++)
		count += bank->log[i].reg == 0x700 && bank->log[i].value == (BIT(63) | 0x5);
	return count;
}

static void only_a_freeze_that_was_lifted_is_put_back(void **state)
{
	static const struct {
		bool ticks, obeys, killed;
		size_t freezes;
	} rows[] = {
		{ false, true, true, 1 },
		{ false, true, false, 1 },
		{ true, true, false, 0 },   /* idle, but not frozen */
		{ false, false, false, 0 }, /* silent for another reason */
	};

	(void)state;
	bank->signature = SIGNATURE_SKYLAKE;
	bank->after_write = obey_commands;
	bank_at(0, 0x702)->value = 1;
	bank_at(0, 0x700)->value = 0x5;
	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		ticks = rows[i].ticks;
		obeys = rows[i].obeys;
		bank->writes = 0;
		if (rows[i].killed) {
			bank_killed_after(open_by_force);
			bank_recover();
		} else {
			open_by_force(session = bank_session());
			assert_int_equal(uncore != NULL, obeys);
			finish();
		}
		assert_int_equal(freezes_written(), rows[i].freezes);
		assert_int_equal(bank_at(0, 0x700)->value, 0x5);
	}
	assert_int_equal(thaws, 1);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		BANK_TEST(each_generation_programs_its_last_box),
		BANK_TEST(each_l3_is_programmed_once),
		BANK_TEST(each_die_has_boxes_of_its_own),
		BANK_TEST(a_count_survives_a_wrap),
		BANK_TEST(a_frozen_box_is_thawed_and_frozen_again),
		BANK_TEST(a_box_in_use_on_any_socket_stops_every_write),
		BANK_TEST(an_unbelievable_number_of_boxes_stops_every_write),
		BANK_TEST(a_reprogrammed_select_disturbs_its_unit),
		BANK_TEST(so_does_anything_else_that_silences_it),
		BANK_TEST(the_journal_restores_the_uncore_after_a_kill),
		BANK_TEST(only_a_freeze_that_was_lifted_is_put_back),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
