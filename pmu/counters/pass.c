/* Which events can be counted together, and on which counters and offcore registers. */
#include <inttypes.h>

#include "pmu/counters/counters.h"

void pmu_init(struct pmu *pmu, const struct cpu_id *id, const struct pmu_family *family)
{
	unsigned counters = id->pmu_version ? id->counters : family->counters;

	*pmu = (struct pmu){
		.id = *id,
		.family = family,
		.counters = BIT(MIN(counters, MAX_COUNTERS)) - 1,
		.offcore_count = family->offcore_count,
	};
	/* Leaving it alone is simpler than changing how TSX behaves for everyone. */
	if (id->tsx_owns_pmc3)
		pmu->counters &= ~BIT(3);
	if (id->only_four_count)
		pmu->counters &= 0xf;
}

uint32_t pmu_counters_for(const struct pmu *pmu, const struct pmu_event *event)
{
	uint32_t counters = family_counters_for(pmu->family, event) & pmu->counters;

	return family_needs_pair(pmu->family, event) ? counters & pmu->counters >> 1 : counters;
}

static unsigned offcore_choices(const struct pmu *pmu, const struct pmu_event *event)
{
	return family_offcore_for(pmu->family, event->offcore) & (BIT(pmu->offcore_count) - 1);
}

int pmu_check_event(const struct pmu *pmu, const struct pmu_event *event, struct error *err)
{
	const char *remedy = "choose another event: 'pmuaudit events' lists them";

	if (event->kind == EVENT_SOFTWARE)
		return error_set(err, ERROR_USAGE, "count it with 'pmuaudit stat --backend perf'",
				 "%s is the kernel's event, not the CPU's", event->name);
	if (event->kind == EVENT_OFFCORE && !pmu->offcore_count)
		return error_set(err, ERROR_USAGE, remedy,
				 "%s needs an OFFCORE_RSP register, and none can be reached here",
				 event->name);
	if (event->kind == EVENT_OFFCORE && !offcore_choices(pmu, event))
		return error_set(err, ERROR_USAGE, "see which bits with 'pmuaudit decode'",
				 "%s has mask 0x%" PRIx64
				 ", outside this CPU's valid mask 0x%" PRIx64,
				 event->name, event->offcore, pmu->family->offcore[0].valid);
	if (event->code > 0xff && pmu->family->vendor != VENDOR_AMD)
		return error_set(err, ERROR_USAGE, remedy, "%s has an event code wider than 8 bits",
				 event->name);
	if (!pmu_counters_for(pmu, event))
		return error_set(err, ERROR_USAGE, remedy, "no counter that is free can count %s",
				 event->name);
	return 0;
}

/*
 * Gives each item one of its choices, no two the same. There are at most eight of each. Item i also
 * takes the place after its own if bit i of `pairs` is set.
 */
static bool assign(const uint32_t *choices, uint32_t pairs, size_t count, uint32_t taken,
		   unsigned *chosen)
{
	if (count == 0)
		return true;
	for (uint32_t left = choices[0] & ~taken; left; left &= left - 1) {
		chosen[0] = __builtin_ctz(left);

		uint32_t places = (pairs & 1 ? 3U : 1U) << chosen[0];

		if (!(places & taken) &&
		    assign(choices + 1, pairs >> 1, count - 1, taken | places, chosen + 1))
			return true;
	}
	return false;
}

bool pass_add(struct pmu_pass *pass, const struct pmu *pmu, const struct pmu_event *event)
{
	uint32_t counter_choices[MAX_COUNTERS], register_choices[MAX_COUNTERS], pairs = 0;
	unsigned counters[MAX_COUNTERS], registers[MAX_COUNTERS] = { 0 };
	size_t count = pass->count + 1, offcore_count = 0;
	struct error ignored;

	if (pass->count == MAX_COUNTERS || pmu_check_event(pmu, event, &ignored) < 0)
		return false;
	for (size_t i = 0; i < count; i++) {
		const struct pmu_event *each = i < pass->count ? pass->slots[i].event : event;

		if (pmu->corrupting_limit && count > pmu->corrupting_limit &&
		    family_corrupts(pmu->family, each))
			return false;
		counter_choices[i] = pmu_counters_for(pmu, each);
		pairs |= family_needs_pair(pmu->family, each) ? BIT(i) : 0;
		if (each->kind == EVENT_OFFCORE)
			register_choices[offcore_count++] = offcore_choices(pmu, each);
	}
	if (!assign(register_choices, 0, offcore_count, 0, registers) ||
	    !assign(counter_choices, pairs, count, 0, counters))
		return false;

	pass->slots[pass->count++].event = event;
	for (size_t i = 0, next = 0; i < count; i++) {
		struct pmu_slot *slot = &pass->slots[i];

		slot->counter = counters[i];
		slot->offcore = slot->event->kind == EVENT_OFFCORE ? registers[next++] : 0;
	}
	return true;
}
