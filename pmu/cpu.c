#include "pmu/cpu.h"

#include <stdio.h>
#include <string.h>

#include "msr/base/util.h"

static struct cpuid_leaf leaf(const struct cpuid *cpuid, uint32_t number)
{
	return cpuid->query(cpuid->self, number, 0);
}

static enum vendor read_vendor(const struct cpuid *cpuid)
{
	struct cpuid_leaf first = leaf(cpuid, 0);
	const uint32_t name[] = { first.ebx, first.edx, first.ecx };

	if (memcmp(name, "GenuineIntel", sizeof(name)) == 0)
		return VENDOR_INTEL;
	/* Hygon's cores are Zen, and Linux counts them with AMD's driver. */
	if (memcmp(name, "AuthenticAMD", sizeof(name)) == 0 ||
	    memcmp(name, "HygonGenuine", sizeof(name)) == 0)
		return VENDOR_AMD;
	return VENDOR_OTHER;
}

static void read_brand(struct cpu_id *id, const struct cpuid *cpuid)
{
	char brand[sizeof(id->brand)] = "";

	for (uint32_t i = 0; i < 3; i++) {
		struct cpuid_leaf part = leaf(cpuid, 0x80000002 + i);

		memcpy(brand + i * sizeof(part), &part, sizeof(part));
	}
	/* Brands are padded with spaces, in the middle too. */
	for (size_t from = 0, to = 0; brand[from]; from++)
		if (brand[from] != ' ' || (to && brand[from + 1] && brand[from + 1] != ' '))
			id->brand[to++] = brand[from];
}

/*
 * On a hybrid CPU leaf 0xA gives what all cores have. Leaf 0x23 gives this one's own; Alder Lake
 * lacks it, and Linux adds two general counters and a fixed one on its P-cores.
 */
static void read_own_counters(struct cpu_id *id, const struct cpuid *cpuid)
{
	if (cpuid->query(cpuid->self, 7, 1).eax & BIT(8) && leaf(cpuid, 0x23).eax & BIT(1)) {
		struct cpuid_leaf own = cpuid->query(cpuid->self, 0x23, 1);

		id->counters = __builtin_ctzll(~(uint64_t)own.eax);
		id->fixed_counters = __builtin_ctzll(~(uint64_t)own.ebx);
	} else if (!id->efficiency_core && !id->hypervisor && id->counters == 6) {
		id->counters += 2;
		id->fixed_counters += 1;
	}
}

bool cpu_lacks_event(const struct cpu_id *id, unsigned code, unsigned umask)
{
	static const uint16_t selects[] = {
		0x003c, 0x00c0, 0x013c, 0x4f2e, 0x412e, 0x00c4, 0x00c5
	};

	for (size_t i = 0; i < ARRAY_SIZE(selects); i++)
		if (code == (selects[i] & 0xffU) && umask == selects[i] >> 8U)
			return id->missing_events & BIT(i);
	return false;
}

/* SDM vol. 3B, architectural performance monitoring: CPUID leaf 0xA. */
static void read_intel_pmu(struct cpu_id *id, const struct cpuid *cpuid)
{
	enum {
		EFFICIENCY_CORE = 0x20,
	};
	static const uint8_t broadwells[] = { 0x3d, 0x47, 0x4f, 0x56 };
	struct cpuid_leaf pmu = leaf(cpuid, 0xa);
	uint32_t features = leaf(cpuid, 7).edx;

	id->hybrid = features & BIT(15);
	id->efficiency_core = leaf(cpuid, 0x1a).eax >> 24 == EFFICIENCY_CORE;
	id->pmu_version = msr_extract(MSR_BITS(7, 0), pmu.eax);
	if (!id->pmu_version)
		return;
	id->counters = msr_extract(MSR_BITS(15, 8), pmu.eax);
	id->counter_bits = msr_extract(MSR_BITS(23, 16), pmu.eax);
	id->missing_events = pmu.ebx | ~0U << MIN(pmu.eax >> 24, 31);
	id->has_llc_misses = !cpu_lacks_event(id, 0x2e, 0x41);
	if (id->pmu_version >= 2) {
		id->fixed_counters = msr_extract(MSR_BITS(4, 0), pmu.edx);
		id->fixed_bits = msr_extract(MSR_BITS(12, 5), pmu.edx);
	}
	if (id->hybrid)
		read_own_counters(id, cpuid);
	id->has_capabilities = leaf(cpuid, 1).ecx & BIT(15);
	id->tsx_owns_pmc3 = (features & BIT(13)) && !(features & BIT(11));
	id->only_four_count = id->counters > 4 && id->family == 6 &&
			      memchr(broadwells, (int)id->model, sizeof(broadwells));
}

static void read_amd_pmu(struct cpu_id *id, const struct cpuid *cpuid)
{
	uint32_t features = leaf(cpuid, 0x80000001).ecx;
	struct cpuid_leaf v2 = leaf(cpuid, 0x80000022);

	id->amd_prefetch_control = leaf(cpuid, 0x80000021).eax & BIT(13);
	id->amd_l3_counters = features & BIT(28);
	/* The four counters of older CPUs have no flag, so a guest cannot tell if it has them. */
	if (!(features & BIT(23)) && (id->hypervisor || id->family < 0xf))
		return;
	id->pmu_version = v2.eax & BIT(0) ? 2 : 1;
	id->counters = features & BIT(23) ? 6 : 4;
	if (id->pmu_version == 2)
		id->counters = msr_extract(MSR_BITS(3, 0), v2.ebx);
	id->counter_bits = 48;
	id->has_llc_misses = true;
}

void cpu_identify(struct cpu_id *id, const struct cpuid *cpuid)
{
	struct cpuid_leaf signature = leaf(cpuid, 1);
	unsigned base_family = msr_extract(MSR_BITS(11, 8), signature.eax);

	*id = (struct cpu_id){
		.vendor = read_vendor(cpuid),
		.family = base_family,
		.model = msr_extract(MSR_BITS(7, 4), signature.eax),
		.stepping = msr_extract(MSR_BITS(3, 0), signature.eax),
		.hypervisor = signature.ecx & BIT(31),
	};
	if (base_family == 0xf)
		id->family += msr_extract(MSR_BITS(27, 20), signature.eax);
	if (base_family >= 6)
		id->model |= msr_extract(MSR_BITS(19, 16), signature.eax) << 4;
	read_brand(id, cpuid);
	if (id->vendor == VENDOR_INTEL)
		read_intel_pmu(id, cpuid);
	else if (id->vendor == VENDOR_AMD)
		read_amd_pmu(id, cpuid);
}

const char *vendor_name(enum vendor vendor)
{
	static const char *const names[] = {
		[VENDOR_OTHER] = "other",
		[VENDOR_INTEL] = "intel",
		[VENDOR_AMD] = "amd",
	};

	return names[vendor];
}
