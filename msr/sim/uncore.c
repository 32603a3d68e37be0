/* The uncore boxes at work: their registers, and what each of their counters sees. */
#include <stdlib.h>
#include <string.h>

#include "msr/sim/state.h"

/* Nehalem's uncore, beyond its selects and counters. */
#define MSR_UNCORE_STATUS     0x392
#define MSR_UNCORE_OVF_CTRL   0x393
#define MSR_UNCORE_CLOCK      0x394
#define MSR_UNCORE_CLOCK_CTRL 0x395
#define MSR_UNCORE_MATCH      0x396
#define UNCORE_CLOCK_ENABLE   BIT(32)

#define BOX_MASK (BIT(BOX_WIDTH) - 1)

static unsigned boxes_per_package(const struct model *model, const struct box_type *type)
{
	return type->scope == BOX_DOMAIN ? model->domains_per_package : MAX(type->count, 1);
}

static void add_boxes(struct sim *sim, const struct box_type *type)
{
	const struct model *model = sim->model;
	unsigned each = boxes_per_package(model, type);
	unsigned package_cpus = sim->cpu_count / model->packages;
	bool by_domain = type->scope == BOX_DOMAIN;

	for (unsigned i = 0; i < model->packages * each; i++) {
		unsigned cpus = by_domain ? package_cpus / each : package_cpus;

		sim->boxes[sim->box_count++] = (struct box){
			.type = type,
			.package = i / each,
			.index = by_domain ? 0 : i % each,
			.first_cpu = (by_domain ? i : i / each) * cpus,
			.cpu_count = cpus,
		};
	}
}

int sim_build_boxes(struct sim *sim, struct error *err)
{
	const struct model *model = sim->model;
	size_t count = 1;

	for (const struct box_type *const *type = model->boxes; *type; type++)
		count += model->packages * boxes_per_package(model, *type);
	sim->boxes = calloc(count, sizeof(*sim->boxes));
	if (!sim->boxes)
		return error_no_memory(err);
	for (const struct box_type *const *type = model->boxes; *type; type++)
		add_boxes(sim, *type);
	return 0;
}

uint64_t sim_uncore_freeze(const struct model *model)
{
	uint64_t bit = 0;

	for (const struct box_type *const *type = model->boxes; *type; type++)
		bit |= (*type)->msrs.global_freeze;
	return bit;
}

bool sim_box_serves(const struct box *box, unsigned cpu)
{
	return cpu - box->first_cpu < box->cpu_count;
}

static bool find_nehalem_register(struct package *package, uint32_t number,
				  struct sim_register *found)
{
	const uint64_t counters = MSR_BITS(7, 0) | UNCORE_CLOCK_ENABLE;

	switch (number) {
	case MSR_UNCORE_STATUS:
		return sim_constant(found, package->uncore_status);
	case MSR_UNCORE_OVF_CTRL:
		return sim_stored(found, &package->uncore_status, counters | MSR_BITS(63, 61),
				  REGISTER_CLEARS);
	case MSR_UNCORE_CLOCK:
		return sim_stored(found, &package->uncore_clock.value, BOX_MASK, REGISTER_PLAIN);
	case MSR_UNCORE_CLOCK_CTRL:
		return sim_stored(found, &package->uncore_clock_control, BIT(0) | BIT(2),
				  REGISTER_PLAIN);
	case MSR_UNCORE_MATCH:
		return sim_stored(found, &package->uncore_match, ~UINT64_C(0), REGISTER_PLAIN);
	default:
		return false;
	}
}

static bool find_package_register(struct package *package, const struct box_type *type,
				  uint32_t number, struct sim_register *found)
{
	const struct box_layout *msrs = &type->msrs;

	if (msrs->box_count && number == msrs->box_count)
		return sim_constant(found, type->count);
	if (!msrs->global || number != msrs->global)
		return msrs->global_enables && find_nehalem_register(package, number, found);
	if (msrs->global_enables)
		return sim_stored(found, &package->uncore_global,
				  MSR_BITS(7, 0) | UNCORE_CLOCK_ENABLE | MSR_BITS(51, 48) | BIT(63),
				  REGISTER_PLAIN);
	return sim_stored(found, &package->uncore_global,
			  msrs->global_freeze | msrs->global_unfreeze,
			  msrs->global_unfreeze ? REGISTER_FREEZE_COMMAND : REGISTER_PLAIN);
}

static bool find_own_register(struct box *box, uint32_t number, struct sim_register *found)
{
	const struct box_type *type = box->type;
	const struct box_layout *msrs = &type->msrs;

	number -= box->index * msrs->box_step;
	if (msrs->control && number == msrs->control)
		return sim_stored(found, &box->control, msrs->control_valid, REGISTER_BOX_CONTROL);
	if (number - msrs->filter < msrs->filters)
		return sim_stored(found, &box->filters[number - msrs->filter], UINT32_MAX,
				  REGISTER_PLAIN);
	for (unsigned i = 0; i < type->counters; i++) {
		if (number == msrs->select + i * msrs->counter_step)
			return sim_stored(found, &box->selects[i], type->select_valid,
					  REGISTER_PLAIN);
		if (number == msrs->counter + i * msrs->counter_step)
			return sim_stored(found, &box->counters[i].value, BOX_MASK, REGISTER_PLAIN);
	}
	return false;
}

bool sim_find_box_register(struct sim *sim, unsigned cpu, uint32_t number,
			   struct sim_register *found)
{
	for (struct box *box = sim->boxes; box < sim->boxes + sim->box_count; box++) {
		if (!box->type->msrs.select || !sim_box_serves(box, cpu))
			continue;
		if (find_own_register(box, number, found) ||
		    find_package_register(&sim->packages[box->package], box->type, number, found)) {
			found->box = box;
			return true;
		}
	}
	return false;
}

void sim_write_box_control(struct box *box, uint64_t value)
{
	const struct box_layout *msrs = &box->type->msrs;

	if (value & msrs->clear_selects)
		memset(box->selects, 0, sizeof(box->selects));
	for (unsigned i = 0; (value & msrs->clear_counters) && i < box->type->counters; i++)
		box->counters[i].value = 0;
	box->control = value & ~(msrs->clear_selects | msrs->clear_counters);
}

static bool counter_running(const struct sim *sim, const struct box *box, unsigned index)
{
	const struct box_type *type = box->type;
	uint64_t needed = type->enable | type->required;
	uint64_t global = sim->packages[box->package].uncore_global;
	uint64_t select = box->selects[index];

	if ((select & needed) != needed || (box->control & type->msrs.freeze))
		return false;
	if (!type->no_threshold &&
	    ((select & SELECT_INVERT) || msr_extract(SELECT_THRESHOLD, select) > 1))
		return false;
	return type->msrs.global_enables ? global & BIT(index)
					 : !(global & sim_uncore_freeze(sim->model));
}

static bool selected(const struct box *box, uint64_t select, const struct rule *rule)
{
	const struct box_type *type = box->type;
	unsigned high = type->event_high ? msr_extract(type->event_high, select) : 0;
	uint64_t filter = type->extension ? msr_extract(type->extension, select) : box->filters[1];

	if (type->numbered_umasks && rule->umask != msr_extract(SELECT_UMASK, select))
		return false;
	return rule_selected(rule, high << 8 | msr_extract(SELECT_EVENT, select),
			     msr_extract(SELECT_UMASK, select)) &&
	       (filter & rule->filter_mask) == rule->filter;
}

static bool in_view(const struct sim *sim, const struct box *box, const struct rule *rule,
		    const struct flow *flow)
{
	bool requester =
		sim_box_serves(box, (sim->pending.cpu->core - sim->cores) * sim->model->threads);

	switch (rule->viewpoint) {
	case AT_REQUESTER:
		return requester || flow->kind == CYCLE;
	case AT_HOME:
	case AT_CONTROLLER:
		return requester == (flow->place != OTHER_PACKAGE);
	case AT_FORWARDER:
		return !requester;
	default:
		return false;
	}
}

/* The box's part of a flow. Slices share it evenly, and take the remainder in turn. */
static uint64_t share(const struct sim *sim, const struct box *box, const struct flow *flow)
{
	unsigned slices = box->type->count;
	uint64_t part = flow->count;

	if (box->type->scope == BOX_SLICE && flow->kind != CYCLE)
		part = (part + (box->index + sim->settlements) % slices) / slices;
	return part;
}

/* The channel of the package that the rule watches. */
static unsigned channel_of(const struct box *box, const struct rule *rule)
{
	const struct box_type *type = box->type;

	if (rule->viewpoint == AT_CONTROLLER)
		return box->index;
	return (type->scope == BOX_CHANNEL ? type->first_channel + box->index : 0) +
	       (type->sub_channels ? 0 : rule->channel);
}

static uint64_t select_transfers(const struct sim *sim, const struct box *box,
				 const struct rule *rule)
{
	unsigned channel = box->package * sim->package_channels + channel_of(box, rule);
	uint64_t sum = 0;

	for (unsigned transfer = 0; transfer < TRANSFER_COUNT; transfer++)
		if (rule->kinds & BIT(transfer))
			sum += sim->pending.counts.amounts[transfer_cell(channel, transfer)];
	return box->type->sub_channels ? (sum + (rule->channel + sim->settlements) % 2) / 2 : sum;
}

static uint64_t select_traffic(const struct sim *sim, const struct box *box,
			       const struct rule *rule, const struct flow *flows, size_t count)
{
	uint64_t sum = 0;

	if (rule->viewpoint == AT_CHANNEL)
		return select_transfers(sim, box, rule);
	for (const struct flow *flow = flows; flow < flows + count; flow++)
		if (rule_covers(rule, flow) && in_view(sim, box, rule, flow))
			sum += share(sim, box, flow);
	return sum;
}

static double fault_factor(const struct sim *sim, const struct box *box, const struct rule *rule)
{
	bool by_channel = rule->viewpoint == AT_CHANNEL || rule->viewpoint == AT_CONTROLLER;
	unsigned channel = channel_of(box, rule);

	return by_channel && channel < sim->package_channels ? sim->faults.unit_factors[channel]
							     : 1;
}

/* Rules that one select can choose together never cover the same flow. True if it wrapped. */
static bool count_one(const struct sim *sim, struct box *box, unsigned index,
		      const struct flow *flows, size_t count)
{
	uint64_t select = box->selects[index];
	double truth = 0, counted = 0;

	for (const struct rule *rule = box->type->rules; rule->kinds; rule++) {
		if (!selected(box, select, rule))
			continue;

		double amount = select_traffic(sim, box, rule, flows, count);

		truth += amount;
		counted += amount * fault_factor(sim, box, rule);
	}
	if (sim->observer)
		sim_add_reading(sim, &box->counters[index], truth, counted)->select = select;
	return sim_count(&box->counters[index], counted, BOX_WIDTH);
}

static void count_box(struct sim *sim, struct box *box, const struct flow *flows, size_t count)
{
	struct package *package = &sim->packages[box->package];

	for (unsigned i = 0; i < box->type->counters; i++)
		if (box->selects[i] && counter_running(sim, box, i) &&
		    count_one(sim, box, i, flows, count))
			package->uncore_status |= BIT(i);
	if (box->type->msrs.global_enables && (package->uncore_global & UNCORE_CLOCK_ENABLE) &&
	    (package->uncore_clock_control & BIT(0)))
		sim_count(&package->uncore_clock, counts_plain(&sim->pending.counts, CYCLE),
			  BOX_WIDTH);
}

void sim_count_uncore(struct sim *sim, const struct flow *flows, size_t count)
{
	for (size_t i = 0; i < sim->box_count; i++)
		count_box(sim, &sim->boxes[i], flows, count);
	sim->settlements++;
}
