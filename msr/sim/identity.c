/* CPUID, as far as it tells of the model, its instruction sets and its PMU. */
#include <stdio.h>
#include <string.h>

#include "msr/sim/state.h"

#define EXTENDED 0x80000000

static struct cpuid_leaf vendor(const struct model *model, uint32_t highest)
{
	uint32_t name[3];

	memcpy(name, model->pmu->amd ? "AuthenticAMD" : "GenuineIntel", sizeof(name));
	return (struct cpuid_leaf){ highest, name[0], name[2], name[1] };
}

static struct cpuid_leaf signature(const struct model *model, const struct faults *faults)
{
	const uint32_t perf_capabilities = BIT(15), avx = MSR_BITS(28, 26); /* with XSAVE */
	const uint32_t fma = BIT(12);
	const uint32_t tsc_msr_clflush_sse2 = BIT(4) | BIT(5) | BIT(19) | BIT(25) | BIT(26);
	unsigned family = faults->family ? faults->family : model->family;
	unsigned number = faults->family ? faults->model : model->number;
	unsigned base_family = MIN(family, 0xf);

	return (struct cpuid_leaf){
		.eax = model->stepping | (number & 0xf) << 4 | base_family << 8 |
		       (number >> 4) << 16 | (family - base_family) << 20,
		.ecx = (model->vector_bytes >= 32 ? avx | fma : 0) |
		       (model->pmu->amd ? 0 : perf_capabilities),
		.edx = tsc_msr_clflush_sse2,
	};
}

static struct cpuid_leaf wide_vectors(const struct model *model)
{
	const uint32_t avx2 = BIT(5), avx512 = BIT(16), hybrid = BIT(15);

	return (struct cpuid_leaf){
		.ebx = (model->vector_bytes >= 32 ? avx2 : 0) |
		       (model->vector_bytes >= 64 ? avx512 : 0),
		.edx = model->e_cores ? hybrid : 0,
	};
}

static struct cpuid_leaf core_type(const struct sim *sim)
{
	bool atom = sim->cpus[sim->pinned].core->pmu != sim->model->pmu;

	return (struct cpuid_leaf){ .eax = (atom ? 0x20 : 0x40) << 24 | 1 };
}

static struct cpuid_leaf architectural_pmu(const struct core_pmu *pmu)
{
	const uint32_t events = 7, any_thread_deprecated = BIT(15);

	return (struct cpuid_leaf){
		.eax = pmu->version | pmu->counters << 8 | pmu->width << 16 | events << 24,
		.ebx = pmu == &sim_nehalem_pmu ? BIT(6) : 0, /* mispredictions: erratum AAJ80 */
		.ecx = pmu->version >= 5 ? BIT(pmu->fixed_counters) - 1 : 0,
		.edx = pmu->fixed_counters | pmu->width << 5 |
		       (pmu->version >= 5 ? any_thread_deprecated : 0),
	};
}

/* PerfMonV2: how many counters the core, the fabric and the active memory controllers have. */
static struct cpuid_leaf amd_pmu(const struct core_pmu *pmu)
{
	const struct box_type *umc = &sim_zen5_umc;

	return (struct cpuid_leaf){
		.eax = BIT(0),
		.ebx = pmu->counters | sim_zen5_fabric.counters << 10 |
		       (umc->count * umc->counters) << 16,
		.ecx = BIT(umc->count) - 1,
	};
}

static unsigned last_extended_leaf(const struct core_pmu *pmu)
{
	if (!pmu->amd)
		return 4;
	if (pmu->version)
		return 0x22;
	return pmu->prefetch.msr ? 0x21 : 0x20;
}

static struct cpuid_leaf brand(const struct model *model, unsigned part)
{
	struct cpuid_leaf parts[3] = { 0 };

	snprintf((char *)parts, sizeof(parts), "%s", model->brand);
	return parts[part];
}

/* Intel's CPUs have it from Broadwell on. */
static bool has_prefetchw(const struct model *model)
{
	return model->vector_bytes >= 32 && model->pmu != &sim_haswell_pmu;
}

static struct cpuid_leaf query(void *self, uint32_t leaf, uint32_t subleaf)
{
	const uint32_t core_fabric_and_l3_counters = BIT(23) | BIT(24) | BIT(28);
	const uint32_t prefetch_control = BIT(13), prefetchw = BIT(8);
	const struct sim *sim = self;
	const struct model *model = sim->model;
	const struct cpuid_leaf none = { 0 };
	bool amd = model->pmu->amd;

	switch (leaf) {
	case 0:
		return vendor(model, model->e_cores ? 0x1a : 0xb);
	case 1:
		return signature(model, &sim->faults);
	case 7:
		return subleaf ? none : wide_vectors(model);
	case 0xa:
		/* Both kinds of core report what they have in common. */
		return amd ? none
			   : architectural_pmu((model->e_cores ? model->e_cores : model)->pmu);
	case 0x1a:
		return model->e_cores ? core_type(sim) : none;
	case EXTENDED:
		return (struct cpuid_leaf){ .eax = EXTENDED + last_extended_leaf(model->pmu) };
	case EXTENDED + 1:
		return (struct cpuid_leaf){ .ecx = (amd ? core_fabric_and_l3_counters : 0) |
						   (has_prefetchw(model) ? prefetchw : 0) };
	case EXTENDED + 2:
	case EXTENDED + 3:
	case EXTENDED + 4:
		return brand(model, leaf - (EXTENDED + 2));
	case EXTENDED + 0x21:
		return (struct cpuid_leaf){ .eax = amd && model->pmu->prefetch.msr
							   ? prefetch_control
							   : 0 };
	case EXTENDED + 0x22:
		return amd && model->pmu->version ? amd_pmu(model->pmu) : none;
	default:
		return none;
	}
}

struct cpuid sim_cpuid(struct sim *sim)
{
	return (struct cpuid){ query, sim };
}
