/* The register file of a core: which MSRs exist, which bits they take, and what a write does. */
#include <inttypes.h>
#include <string.h>

#include "msr/sim/state.h"

/* SDM vol. 4, architectural MSRs. */
#define MSR_TSC		      0x10
#define MSR_SMI_COUNT	      0x34
#define MSR_PMC0	      0xc1
#define MSR_MISC_ENABLE	      0x1a0
#define MSR_DEBUGCTL	      0x1d9
#define MSR_FIXED_CTR0	      0x309
#define MSR_PERF_CAPABILITIES 0x345
#define MSR_GLOBAL_STATUS     0x38e
#define MSR_GLOBAL_OVF_CTRL   0x390
#define MSR_GLOBAL_STATUS_SET 0x391
#define MSR_GLOBAL_INUSE      0x392
#define MSR_PEBS_ENABLE	      0x3f1
#define MSR_A_PMC0	      0x4c1
#define MSR_AMD_LEGACY_CTL0   0xc0010000
#define MSR_AMD_LEGACY_CTR0   0xc0010004
#define MSR_AMD_GLOBAL_STATUS 0xc0000300
#define MSR_AMD_GLOBAL_CLEAR  0xc0000302
#define AMD_LEGACY_COUNTERS   4

#define CAPABILITY_FULL_WIDTH BIT(13)
#define GLOBAL_TOPDOWN	      BIT(48)
#define MISC_TURBO_DISABLE    BIT(38)
#define SMIS_DURING_BOOT      3

uint64_t sim_counter_bits(const struct core_pmu *pmu)
{
	return (BIT(pmu->counters) - 1) | (BIT(pmu->fixed_counters) - 1) << GLOBAL_FIXED_SHIFT;
}

uint64_t sim_global_bits(const struct core_pmu *pmu)
{
	return sim_counter_bits(pmu) | (pmu->fixed_counters > 3 ? GLOBAL_TOPDOWN : 0);
}

static uint64_t status_bits(const struct core_pmu *pmu)
{
	return sim_global_bits(pmu) | MSR_BITS(63, 61) |
	       (pmu->version >= 4 ? BIT(55) | MSR_BITS(60, 58) : 0);
}

static uint64_t fixed_control_bits(const struct core_pmu *pmu)
{
	uint64_t nibbles = BIT(4 * pmu->fixed_counters) - 1;

	return pmu->version >= 5 ? (nibbles & ~(FIXED_ANY_THREAD * 0x1111)) | FIXED_ADAPTIVE
				 : nibbles;
}

static uint64_t counters_in_use(const struct core_pmu *pmu, const struct cpu *cpu)
{
	uint64_t bits = cpu->pebs_enable || (cpu->fixed_control & 0x8888) ? BIT(63) : 0;

	for (unsigned i = 0; i < pmu->counters; i++) {
		bits |= cpu->selects[i] & SELECT_EVENT ? BIT(i) : 0;
		bits |= cpu->selects[i] & SELECT_INTERRUPT ? BIT(63) : 0;
	}
	for (unsigned i = 0; i < pmu->fixed_counters; i++)
		if ((cpu->fixed_control >> (4 * i)) & (FIXED_KERNEL | FIXED_USER))
			bits |= BIT(GLOBAL_FIXED_SHIFT + i);
	return bits;
}

static bool find_intel_control(struct sim *sim, struct cpu *cpu, uint32_t number,
			       struct sim_register *found)
{
	const struct core_pmu *pmu = cpu->core->pmu;
	uint64_t *misc_enable = &sim->packages[cpu->core->package].misc_enable;

	switch (number) {
	case MSR_SMI_COUNT:
		return sim_constant(found, SMIS_DURING_BOOT + sim->smi_count);
	case MSR_MISC_ENABLE:
		return sim_stored(found, misc_enable,
				  MSR_BITS(23, 0) | BIT(34) | MISC_TURBO_DISABLE, REGISTER_PLAIN);
	case MSR_DEBUGCTL:
		return sim_stored(found, &cpu->debug_control, MSR_BITS(1, 0) | MSR_BITS(14, 6),
				  REGISTER_PLAIN);
	case MSR_PERF_CAPABILITIES:
		return sim_constant(found, pmu->full_width_writes ? CAPABILITY_FULL_WIDTH : 0);
	case MSR_FIXED_CTR_CTRL:
		return sim_stored(found, &cpu->fixed_control, fixed_control_bits(pmu),
				  REGISTER_PLAIN);
	case MSR_GLOBAL_STATUS:
		return sim_constant(found, cpu->global_status);
	case MSR_GLOBAL_CTRL:
		return sim_stored(found, &cpu->global_control, sim_global_bits(pmu),
				  REGISTER_PLAIN);
	case MSR_GLOBAL_OVF_CTRL:
		return sim_stored(found, &cpu->global_status, status_bits(pmu), REGISTER_CLEARS);
	case MSR_GLOBAL_STATUS_SET:
		return pmu->version >= 4 &&
		       sim_stored(found, &cpu->global_status, status_bits(pmu), REGISTER_SETS);
	case MSR_GLOBAL_INUSE:
		return pmu->version >= 4 && sim_constant(found, counters_in_use(pmu, cpu));
	case MSR_PEBS_ENABLE:
		return sim_stored(found, &cpu->pebs_enable,
				  (BIT(pmu->counters) - 1) | MSR_BITS(35, 32), REGISTER_PLAIN);
	default:
		return false;
	}
}

/* Below its base a register's index wraps round to a large number. */
static bool find_intel(struct sim *sim, struct cpu *cpu, uint32_t number,
		       struct sim_register *found)
{
	const struct core_pmu *pmu = cpu->core->pmu;
	uint64_t width = BIT(pmu->width) - 1;
	uint32_t select = number - MSR_PERFEVTSEL0, counter = number - MSR_PMC0;
	uint32_t alias = number - MSR_A_PMC0, fixed = number - MSR_FIXED_CTR0;
	uint32_t offcore = number - MSR_OFFCORE_RSP_0;

	if (select < pmu->counters)
		return sim_stored(found, &cpu->selects[select], pmu->select_valid, REGISTER_PLAIN);
	if (counter < pmu->counters)
		return sim_stored(found, &cpu->general[counter].value, width,
				  REGISTER_SIGN_EXTENDS);
	if (alias < pmu->counters && pmu->full_width_writes)
		return sim_stored(found, &cpu->general[alias].value, width, REGISTER_PLAIN);
	if (fixed < pmu->fixed_counters)
		return sim_stored(found, &cpu->fixed[fixed].value, width, REGISTER_PLAIN);
	if (offcore < pmu->offcore.registers)
		return sim_stored(found, &sim_offcore_registers(sim, cpu)[offcore],
				  pmu->offcore.valid[offcore], REGISTER_PLAIN);
	return find_intel_control(sim, cpu, number, found);
}

static bool find_amd(const struct core_pmu *pmu, struct cpu *cpu, uint32_t number,
		     struct sim_register *found)
{
	uint32_t offset = number - MSR_AMD_PERF_CTL0;

	if (pmu->version && number == MSR_AMD_GLOBAL_STATUS)
		return sim_constant(found, cpu->global_status);
	if (pmu->version && number == MSR_AMD_GLOBAL_CTL)
		return sim_stored(found, &cpu->global_control, sim_counter_bits(pmu),
				  REGISTER_PLAIN);
	if (pmu->version && number == MSR_AMD_GLOBAL_CLEAR)
		return sim_stored(found, &cpu->global_status, sim_counter_bits(pmu),
				  REGISTER_CLEARS);
	if (number - MSR_AMD_LEGACY_CTL0 < AMD_LEGACY_COUNTERS)
		offset = 2 * (number - MSR_AMD_LEGACY_CTL0);
	else if (number - MSR_AMD_LEGACY_CTR0 < AMD_LEGACY_COUNTERS)
		offset = 2 * (number - MSR_AMD_LEGACY_CTR0) + 1;
	if (offset >= 2 * pmu->counters)
		return false;
	if (offset % 2)
		return sim_stored(found, &cpu->general[offset / 2].value, BIT(pmu->width) - 1,
				  REGISTER_PLAIN);
	return sim_stored(found, &cpu->selects[offset / 2], pmu->select_valid, REGISTER_PLAIN);
}

bool sim_find_register(struct sim *sim, unsigned cpu, uint32_t number, struct sim_register *found)
{
	struct cpu *thread = &sim->cpus[cpu];
	const struct core_pmu *pmu = thread->core->pmu;

	if (number == MSR_TSC)
		return sim_constant(found, sim->elapsed_ns * sim->model->ghz);
	if (pmu->prefetch.msr && number == pmu->prefetch.msr)
		return sim_stored(found, &thread->core->prefetch_control, pmu->prefetch.valid,
				  REGISTER_PLAIN);
	return (pmu->amd ? find_amd(pmu, thread, number, found)
			 : find_intel(sim, thread, number, found)) ||
	       sim_find_box_register(sim, cpu, number, found);
}

/* The workaround for AAK100, AAP53 and BD53: all four counters run these for a moment. */
static void watch_for_reset(const struct sim *sim, struct cpu *cpu)
{
	static const uint64_t sequence[] = { 0x4300b5, 0x4300d2, 0x4300b1, 0x4300b1 };

	for (unsigned i = 0; i < ARRAY_SIZE(sequence); i++)
		if (cpu->selects[i] != sequence[i] || !sim_counter_running(sim, cpu, i))
			return;
	memset(cpu->latched, 0, sizeof(cpu->latched));
}

bool sim_drops_write(const struct sim *sim, unsigned cpu, uint32_t number)
{
	for (size_t i = 0; i < sim->cpu_faults[cpu].dropped_count; i++)
		if (sim->cpu_faults[cpu].dropped_writes[i] == number)
			return true;
	return false;
}

bool sim_write_register(struct sim *sim, unsigned cpu, uint32_t number, uint64_t value)
{
	struct sim_register reg;

	if (!sim_find_register(sim, cpu, number, &reg) || reg.action == REGISTER_READ_ONLY)
		return false;
	if (sim_drops_write(sim, cpu, number))
		return true;
	if (reg.action == REGISTER_SIGN_EXTENDS)
		value = (uint64_t)(int64_t)(int32_t)value & reg.valid;
	if (value & ~reg.valid)
		return false;
	switch (reg.action) {
	case REGISTER_CLEARS:
		*reg.value &= ~value;
		break;
	case REGISTER_SETS:
		*reg.value |= value;
		break;
	case REGISTER_BOX_CONTROL:
		sim_write_box_control(reg.box, value);
		break;
	case REGISTER_FREEZE_COMMAND:
		if (value)
			*reg.value = value & reg.box->type->msrs.global_freeze;
		break;
	default:
		*reg.value = value;
	}
	watch_for_reset(sim, &sim->cpus[cpu]);
	return true;
}

static int check_cpu(const struct sim *sim, unsigned cpu, struct error *err)
{
	if (cpu < sim->cpu_count)
		return 0;
	return error_set(err, ERROR_UNAVAILABLE, "choose a CPU that it has",
			 "the simulated %s has no CPU %u", sim->model->name, cpu);
}

static int read_hook(void *self, unsigned cpu, uint32_t number, uint64_t *value, struct error *err)
{
	struct sim *sim = self;
	struct sim_register reg;

	if (check_cpu(sim, cpu, err) < 0)
		return -1;
	sim_end_window(sim);
	if (!sim_find_register(sim, cpu, number, &reg))
		return error_set(err, ERROR_UNAVAILABLE, "check that the profile matches the CPU",
				 "cannot read MSR %#" PRIx32
				 " on simulated CPU %u: no such register",
				 number, cpu);

	bool command = reg.action == REGISTER_CLEARS || reg.action == REGISTER_SETS ||
		       reg.action == REGISTER_FREEZE_COMMAND;

	*value = reg.value && !command ? *reg.value : reg.constant;
	return 0;
}

/* Under `pebs-leftover`, the bits that msr-safe would not let a write change. */
static uint64_t leftover_bits(const struct sim *sim, unsigned cpu, uint32_t number)
{
	uint32_t select = number - MSR_PERFEVTSEL0;

	if (!sim->cpu_faults[cpu].pebs_leftover)
		return 0;
	if (select < sim->cpus[cpu].core->pmu->counters)
		return sim->cpus[cpu].selects[select] & SELECT_ADAPTIVE;
	return number == MSR_FIXED_CTR_CTRL ? sim->cpus[cpu].fixed_control & FIXED_ADAPTIVE : 0;
}

static int write_hook(void *self, unsigned cpu, uint32_t number, uint64_t value, struct error *err)
{
	struct sim *sim = self;

	if (check_cpu(sim, cpu, err) < 0)
		return -1;
	sim_end_window(sim);
	if (sim_write_register(sim, cpu, number, value | leftover_bits(sim, cpu, number)))
		return 0;
	return error_set(err, ERROR_UNAVAILABLE, "check that the profile matches the CPU",
			 "cannot write %#" PRIx64 " to MSR %#" PRIx32
			 " on simulated CPU %u: the register is absent or read-only, or a reserved "
			 "bit is set",
			 value, number, cpu);
}

static void close_hook(void *self)
{
	(void)self;
}

struct msr sim_registers(struct sim *sim)
{
	static const struct msr_ops ops = { "simulated", read_hook, write_hook, close_hook };

	return (struct msr){ &ops, sim };
}
