/* Uncore boxes by raw register. Counters are never written: a count is a difference. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "pmu/uncore/state.h"

#define COUNTER_MASK MSR_BITS(47, 0)
#define TAKEN_REMEDY "stop the other user of the uncore (perf, pcm, likwid-perfctr)"

struct box {
	const struct request *request;
	const struct box_layout *layout;
	const struct uncore_cpu *cpu;
	unsigned index;
};

/* A shared register is always reached through the first CPU that has it. */
static bool leads_domain(const struct uncore_site *site, const struct uncore_cpu *cpu, bool per_l3)
{
	for (const struct uncore_cpu *other = site->cpus; other < cpu; other++)
		if (per_l3 ? other->l3 == cpu->l3
			   : other->socket == cpu->socket && other->die == cpu->die)
			return false;
	return true;
}

static int count_boxes(const struct uncore_site *site, const struct box *box, unsigned *count,
		       struct error *err)
{
	const struct request *request = box->request;
	uint64_t value;

	*count = 1;
	if (!box->layout->count_register)
		return 0;
	if (msr_read(site->session, box->cpu->id, box->layout->count_register, &value, err) < 0)
		return -1;
	*count = msr_extract(box->layout->count_mask, value);
	if (*count == 0) /* as on some Emerald Rapids */
		*count = pmus_find(NULL, site->perf, request->stem);
	if (*count > 0 && *count <= request->kind.slots)
		return 0;
	return error_set(err, ERROR_UNAVAILABLE, "use --backend perf",
			 "MSR 0x%x reports %u units of %s, where 1 to %u are possible",
			 box->layout->count_register, *count, request->stem, request->kind.slots);
}

static int each_box(const struct uncore_site *site, const struct request *request,
		    int (*visit)(void *context, const struct box *box, struct error *err),
		    void *context, struct error *err)
{
	struct box box = { request, request->kind.layout, site->cpus, 0 };
	unsigned count;

	for (; box.cpu < site->cpus + site->cpu_count; box.cpu++) {
		if (!leads_domain(site, box.cpu, request_is_per_l3(request)))
			continue;
		if (count_boxes(site, &box, &count, err) < 0)
			return -1;
		for (box.index = 0; box.index < count; box.index++)
			if (visit(context, &box, err) < 0)
				return -1;
	}
	return 0;
}

static uint32_t box_register(const struct box *box, uint32_t offset, unsigned counter)
{
	return box->layout->base(box->index) + offset + counter * box->layout->step;
}

static int check_clear(struct msr_session *session, const struct box *box, uint32_t reg,
		       uint64_t busy, struct error *err)
{
	uint64_t value;

	if (msr_read(session, box->cpu->id, reg, &value, err) < 0)
		return -1;
	if (!(value & busy))
		return 0;
	return error_set(err, ERROR_COUNTERS_TAKEN, TAKEN_REMEDY,
			 "the uncore of socket %d is in use: MSR 0x%x holds 0x%" PRIx64,
			 box->cpu->socket, reg, value);
}

static int check_box(void *session, const struct box *box, struct error *err)
{
	const struct box_layout *layout = box->layout;

	for (unsigned i = 0; i < box->request->kind.counters; i++)
		if (check_clear(session, box, box_register(box, layout->select, i),
				layout->enable ? layout->enable : UINT64_MAX, err) < 0)
			return -1;
	return layout->fixed_control ? check_clear(session, box, layout->fixed_control, BIT(0), err)
				     : 0;
}

int boxes_check_free(const struct uncore_site *site, const struct request *request,
		     struct error *err)
{
	return each_box(site, request, check_box, site->session, err);
}

/* Clears and sets bits, unless they are so already, and remembers how to undo it. */
static int change(struct uncore *uncore, const struct box *box, uint32_t reg, uint64_t clear,
		  uint64_t set, struct error *err)
{
	struct saved_register *saved;
	uint64_t old;

	if (msr_read(uncore->site.session, box->cpu->id, reg, &old, err) < 0)
		return -1;
	if (((old & ~clear) | set) == old)
		return 0;
	saved = reallocarray(uncore->saved, uncore->saved_count + 1, sizeof(*saved));
	if (!saved)
		return error_no_memory(err);
	uncore->saved = saved;
	saved[uncore->saved_count++] = (struct saved_register){ box->cpu->id, reg, old };
	return msr_write_checked(uncore->site.session, box->cpu->id, reg, (old & ~clear) | set,
				 err);
}

/* Older kernels leave a box frozen once its last event has ended. */
static int thaw(struct uncore *uncore, const struct box *box, struct error *err)
{
	uint64_t frozen = box->layout->frozen;

	return frozen ? change(uncore, box, box_register(box, 0, 0), frozen, 0, err) : 0;
}

static int program(struct uncore *uncore, const struct box *box, unsigned counter, uint64_t select,
		   struct error *err)
{
	const struct box_layout *layout = box->layout;
	uint32_t select_msr = box_register(box, layout->select, counter);

	if (layout->global_control &&
	    change(uncore, box, layout->global_control, BIT(counter), 0, err) < 0)
		return -1;
	if (layout->enable_first &&
	    change(uncore, box, select_msr, UINT64_MAX, layout->enable, err) < 0)
		return -1;
	if (change(uncore, box, select_msr, UINT64_MAX, select, err) < 0)
		return -1;
	return layout->global_control
		       ? change(uncore, box, layout->global_control, 0, BIT(counter), err)
		       : 0;
}

/* Another agent can silence a counter without touching its select. */
static void list_conditions(struct open_counter *opened, const struct box *box, unsigned counter,
			    uint64_t select)
{
	const struct box_layout *layout = box->layout;
	uint64_t filter = box->request->row.config1 >> 32;
	const struct condition conditions[ARRAY_SIZE(opened->conditions)] = {
		{ box_register(box, layout->select, counter), UINT64_MAX, select },
		{ layout->global_control, BIT(counter), BIT(counter) },
		{ layout->socket_freeze, BIT(0), 0 },
		{ layout->frozen ? box_register(box, 0, 0) : 0, layout->frozen, 0 },
		{ filter ? box_register(box, layout->filter, 0) : 0, UINT64_MAX, filter },
	};

	memcpy(opened->conditions, conditions, sizeof(conditions));
}

struct opening {
	struct uncore *uncore;
	unsigned first;
};

static int open_box(void *context, const struct box *box, struct error *err)
{
	const struct opening *opening = context;
	const struct box_layout *layout = box->layout;
	const struct uncore_row *row = &box->request->row;
	struct uncore *uncore = opening->uncore;

	if (thaw(uncore, box, err) < 0)
		return -1;
	if (row->config1 && change(uncore, box, box_register(box, layout->filter, 0), UINT64_MAX,
				   row->config1 >> 32, err) < 0)
		return -1;
	for (unsigned part = 0; part < request_parts(box->request); part++) {
		struct open_counter *opened =
			uncore_add_counter(uncore, box->request, box->cpu,
					   layout->count_register ? (int)box->index : -1, part);
		unsigned counter = opening->first + part;
		uint64_t select = row->configs[part] | layout->enable | layout->required;

		if (!opened)
			return error_no_memory(err);
		opened->counter.route = "msr";
		opened->counter_msr = box_register(box, layout->counter, counter);
		list_conditions(opened, box, counter, select);
		if (program(uncore, box, counter, select, err) < 0)
			return -1;
	}
	return 0;
}

int boxes_open(struct uncore *uncore, const struct request *request, unsigned first,
	       struct error *err)
{
	return each_box(&uncore->site, request, open_box, &(struct opening){ uncore, first }, err);
}

int boxes_read(struct uncore *uncore, struct open_counter *opened, uint64_t *delta,
	       struct error *err)
{
	struct msr_session *session = uncore->site.session;
	uint64_t value, held;

	if (msr_read(session, opened->counter.cpu, opened->counter_msr, &value, err) < 0)
		return -1;
	for (size_t i = 0; i < ARRAY_SIZE(opened->conditions); i++) {
		const struct condition *condition = &opened->conditions[i];

		if (!condition->reg)
			continue;
		if (msr_read(session, opened->counter.cpu, condition->reg, &held, err) < 0)
			return -1;
		if ((held & condition->mask) != condition->value)
			opened->counter.state = UNCORE_DISTURBED;
	}
	*delta = (value - opened->last) & COUNTER_MASK;
	opened->last = value;
	return 0;
}

/* A failure here is not lost: the session restores the same registers, and reports it. */
void boxes_release(struct uncore *uncore)
{
	struct error ignored;

	while (uncore->saved_count > 0) {
		const struct saved_register *saved = &uncore->saved[--uncore->saved_count];

		msr_write(uncore->site.session, saved->cpu, saved->reg, saved->value, &ignored);
	}
	free(uncore->saved);
}
