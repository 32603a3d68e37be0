/* Whether a CPU's counters are free, and within reach. Nothing here writes. */
#include <inttypes.h>
#include <stdio.h>

#include "pmu/counters/counters.h"
#include "pmu/registers.h"

/* More than we use, since the global switch would stop another owner's too. */
#define ADJACENT_SELECTS 10

struct owner {
	const char *name, *remedy;
};

/* The kernel asks for an interrupt on overflow; tools that poll, and most firmware, do not. */
static struct owner likely_owner(const struct pmu *pmu, bool interrupts, bool cycles)
{
	if (!interrupts)
		return (struct owner){
			"a tool that writes registers itself (LIKWID, PCM), or firmware",
			"stop it, choose another --cpu"
		};
	if (cycles && pmu->watchdog_runs)
		return (struct owner){ "the NMI watchdog",
				       "run 'sysctl kernel.nmi_watchdog=0', use --backend perf" };
	return (struct owner){ "perf or another perf_event user", "stop it, use --backend perf" };
}

static int report_busy(unsigned cpu, const char *name, uint32_t reg, uint64_t value,
		       struct owner owner, struct error *err)
{
	error_set(err, ERROR_COUNTERS_TAKEN, "",
		  "CPU %u has a counter in use: %s (MSR 0x%" PRIx32 ") is 0x%" PRIx64
		  ", probably set by %s",
		  cpu, name, reg, value, owner.name);
	return error_remedy(err, "%s, or take the counters with --force", owner.remedy);
}

static int check_fixed(const struct msr *device, const struct pmu *pmu, unsigned cpu,
		       struct error *err)
{
	enum {
		CYCLES = 1,
	};
	uint64_t value;

	if (device->ops->read(device->self, cpu, IA32_FIXED_CTR_CTRL, &value, err) < 0)
		return -1;
	/* Every field, since from version 5 there may be more counters than CPUID's count. */
	for (unsigned j = 0; j < 8; j++)
		if (value & ~fixed_fields_shared(value) & FIXED_CTRL_RINGS(j))
			return report_busy(cpu, "IA32_FIXED_CTR_CTRL", IA32_FIXED_CTR_CTRL, value,
					   likely_owner(pmu, true, j == CYCLES), err);
	return 0;
}

/*
 * Only the enable bit shows an owner. Linux leaves IA32_PERF_GLOBAL_CTRL all on, and leaves the
 * interrupt bit in the select of an event that it has stopped (x86_pmu_disable_event).
 */
int counters_check_free(const struct msr *device, const struct pmu *pmu, unsigned cpu,
			struct error *err)
{
	bool amd = pmu->family->vendor == VENDOR_AMD;

	for (unsigned i = 0; i < MIN(pmu->id.counters, ADJACENT_SELECTS); i++) {
		uint32_t reg = family_select_msr(pmu->family, i);
		char name[32];
		uint64_t value;

		if (device->ops->read(device->self, cpu, reg, &value, err) < 0)
			return -1;
		if (!(value & EVTSEL_EN))
			continue;
		snprintf(name, sizeof(name), "%s%u", amd ? "PERF_CTL" : "IA32_PERFEVTSEL", i);
		return report_busy(cpu, name, reg, value,
				   likely_owner(pmu, value & EVTSEL_INT,
						(value & EVTSEL_EVENT) == (amd ? 0x76 : 0x3c)),
				   err);
	}
	return pmu->id.fixed_counters ? check_fixed(device, pmu, cpu, err) : 0;
}

uint32_t counters_find_leftover(const struct msr *device, const struct pmu *pmu, unsigned cpu)
{
	for (unsigned i = 0; i < MIN(pmu->id.counters, MAX_COUNTERS); i++) {
		uint32_t reg = family_select_msr(pmu->family, i);
		struct error ignored;
		uint64_t value;

		/* What the kernel's own events leave behind is not worth a word. */
		if (device->ops->read(device->self, cpu, reg, &value, &ignored) == 0 &&
		    (value & EVTSEL_EVENT) && !(value & (EVTSEL_EN | EVTSEL_INT)))
			return reg;
	}
	return 0;
}

/* A register that cannot be read cannot be journaled, and so not written either. */
int counters_check_reachable(const struct msr *device, const struct pmu *pmu, unsigned cpu,
			     struct error *err)
{
	bool amd = pmu->family->vendor == VENDOR_AMD, global = pmu->id.pmu_version >= 2;
	uint32_t needed[3 + OFFCORE_REGISTERS + MAX_COUNTERS] = {
		global ? (amd ? AMD_PERF_GLOBAL_CTL : IA32_PERF_GLOBAL_CTRL) : 0,
		global && !amd ? IA32_PERF_GLOBAL_STATUS : 0,
		pmu->id.fixed_counters ? IA32_FIXED_CTR0 : 0,
	};
	size_t count = 3;
	uint64_t value;

	for (unsigned i = 0; i < pmu->offcore_count && !pmu->id.hypervisor; i++)
		needed[count++] = MSR_OFFCORE_RSP_0 + i;
	for (unsigned i = 0; i < MAX_COUNTERS; i++)
		if (pmu->counters & BIT(i))
			needed[count++] = family_counter_msr(pmu->family, i);
	for (size_t i = 0; i < count; i++)
		if (needed[i] && device->ops->read(device->self, cpu, needed[i], &value, err) < 0)
			return -1;
	return 0;
}
