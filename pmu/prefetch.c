#include "pmu/prefetch.h"

const char *const prefetch_state_names[] = { "not controlled", "off",	  "on",
					     "L1 only",	       "some on", NULL };
const char *const prefetcher_names[] = { "l1-stream",	"l1-stride",  "l1-region", "l2-stream",
					 "l2-adjacent", "l2-up-down", NULL };

uint32_t prefetch_switches(const struct pmu *pmu)
{
	const struct pmu_family *family = pmu->family;
	uint32_t switches = 0;

	if (!family->prefetch_msr ||
	    (family->vendor == VENDOR_AMD && !pmu->id.amd_prefetch_control))
		return 0;
	for (unsigned i = 0; i < PREFETCHERS; i++)
		switches |= family->prefetch_off[i] ? BIT(i) : 0;
	return switches;
}

int prefetch_switch(struct msr_session *session, const struct pmu *pmu, unsigned cpu,
		    uint32_t which, bool on, struct error *err)
{
	const struct pmu_family *family = pmu->family;
	uint64_t value, bits = 0;

	for (unsigned i = 0; i < PREFETCHERS; i++)
		bits |= which & BIT(i) ? family->prefetch_off[i] : 0;
	if (msr_read(session, cpu, family->prefetch_msr, &value, err) < 0)
		return -1;
	return msr_write_checked(session, cpu, family->prefetch_msr,
				 on ? value & ~bits : value | bits, err);
}

int prefetch_set(struct msr_session *session, const struct pmu *pmu, unsigned cpu, bool on,
		 struct error *err)
{
	const struct pmu_family *family = pmu->family;
	struct error refused;
	uint64_t value;

	if (!prefetch_switches(pmu))
		return error_set(err, ERROR_UNAVAILABLE, "look for a switch in the firmware",
				 "this CPU has no prefetcher control that pmuaudit knows");
	if (prefetch_switch(session, pmu, cpu, prefetch_switches(pmu), on, err) < 0 ||
	    msr_read(session, cpu, family->prefetch_msr, &value, err) < 0)
		return -1;

	/* One at a time, since a bit that this model lacks fails the whole write. */
	for (uint64_t left = family->prefetch_off_optional; left; left &= left - 1) {
		uint64_t bit = left & -left, further = on ? value & ~bit : value | bit;

		/* A refusal is acceptable: the audit also counts the prefetches that remain. */
		if (further != value &&
		    msr_write_checked(session, cpu, family->prefetch_msr, further, &refused) == 0)
			value = further;
	}
	return 0;
}
