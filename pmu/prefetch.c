#include "pmu/prefetch.h"

const char *const prefetch_state_names[] = { "not controlled", "off", "on", "L1 only", NULL };
const char *const prefetcher_names[] = { "l1-stream",	"l1-stride",  "l1-region", "l2-stream",
					 "l2-adjacent", "l2-up-down", NULL };

int prefetch_set(struct msr_session *session, const struct pmu *pmu, unsigned cpu, bool on,
		 struct error *err)
{
	const struct pmu_family *family = pmu->family;
	struct error refused;
	uint64_t value;

	if (!family->prefetch_msr ||
	    (family->vendor == VENDOR_AMD && !pmu->id.amd_prefetch_control))
		return error_set(err, ERROR_UNAVAILABLE, "look for a switch in the firmware",
				 "this CPU has no prefetcher control that pmuaudit knows");
	if (msr_read(session, cpu, family->prefetch_msr, &value, err) < 0)
		return -1;
	value = on ? value & ~family->prefetch_off : value | family->prefetch_off;
	if (msr_write_checked(session, cpu, family->prefetch_msr, value, err) < 0)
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

int prefetch_enable_l1(struct msr_session *session, const struct pmu *pmu, unsigned cpu,
		       struct error *err)
{
	const struct pmu_family *family = pmu->family;
	uint64_t value;

	if (msr_read(session, cpu, family->prefetch_msr, &value, err) < 0)
		return -1;
	return msr_write_checked(session, cpu, family->prefetch_msr,
				 value & ~family->prefetch_off_l1, err);
}
