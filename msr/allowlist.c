/*
 * Addresses and bits are from Intel's SDM (vol. 3B and 4), and from Linux's arch/x86/events and
 * msr-index.h. No row lets an interrupt bit be set: no handler expects an overflow from us.
 */
#include "msr/allowlist.h"

#include <cpuid.h>
#include <string.h>

enum {
	INTEL = 1 << 0,
	CORE2 = 1 << 1,
	AFTER_CORE2 = 1 << 2,
	NEHALEM = 1 << 3, /* and Westmere, but not the -EX parts, whose uncore differs */
	SKX = 1 << 4,
	ICX = 1 << 5,
	SPR = 1 << 6,
	GNR = 1 << 7,
	ZEN = 1 << 8,
	IVT = 1 << 9,
	HSX = 1 << 10, /* and Broadwell's servers */
	KNL = 1 << 11,
};

/*
 * Models of Intel's family 6. A new one needs no entry: its core registers are open, and its uncore
 * is counted through the kernel. An entry adds the uncore's MSRs, which move from die to die.
 */
static const struct {
	unsigned cpus;
	uint8_t models[6];
} groups[] = {
	{ CORE2, { 0x0f, 0x16, 0x17, 0x1d } },
	{ NEHALEM, { 0x1a, 0x1e, 0x1f, 0x25, 0x2c } },
	{ IVT, { 0x3e } },
	{ HSX, { 0x3f, 0x4f, 0x56 } },
	{ KNL, { 0x57, 0x85 } },
	{ SKX, { 0x55 } },
	{ ICX, { 0x6a, 0x6c } },
	{ SPR, { 0x8f, 0xcf } },
	{ GNR, { 0xad, 0xae, 0xaf, 0xdd } },
};

#define ALL	   (~UINT64_C(0))
#define COUNT_BITS MSR_BITS(47, 0)

/* Where event selects agree: event and unit mask, edge, invert and threshold. */
#define EVENT	  (MSR_BITS(15, 0) | BIT(18) | MSR_BITS(31, 23))
#define RINGS	  MSR_BITS(17, 16)
#define INTERRUPT BIT(20)
#define ENABLE	  BIT(22)

#define SELECT(fields)	       .bits = EVENT | ENABLE | (fields), .theirs = INTERRUPT, .enable = ENABLE
#define THAW(freeze, unfreeze) .bits = BIT(freeze) | BIT(unfreeze), .undo = BIT(freeze)

/*
 * Linux clears only the enable bit of an event that it stops. The rest stays: pin control, the TSX
 * filters and later extensions. The adaptive-PEBS bits, which we keep, need no mask.
 */
#define LEFT_IN_SELECT                                                                             \
	(INTERRUPT | BIT(19) | MSR_BITS(33, 32) | MSR_BITS(36, 35) | MSR_BITS(47, 40))

uint64_t fixed_fields_shared(uint64_t control)
{
	uint64_t shared = 0;

	for (unsigned shift = 0; shift < 32; shift += 4)
		if (control >> shift & 0x3 && !(control >> shift & 0x8))
			shared |= control & UINT64_C(0xf) << shift;
	return shared;
}

/* Those that are not shared are stopped by their own fields. */
static uint64_t fixed_enables(uint64_t control)
{
	return control & MSR_BITS(48, 32);
}

/* clang-format off */
#define ICX_CHAS(base, n)                                                                          \
	{ "CHA_PMON_UNIT_CTL", ICX, REG_FREEZE, (base), { 0 }, { n, 0xe }, .bits = BIT(8) },        \
	{ "CHA_PMON_CTL", ICX, REG_SELECT, (base) + 1, { 4, 1 }, { n, 0xe },                       \
	  SELECT(BIT(19) | MSR_BITS(57, 32)) },                                                    \
	{ "CHA_PMON_CTR", ICX, REG_READ_ONLY, (base) + 8, { 4, 1 }, .boxes = { n, 0xe } }

static const struct allowed rows[] = {
	{ "IA32_PMC", INTEL, REG_COUNT, 0xc1, { 8, 1 }, .bits = COUNT_BITS, .alias = 0x4c1 },
	{ "IA32_A_PMC", INTEL, REG_ALIAS, 0x4c1, { 8, 1 }, .bits = COUNT_BITS },
	{ "IA32_PERFEVTSEL", INTEL, REG_SELECT, 0x186, { 8, 1 },
	  .bits = EVENT | ENABLE | RINGS | BIT(21), .theirs = LEFT_IN_SELECT, .enable = ENABLE },
	{ "IA32_PERFEVTSEL", INTEL, REG_READ_ONLY, 0x18e, .registers = { 2, 1 } },
	{ "IA32_FIXED_CTR0", INTEL, REG_COUNT, 0x309, .bits = COUNT_BITS },
	{ "IA32_FIXED_CTR_CTRL", INTEL, REG_SELECT, 0x38d,
	  .bits = 0x3, .theirs = UINT32_MAX, .enable = 0x33333333,
	  .shared = fixed_fields_shared },
	{ "IA32_PERF_GLOBAL_CTRL", INTEL, REG_GATE, 0x38f,
	  .bits = MSR_BITS(7, 0) | BIT(32), .theirs = MSR_BITS(9, 8) | MSR_BITS(38, 33) | BIT(48),
	  .shared = fixed_enables },
	{ "IA32_PERF_GLOBAL_OVF_CTRL", INTEL, REG_ACTION, 0x390,
	  .bits = MSR_BITS(7, 0) | BIT(32) | BIT(59) },
	{ "IA32_PEBS_ENABLE", INTEL, REG_SELECT, 0x3f1,
	  .theirs = MSR_BITS(9, 0) | MSR_BITS(38, 32) | BIT(63), .enable = ALL },
	{ "IA32_PERF_GLOBAL_STATUS", INTEL, REG_READ_ONLY, .first = 0x38e },
	{ "IA32_PERF_CAPABILITIES", INTEL, REG_READ_ONLY, .first = IA32_PERF_CAPABILITIES },

	{ "IA32_MISC_ENABLE", CORE2, REG_SETTING, 0x1a0,
	  .bits = BIT(9) | BIT(19) | BIT(37) | BIT(39) },
	{ "MSR_MISC_FEATURE_CONTROL", AFTER_CORE2, REG_SETTING, 0x1a4, .bits = 0xff },
	{ "MSR_OFFCORE_RSP", AFTER_CORE2, REG_MASK, 0x1a6, { 2, 1 }, .bits = MSR_BITS(38, 0) },
	{ "MSR_SMI_COUNT", AFTER_CORE2, REG_READ_ONLY, .first = 0x34 },

	/* From Skylake on, 0x391 is IA32_PERF_GLOBAL_STATUS_SET, which raises interrupts. */
	{ "MSR_UNCORE_PERF_GLOBAL_CTRL", NEHALEM, REG_GATE, 0x391,
	  .bits = MSR_BITS(7, 0), .theirs = BIT(32) },
	{ "MSR_UNCORE_FIXED_CTR_CTRL", NEHALEM, REG_READ_ONLY, .first = 0x395 },
	{ "MSR_UNCORE_PMC", NEHALEM, REG_READ_ONLY, 0x3b0, .registers = { 8, 1 } },
	{ "MSR_UNCORE_PERFEVTSEL", NEHALEM, REG_SELECT, 0x3c0, { 8, 1 }, SELECT(0) },

	{ "U_MSR_PMON_GLOBAL_CTL", IVT, REG_THAW, 0xc00, THAW(31, 29) },
	{ "U_MSR_PMON_GLOBAL_CTL", HSX, REG_THAW, 0x700, THAW(31, 29) },
	{ "U_MSR_PMON_GLOBAL_CTL", KNL | SKX | ICX, REG_THAW, 0x700, THAW(63, 61) },

	/* Of a box control only the freeze bit: its reset bits would wipe what is not journaled. */
	{ "U_MSR_PMON_GLOBAL_CONFIG", SKX | ICX, REG_READ_ONLY, .first = 0x702 },
	{ "CHA_PMON_UNIT_CTL", SKX, REG_FREEZE, 0xe00, { 0 }, { 28, 0x10 }, .bits = BIT(8) },
	{ "CHA_PMON_CTL", SKX, REG_SELECT, 0xe01, { 4, 1 }, { 28, 0x10 }, SELECT(BIT(19)) },
	{ "CHA_PMON_FILTER", SKX, REG_MASK, 0xe05, { 2, 1 }, { 28, 0x10 }, .bits = ALL },
	{ "CHA_PMON_CTR", SKX, REG_READ_ONLY, 0xe08, { 4, 1 }, .boxes = { 28, 0x10 } },
	ICX_CHAS(0xe00, 18),
	ICX_CHAS(0xf0a, 16),
	ICX_CHAS(0xb60, 6),

	/* These selects have no enable bit: any event counts. */
	{ "UNC_PMON_GLOBAL_CTL", SPR, REG_FREEZE, 0x2ff0, .bits = 1 },
	{ "UNC_CBO_CONFIG", SPR, REG_READ_ONLY, .first = 0x2ffe },
	{ "UNC_CBO_CONFIG", GNR, REG_READ_ONLY, .first = 0x3fed },
	{ "CHA_PMON_UNIT_CTL", SPR | GNR, REG_FREEZE, 0x2000, { 0 }, { 128, 0x10 }, .bits = 1 },
	{ "CHA_PMON_CTL", SPR | GNR, REG_SELECT, 0x2002, { 4, 1 }, { 128, 0x10 },
	  .bits = EVENT | BIT(16) | MSR_BITS(63, 32), .enable = MSR_BITS(15, 0) },
	{ "CHA_PMON_CTR", SPR | GNR, REG_READ_ONLY, 0x2008, { 4, 1 }, .boxes = { 128, 0x10 } },

	{ "PERF_CTL", ZEN, REG_SELECT, 0xc0010200, { 6, 2 },
	  .bits = EVENT | ENABLE | RINGS | MSR_BITS(35, 32),
	  .theirs = INTERRUPT | MSR_BITS(41, 40), .enable = ENABLE },
	{ "PERF_CTR", ZEN, REG_COUNT, 0xc0010201, { 6, 2 }, .bits = COUNT_BITS },
	{ "PerfCntrGlobalCtl", ZEN, REG_GATE, 0xc0000301, .bits = MSR_BITS(5, 0) },
	{ "PrefetchControl", ZEN, REG_SETTING, 0xc0000108, .bits = 0x2f },
	{ "L3_PMC_CFG", ZEN, REG_SELECT, 0xc0010230, { 6, 2 },
	  .bits = MSR_BITS(15, 0) | ENABLE | MSR_BITS(63, 42), .enable = ENABLE },
	{ "L3_PMC", ZEN, REG_READ_ONLY, 0xc0010231, .registers = { 6, 2 } },
};
/* clang-format on */

unsigned allowlist_cpus(const struct cpuid *cpuid)
{
	uint32_t vendor = cpuid->query(cpuid->self, 0, 0).ebx;
	uint32_t signature = cpuid->query(cpuid->self, 1, 0).eax;
	unsigned family =
		msr_extract(MSR_BITS(11, 8), signature) + msr_extract(MSR_BITS(27, 20), signature);
	unsigned model = msr_extract(MSR_BITS(19, 16), signature) << 4 |
			 msr_extract(MSR_BITS(7, 4), signature);
	unsigned cpus = INTEL;

	if (vendor == signature_AMD_ebx)
		return family >= 0x17 ? ZEN : 0;
	if (vendor != signature_INTEL_ebx || family == 0xf) /* NetBurst has another PMU */
		return 0;
	if (family != 6 || model < 0x0f)
		return cpus;
	for (size_t i = 0; i < ARRAY_SIZE(groups); i++)
		if (memchr(groups[i].models, model, sizeof(groups[i].models)))
			cpus |= groups[i].cpus;
	return cpus & CORE2 ? cpus : cpus | AFTER_CORE2;
}

bool allowlist_has_uncore(unsigned cpus)
{
	return cpus & ~(INTEL | CORE2 | AFTER_CORE2);
}

const struct allowed *allowlist_at(size_t index)
{
	return index < ARRAY_SIZE(rows) ? &rows[index] : NULL;
}

uint32_t allowed_register(const struct allowed *row, size_t index)
{
	size_t per_box = MAX(row->registers.count, 1);
	size_t box = index / per_box;

	if (box >= MAX(row->boxes.count, 1))
		return 0;
	return row->first + box * row->boxes.step + index % per_box * row->registers.step;
}

static bool row_holds(const struct allowed *row, uint32_t reg)
{
	uint32_t offset = reg - row->first;

	if (row->boxes.count) {
		if (offset / row->boxes.step >= row->boxes.count)
			return false;
		offset %= row->boxes.step;
	}
	if (!row->registers.count)
		return offset == 0;
	return offset % row->registers.step == 0 &&
	       offset / row->registers.step < row->registers.count;
}

const struct allowed *allowlist_find(unsigned cpus, uint32_t reg)
{
	for (const struct allowed *row = rows; row < rows + ARRAY_SIZE(rows); row++)
		if (row->cpus & cpus && row->kind != REG_ALIAS && row->kind != REG_READ_ONLY &&
		    row_holds(row, reg))
			return row;
	return NULL;
}

bool allowed_is_switch(const struct allowed *row)
{
	return row->kind == REG_SELECT || row->kind == REG_GATE;
}

uint64_t allowed_shared_bits(const struct allowed *row, uint64_t found)
{
	return row->shared ? row->shared(found) : 0;
}

static bool is_setting(const struct allowed *row)
{
	return row->kind == REG_SETTING || row->kind == REG_FREEZE || row->kind == REG_THAW;
}

uint64_t allowed_own_bits(const struct allowed *row)
{
	return is_setting(row) ? row->bits : ALL;
}

uint64_t allowed_violations(const struct allowed *row, uint64_t found, uint64_t value)
{
	return (is_setting(row) ? value ^ found : value & ~found) & ~row->bits;
}

uint64_t allowed_write_mask(const struct allowed *row)
{
	return row->bits | row->theirs;
}
