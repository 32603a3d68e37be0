/* Whole audits of a simulated machine, on a host that withholds things and gets in the way. */
#include <math.h>

#include "bench/commands/audit.h"
#include "bench/judge/judge.h"
#include "bench/record/record.h"
#include "pmu/registers.h"
#include "tests/unit/unit.h"

#define ENDLESS 1000

static struct session session;
static struct record *record;
static struct error err;
static const struct machine_ops *real_ops;
static struct msr registers;

static struct {
	bool closed[2];	 /* by route */
	uint32_t hidden; /* a register that cannot be reached */
	bool filters;	 /* a select takes any event, but only architectural ones count */
	uint64_t selects[4];
	unsigned smis, preemptions, migrations; /* windows still to disturb, after the preflight */
	uint64_t smi_count, preempted, sibling_share, ticks;
	uint64_t sibling_prefetch; /* its control, as the last window found it */
	bool in_window;
} host;

static bool strikes(unsigned *windows_left)
{
	return session.prefetch == PREFETCH_OFF && *windows_left && (*windows_left)--;
}

static int hidden(uint32_t reg, struct error *error)
{
	return error_set(error, ERROR_UNAVAILABLE, "ask for it", "MSR %#x is withheld", reg);
}

static uint64_t *filtered_select(uint32_t reg)
{
	return host.filters && reg - IA32_PERFEVTSEL0 < 4 ? &host.selects[reg - IA32_PERFEVTSEL0]
							  : NULL;
}

static int host_read(void *self, unsigned cpu, uint32_t reg, uint64_t *value, struct error *error)
{
	int status = reg == host.hidden ? hidden(reg, error)
					: registers.ops->read(self, cpu, reg, value, error);

	if (reg == MSR_SMI_COUNT)
		*value = host.smi_count;
	if (filtered_select(reg))
		*value = *filtered_select(reg);
	return status;
}

static int host_write(void *self, unsigned cpu, uint32_t reg, uint64_t value, struct error *error)
{
	/* The last three are Westmere's reset sequence, which a real host sees to itself. */
	static const uint8_t admitted[] = { 0x2e, 0x3c, 0xc0, 0xb5, 0xd2, 0xb1 };

	if (filtered_select(reg)) {
		*filtered_select(reg) = value;
		value = memchr(admitted, (int)(value & EVTSEL_EVENT), sizeof(admitted)) ? value : 0;
	}
	return reg == host.hidden ? hidden(reg, error)
				  : registers.ops->write(self, cpu, reg, value, error);
}

static int host_open(void *self, struct msr *device, enum msr_route route, unsigned cpu,
		     struct error *error)
{
	static struct msr_ops ops[] = { { "msr", host_read, host_write, NULL },
					{ "msr-safe", host_read, host_write, NULL } };

	(void)self, (void)cpu;
	if (host.closed[route])
		return error_set(error, ERROR_UNAVAILABLE, "open it", "%s is closed",
				 ops[route].name);
	ops[route].close = registers.ops->close;
	*device = (struct msr){ &ops[route], registers.self };
	return 0;
}

static uint64_t peek(unsigned cpu, uint32_t reg)
{
	uint64_t value;

	assert_ok(registers.ops->read(registers.self, cpu, reg, &value, &err));
	return value;
}

static void poke(unsigned cpu, uint32_t reg, uint64_t value)
{
	assert_ok(registers.ops->write(registers.self, cpu, reg, value, &err));
}

static unsigned neighbour(bool same_core)
{
	const struct topology_cpu *cpu = session.machine.topology.cpus;

	while (cpu == session.reader || cpu->l2 != session.reader->l2 ||
	       (cpu->core == session.reader->core) != same_core)
		cpu++;
	return cpu->id;
}

/* It is asked once before each window and once after. */
static void host_whereabouts(void *self, unsigned *cpu, uint64_t *preemptions)
{
	real_ops->whereabouts(self, cpu, preemptions);
	if (host.in_window) {
		host.smi_count += strikes(&host.smis);
		host.preempted += strikes(&host.preemptions);
		*cpu += strikes(&host.migrations);
	}
	if (session.options.force)
		host.sibling_prefetch = peek(neighbour(true), MSR_MISC_FEATURE_CONTROL);
	host.in_window = !host.in_window;
	*preemptions = host.preempted;
}

static void host_cpu_ticks(void *self, unsigned cpu, uint64_t *busy, uint64_t *total)
{
	(void)self, (void)cpu;
	*total = host.ticks += 100;
	*busy = *total * host.sibling_share / 100;
}

static void survey(const char *machine)
{
	static struct machine_ops ops;

	session_close(&session);
	record_free(record);
	record = record_new("run", ORIGIN_SIMULATED);
	record->run.settings.repeat = 1;
	memset(&host, 0, sizeof(host));
	assert_ok(session_open(
		&session, &(struct session_options){ .simulate = machine, .cpu = -1, .seed = 1 },
		&record->run, &err));
	real_ops = session.machine.ops;
	assert_ok(real_ops->open_registers(session.machine.self, &registers, MSR_DRIVER, 0, &err));
	ops = *real_ops;
	ops.open_registers = host_open;
	ops.whereabouts = host_whereabouts;
	ops.cpu_ticks = host_cpu_ticks;
	session.machine.ops = &ops;
}

static const char *claim(void)
{
	if (session_claim(&session, &err) < 0)
		return err.cause;
	return session.registers ? msr_session_device(session.registers)->ops->name : "perf";
}

static const struct measurement *audit_local_chase(enum verdict expected)
{
	static struct experiment chase = { .name = "chase-local" }, *only = &chase;

	audit_measure(&session, &(struct experiments){ &only, 1 }, PREFETCH_OFF, NULL);
	judge(&record->run, &record->findings);
	assert_int_equal(record->findings.verdict, expected);
	return record->run.measurements.at[0];
}

static size_t discarded_windows(const struct measurement *measurement)
{
	size_t count = 0;

	for_each (window, measurement->windows)
		count += window.discarded != NULL;
	return count;
}

static void assert_lost_to(const char *cause, const char *text)
{
	assert_int_equal(audit_local_chase(VERDICT_UNTESTED)->totals.count, 0);
	for_each (finding, record->findings.all)
		if (text_is(finding->cause, cause) && strstr(finding->text, text))
			return;
	fail_msg("no finding of %s says \"%s\"", cause, text);
}

static void auto_tries_msr_then_msr_safe_then_perf(void **state)
{
	static const char *const order[] = { "msr", "msr-safe", "perf" };

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(order); i++) {
		survey("westmere-ep");
		host.closed[MSR_DRIVER] = i > 0;
		host.closed[MSR_SAFE] = i > 1;
		assert_string_equal(claim(), order[i]);
	}
	survey("westmere-ep");
	host.closed[MSR_DRIVER] = host.closed[MSR_SAFE] = true;
	session.options.backend = BACKEND_MSR;
	assert_string_equal(claim(), "msr is closed");
}

static void a_busy_counter_stops_the_run_where_registers_are_shared(void **state)
{
	(void)state;
	survey("westmere-ep");
	poke(neighbour(true), IA32_PERFEVTSEL0, 0x5301b7);
	assert_contains(claim(), "that CPU shares registers with");
	assert_int_equal(err.kind, ERROR_COUNTERS_TAKEN);

	survey("knights-landing");
	poke(neighbour(false), IA32_PERFEVTSEL0, 0x5301b7);
	assert_contains(claim(), "that CPU shares registers with");

	survey("westmere-ep");
	poke(0, IA32_PERFEVTSEL0, 0x5301b7);
	assert_string_equal(claim(), "msr");
}

static void force_takes_shared_registers_and_gives_them_back(void **state)
{
	(void)state;
	survey("westmere-ep");
	poke(neighbour(true), MSR_OFFCORE_RSP_0, 0x2002);
	poke(neighbour(true), IA32_PERFEVTSEL0, 0x5301b7);
	session.options.force = true;
	audit_local_chase(VERDICT_PASS);
	assert_int_equal(host.sibling_prefetch, 0xf);
	assert_int_equal(peek(neighbour(true), MSR_OFFCORE_RSP_0), 0x2002);
	assert_int_equal(peek(neighbour(true), MSR_MISC_FEATURE_CONTROL), 0);
}

static void a_disturbed_window_is_repeated_but_not_for_ever(void **state)
{
	const struct {
		unsigned *windows;
		const char *cause, *text;
	} rows[] = {
		{ &host.smis, CAUSE_NOISE, "system management interrupt" },
		{ &host.preemptions, CAUSE_NOISE, "another task ran" },
		{ &host.migrations, CAUSE_PLACEMENT, "moved off CPU" },
	};

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		survey("nehalem");
		*rows[i].windows = 3; /* the first of all is an empty one */
		assert_int_equal(audit_local_chase(VERDICT_PASS)->conditions->retries, 3);
		assert_int_equal(discarded_windows(record->run.measurements.at[0]), 3);
		survey("nehalem");
		*rows[i].windows = ENDLESS;
		assert_lost_to(rows[i].cause, rows[i].text);
		assert_int_equal(*rows[i].windows, ENDLESS - 10);
		assert_int_equal(discarded_windows(record->run.measurements.at[0]), 10);
	}
}

static void a_busy_sibling_is_noise(void **state)
{
	(void)state;
	survey("westmere-ep");
	host.sibling_share = 2;
	audit_local_chase(VERDICT_PASS);
	survey("westmere-ep");
	host.sibling_share = 90;
	assert_lost_to(CAUSE_NOISE, "SMT sibling");
}

static void a_vm_is_audited_with_what_it_has(void **state)
{
	(void)state;
	for (int filters = 0; filters <= 1; filters++) {
		survey("westmere-ep");
		session.pmu.id.hypervisor = session.hardware->hypervisor = true;
		host.hidden = MSR_OFFCORE_RSP_0;
		host.filters = filters;

		const struct totals *totals = &audit_local_chase(VERDICT_PASS)->totals;

		assert_true(total_of(totals, ROLE(LLC_MISSES)) >= 65536);
		assert_true(isnan(total_of(totals, ROLE_FROM(READ, ANY_MISS))));
		assert_int_equal(!isnan(total_of(totals, ROLE_FROM(LOAD, ANY_MISS))), !filters);
	}
}

static void perf_stands_in_for_a_register_that_is_withheld(void **state)
{
	static const uint32_t needed[] = {
		IA32_PERFEVTSEL0, IA32_PERF_GLOBAL_CTRL,   IA32_PMC0,
		IA32_FIXED_CTR0,  IA32_PERF_GLOBAL_STATUS, MSR_OFFCORE_RSP_0 + 1
	};

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(needed); i++) {
		survey("westmere-ep");
		host.hidden = needed[i];
		assert_string_equal(claim(), "perf");
	}
}

static int close_session(void **state)
{
	(void)state;
	session_close(&session);
	record_free(record);
	return 0;
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(auto_tries_msr_then_msr_safe_then_perf),
		cmocka_unit_test(perf_stands_in_for_a_register_that_is_withheld),
		cmocka_unit_test(a_busy_counter_stops_the_run_where_registers_are_shared),
		cmocka_unit_test(force_takes_shared_registers_and_gives_them_back),
		cmocka_unit_test(a_disturbed_window_is_repeated_but_not_for_ever),
		cmocka_unit_test(a_busy_sibling_is_noise),
		cmocka_unit_test(a_vm_is_audited_with_what_it_has),
	};

	return cmocka_run_group_tests(tests, NULL, close_session);
}
