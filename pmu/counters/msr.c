/* The core counters through raw registers: SDM vol. 3B, 18.2, and AMD's PERF_CTL. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "pmu/counters/counters.h"
#include "pmu/registers.h"

struct setting {
	unsigned cpu;
	uint32_t reg;
	uint64_t value;
};

struct running_total {
	uint64_t last, total;
};

struct raw_counters {
	struct msr_session *session;
	struct pmu pmu;
	unsigned cpu, offcore_cpu;
	uint32_t global_ctrl; /* 0 where each select's own enable bit starts and stops it */
	bool has_status, has_fixed, has_smi_count;
	/* What others left, and we keep: fixed counters that run, and adaptive-PEBS bits. */
	uint64_t kept_fixed, kept_enables, kept_selects[MAX_COUNTERS];

	struct pmu_pass pass;
	uint64_t selects[MAX_COUNTERS]; /* by counter, while running; 0 if unused */
	uint64_t enable_bits;
	bool running, has_run;
	struct running_total general[MAX_COUNTERS], instructions;
	uint64_t smi_count;	 /* at program() */
	uint64_t smis_accounted; /* the same, or when an SMI last explained the global switch */
	char change[64];	 /* what another agent did; empty if nothing */
};

static int get(const struct raw_counters *raw, uint32_t reg, uint64_t *value, struct error *err)
{
	return msr_read(raw->session, raw->cpu, reg, value, err);
}

static int put(const struct raw_counters *raw, uint32_t reg, uint64_t value, struct error *err)
{
	return msr_write(raw->session, raw->cpu, reg, value, err);
}

/* A hypervisor, or a narrow msr-safe mask, drops writes without an error. */
static int put_checked(const struct raw_counters *raw, uint32_t reg, uint64_t value,
		       struct error *err)
{
	return msr_write_checked(raw->session, raw->cpu, reg, value, err);
}

static uint32_t select_msr(const struct raw_counters *raw, unsigned counter)
{
	return family_select_msr(raw->pmu.family, counter);
}

static uint32_t counter_msr(const struct raw_counters *raw, unsigned counter)
{
	return family_counter_msr(raw->pmu.family, counter);
}

/* Sets the global switch to our `bits`, beside those of the shared counters. */
static int switch_checked(const struct raw_counters *raw, uint64_t bits, struct error *err)
{
	for (int tries = GATE_TRIES; tries > 0; tries--) {
		if (put_checked(raw, raw->global_ctrl, bits | raw->kept_enables, err) == 0)
			return 0;
		if (err->kind != ERROR_WRITE_IGNORED)
			break;
	}
	return -1;
}

static bool owns_fixed_0(const struct raw_counters *raw)
{
	return raw->has_fixed && !(raw->kept_fixed & FIXED_CTRL_RINGS(0));
}

static bool counts_instructions(const struct raw_counters *raw)
{
	return owns_fixed_0(raw) ||
	       (raw->kept_fixed & FIXED_CTRL_USR(0) && raw->kept_enables & GLOBAL_FIXED(0));
}

static uint64_t fixed_control(const struct raw_counters *raw)
{
	return raw->kept_fixed | (owns_fixed_0(raw) ? FIXED_CTRL_USR(0) : 0);
}

/* The global switch goes first, so that the journal restores it last. */
static int silence(struct raw_counters *raw, struct error *err)
{
	raw->running = false;
	if (raw->global_ctrl && switch_checked(raw, 0, err) < 0)
		return -1;
	for (unsigned i = 0; i < MAX_COUNTERS; i++) {
		raw->selects[i] = 0;
		if ((raw->pmu.counters & BIT(i)) &&
		    put_checked(raw, select_msr(raw, i), raw->kept_selects[i], err) < 0)
			return -1;
	}
	return raw->has_fixed ? put_checked(raw, IA32_FIXED_CTR_CTRL, raw->kept_fixed, err) : 0;
}

static int load_four_counters(const struct raw_counters *raw, const uint64_t selects[4],
			      struct error *err)
{
	for (unsigned i = 0; i < 4; i++)
		if (put(raw, select_msr(raw, i), selects[i], err) < 0 ||
		    put(raw, counter_msr(raw, i), 0, err) < 0)
			return -1;
	return 0;
}

/* Errata AAK100, AAP53 and BD53: after any change of events, these must run for a moment. */
static int reset_nehalem(const struct raw_counters *raw, struct error *err)
{
	static const uint64_t reset[4] = { 0x4300b5, 0x4300d2, 0x4300b1, 0x4300b1 };
	static const uint64_t cleared[4] = { 0 };

	if (load_four_counters(raw, reset, err) < 0 ||
	    put(raw, raw->global_ctrl, raw->kept_enables | 0xf, err) < 0 ||
	    put(raw, raw->global_ctrl, raw->kept_enables, err) < 0)
		return -1;
	return load_four_counters(raw, cleared, err);
}

/* The merge event counts nothing itself, and must be on whenever its partner is. */
static uint64_t select_now(const struct raw_counters *raw, unsigned counter)
{
	uint64_t select = raw->selects[counter] | raw->kept_selects[counter];

	return raw->global_ctrl || raw->running || select == EVTSEL_MERGE ? select
									  : select & ~EVTSEL_EN;
}

static int program_counter(struct raw_counters *raw, unsigned counter, uint64_t select,
			   struct error *err)
{
	raw->selects[counter] = select;
	raw->enable_bits |= BIT(counter);
	raw->general[counter] = (struct running_total){ 0 };
	if (put_checked(raw, counter_msr(raw, counter), 0, err) < 0)
		return -1;
	return put_checked(raw, select_msr(raw, counter), select_now(raw, counter), err);
}

static int program_slot(struct raw_counters *raw, const struct pmu_slot *slot, struct error *err)
{
	if (slot->event->kind == EVENT_OFFCORE &&
	    msr_write_checked(raw->session, raw->offcore_cpu, MSR_OFFCORE_RSP_0 + slot->offcore,
			      slot->event->offcore, err) < 0)
		return -1;
	if (family_needs_pair(raw->pmu.family, slot->event) &&
	    program_counter(raw, slot->counter + 1, EVTSEL_MERGE, err) < 0)
		return -1;
	return program_counter(raw, slot->counter,
			       family_select(raw->pmu.family, slot->event, slot->offcore), err);
}

static int program_fixed(struct raw_counters *raw, struct error *err)
{
	raw->instructions = (struct running_total){ 0 };
	if (!owns_fixed_0(raw))
		return get(raw, IA32_FIXED_CTR0, &raw->instructions.last, err);
	raw->enable_bits |= GLOBAL_FIXED(0);
	if (put_checked(raw, IA32_FIXED_CTR0, 0, err) < 0)
		return -1;
	return put_checked(raw, IA32_FIXED_CTR_CTRL, fixed_control(raw), err);
}

/* From version 4, nothing counts while the frozen bit is set. */
static int clear_status(const struct raw_counters *raw, struct error *err)
{
	uint64_t status;

	if (get(raw, IA32_PERF_GLOBAL_STATUS, &status, err) < 0)
		return -1;
	status &= raw->enable_bits | (raw->pmu.id.pmu_version >= 4 ? GLOBAL_CTR_FROZEN : 0);
	return status ? put(raw, IA32_PERF_GLOBAL_OVF_CTRL, status, err) : 0;
}

static int raw_program(void *self, const struct pmu_pass *pass, struct error *err)
{
	struct raw_counters *raw = self;
	bool reset = raw->pmu.family->needs_reset && raw->global_ctrl && raw->pmu.id.counters >= 4;

	raw->pass = *pass;
	raw->enable_bits = 0;
	raw->has_run = false;
	raw->change[0] = '\0';
	/* First, so that it takes in every SMI that can undo the writes below. */
	if (raw->has_smi_count && get(raw, MSR_SMI_COUNT, &raw->smi_count, err) < 0)
		return -1;
	raw->smis_accounted = raw->smi_count;
	if (silence(raw, err) < 0 || (reset && reset_nehalem(raw, err) < 0))
		return -1;
	for (size_t i = 0; i < pass->count; i++)
		if (program_slot(raw, &pass->slots[i], err) < 0)
			return -1;
	if (raw->has_fixed && program_fixed(raw, err) < 0)
		return -1;
	return raw->has_status ? clear_status(raw, err) : 0;
}

static uint64_t switch_now(const struct raw_counters *raw)
{
	return raw->kept_enables | (raw->running ? raw->enable_bits : 0);
}

/* Every select and mask that we rely on, with what it should hold now. */
static size_t list_settings(const struct raw_counters *raw, struct setting *settings)
{
	size_t count = 0;

	for (unsigned i = 0; i < MAX_COUNTERS; i++)
		if (raw->pmu.counters & BIT(i))
			settings[count++] = (struct setting){ raw->cpu, select_msr(raw, i),
							      select_now(raw, i) };
	for (size_t i = 0; i < raw->pass.count; i++) {
		const struct pmu_slot *slot = &raw->pass.slots[i];

		if (slot->event->kind == EVENT_OFFCORE)
			settings[count++] = (struct setting){ raw->offcore_cpu,
							      MSR_OFFCORE_RSP_0 + slot->offcore,
							      slot->event->offcore };
	}
	if (raw->has_fixed)
		settings[count++] =
			(struct setting){ raw->cpu, IA32_FIXED_CTR_CTRL, fixed_control(raw) };
	return count;
}

/* The first change is kept until the next program(), since our own next write could hide it. */
static void note_change(struct raw_counters *raw, unsigned cpu, uint32_t reg)
{
	if (!*raw->change)
		snprintf(raw->change, sizeof(raw->change), "MSR 0x%" PRIx32 " of CPU %u changed",
			 reg, cpu);
}

static int check_settings(struct raw_counters *raw, struct error *err)
{
	struct setting settings[MAX_COUNTERS + OFFCORE_REGISTERS + 1];
	size_t count = list_settings(raw, settings);
	uint64_t value;

	for (const struct setting *want = settings; want < settings + count; want++) {
		if (msr_read(raw->session, want->cpu, want->reg, &value, err) < 0)
			return -1;
		if (value != want->value)
			note_change(raw, want->cpu, want->reg);
	}
	return 0;
}

/*
 * With FREEZE_WHILE_SMM, which Linux sets, an SMI leaves every enable bit on. Linux's own writes
 * look the same, so the excuse takes a rise in the SMI count, and each rise excuses once. Returns 1
 * if it was an SMI, having set the switch right.
 */
static int check_switch(struct raw_counters *raw, struct error *err)
{
	uint64_t value, smi_count = raw->smis_accounted;
	uint64_t all = raw->pmu.counters | (raw->has_fixed ? GLOBAL_FIXED(0) : 0);

	if (get(raw, raw->global_ctrl, &value, err) < 0)
		return -1;
	if (value == switch_now(raw))
		return 0;
	if (raw->has_smi_count && get(raw, MSR_SMI_COUNT, &smi_count, err) < 0)
		return -1;
	if (smi_count == raw->smis_accounted || (value & all) != all) {
		note_change(raw, raw->cpu, raw->global_ctrl);
		return 0;
	}
	raw->smis_accounted = smi_count;
	return put(raw, raw->global_ctrl, switch_now(raw), err) < 0 ? -1 : 1;
}

/* Our write would wipe out the evidence that another agent has used the switch, so look first. */
static int set_running(struct raw_counters *raw, bool running, struct error *err)
{
	int status = raw->global_ctrl ? check_switch(raw, err) : check_settings(raw, err);

	/* An SMI started the counters before we did. */
	if (status == 1 && !raw->has_run)
		status = raw_program(raw, &raw->pass, err);
	if (status < 0)
		return -1;
	raw->running = running;
	raw->has_run = true;
	if (raw->global_ctrl)
		return put(raw, raw->global_ctrl, switch_now(raw), err);
	for (size_t i = 0; i < raw->pass.count; i++) {
		unsigned counter = raw->pass.slots[i].counter;

		if (put(raw, select_msr(raw, counter), select_now(raw, counter), err) < 0)
			return -1;
	}
	return 0;
}

static int raw_start(void *self, struct error *err)
{
	return set_running(self, true, err);
}

static int raw_stop(void *self, struct error *err)
{
	return set_running(self, false, err);
}

static int advance(const struct raw_counters *raw, uint32_t reg, unsigned bits,
		   struct running_total *running, struct error *err)
{
	uint64_t now;

	if (get(raw, reg, &now, err) < 0)
		return -1;
	running->total += (now - running->last) & MSR_BITS(MIN(MAX(bits, 32), 64) - 1, 0);
	running->last = now;
	return 0;
}

static void disturb(struct pmu_reading *reading, enum disturbance kind, const char *detail)
{
	reading->disturbance = kind;
	snprintf(reading->detail, sizeof(reading->detail), "%s", detail);
}

static int look_for_disturbance(struct raw_counters *raw, struct pmu_reading *reading,
				struct error *err)
{
	uint64_t status = 0, smi_count = raw->smi_count;

	if ((raw->has_status && get(raw, IA32_PERF_GLOBAL_STATUS, &status, err) < 0) ||
	    check_settings(raw, err) < 0 || (raw->global_ctrl && check_switch(raw, err) < 0) ||
	    (raw->has_smi_count && get(raw, MSR_SMI_COUNT, &smi_count, err) < 0))
		return -1;
	if (*raw->change)
		disturb(reading, DISTURBED_REPROGRAMMED, raw->change);
	else if ((uint32_t)(smi_count - raw->smi_count))
		disturb(reading, DISTURBED_SMI, "a system management interrupt came");
	else if (status & raw->enable_bits)
		disturb(reading, DISTURBED_OVERFLOW, "a counter overflowed");
	return 0;
}

static int raw_read(void *self, struct pmu_reading *reading, struct error *err)
{
	struct raw_counters *raw = self;
	const struct cpu_id *id = &raw->pmu.id;

	*reading = (struct pmu_reading){ .has_instructions = counts_instructions(raw) };
	for (size_t i = 0; i < raw->pass.count; i++) {
		unsigned counter = raw->pass.slots[i].counter;
		struct running_total *running = &raw->general[counter];

		if (advance(raw, counter_msr(raw, counter), id->counter_bits, running, err) < 0)
			return -1;
		reading->values[i] = running->total;
	}
	if (raw->has_fixed &&
	    advance(raw, IA32_FIXED_CTR0, id->fixed_bits, &raw->instructions, err) < 0)
		return -1;
	reading->instructions = raw->instructions.total;
	return look_for_disturbance(raw, reading, err);
}

/*
 * As they were found, since an earlier pass of ours may still be in the registers. A stopped
 * precise event leaves its adaptive bit, which means nothing without PEBS, and which msr-safe may
 * not let us clear.
 */
static int find_what_to_keep(struct raw_counters *raw, struct error *err)
{
	uint64_t select, control, enables;

	for (unsigned i = 0; i < MAX_COUNTERS; i++) {
		if (!(raw->pmu.counters & BIT(i)))
			continue;
		if (msr_read_found(raw->session, raw->cpu, select_msr(raw, i), &select, err) < 0)
			return -1;
		raw->kept_selects[i] = select & EVTSEL_ADAPTIVE;
	}
	if (msr_read_found(raw->session, raw->cpu, IA32_FIXED_CTR_CTRL, &control, err) < 0 ||
	    msr_read_found(raw->session, raw->cpu, raw->global_ctrl, &enables, err) < 0)
		return -1;
	raw->kept_fixed = fixed_fields_shared(control) | (control & FIXED_CTRL_ADAPTIVE);
	for (unsigned j = 0; j < 8; j++)
		if (raw->kept_fixed & FIXED_CTRL_RINGS(j))
			raw->kept_enables |=
				enables & (GLOBAL_FIXED(j) | (j == 3 ? GLOBAL_METRICS : 0));
	return 0;
}

static int take_over(struct raw_counters *raw, struct error *err)
{
	struct error absent; /* a hypervisor or msr-safe may withhold the two optional registers */
	uint64_t value;

	if ((raw->has_fixed && find_what_to_keep(raw, err) < 0) || silence(raw, err) < 0)
		return -1;
	raw->has_smi_count = raw->has_status && get(raw, MSR_SMI_COUNT, &value, &absent) == 0;
	if (raw->has_status && get(raw, IA32_PEBS_ENABLE, &value, &absent) == 0 && value &&
	    put_checked(raw, IA32_PEBS_ENABLE, 0, err) < 0)
		return -1;
	if (!raw->global_ctrl)
		return 0;
	/* The writes around a window are not read back, so prove now that they take. */
	value = raw->pmu.counters | (owns_fixed_0(raw) ? GLOBAL_FIXED(0) : 0);
	return switch_checked(raw, value, err) < 0 ? -1 : switch_checked(raw, 0, err);
}

int counters_open_msr(struct counters *counters, struct msr_session *session, const struct pmu *pmu,
		      unsigned cpu, unsigned offcore_cpu, struct error *err)
{
	/* Closing only frees: the session puts the registers back. */
	static const struct counters_ops ops = { raw_program, raw_start, raw_stop, raw_read, free };
	bool amd = pmu->family->vendor == VENDOR_AMD;
	bool global = pmu->id.pmu_version >= 2;
	struct raw_counters *raw = malloc(sizeof(*raw));

	if (!raw)
		return error_no_memory(err);
	*raw = (struct raw_counters){
		.session = session,
		.pmu = *pmu,
		.cpu = cpu,
		.offcore_cpu = offcore_cpu,
		.global_ctrl = global ? (amd ? AMD_PERF_GLOBAL_CTL : IA32_PERF_GLOBAL_CTRL) : 0,
		.has_status = global && !amd,
		.has_fixed = pmu->id.fixed_counters > 0,
	};
	if (take_over(raw, err) < 0) {
		free(raw);
		return -1;
	}
	*counters = (struct counters){ &ops, raw };
	return 0;
}
