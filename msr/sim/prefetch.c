/* The prefetchers of a core. Only the LLC page prefetcher crosses a 4 KiB boundary. */
#include <stdlib.h>

#include "msr/sim/state.h"

#define LONGEST_LOAD_STEP   32 /* lines: 2 KiB */
#define LONGEST_STREAM_STEP 4
#define STREAM_DEPTH	    4
#define L3_DISTANCE	    8 /* steps */

/* Among the switches, one that no register holds. */
#define FIRMWARE_SWITCH BIT(63)

uint64_t sim_prefetchers_on(const struct sim *sim, const struct core *core)
{
	const struct prefetch_control *control = &core->pmu->prefetch;
	uint64_t all = control->next_line | control->stride | control->streamer |
		       control->adjacent | control->llc_page;

	return (all & ~core->prefetch_control) |
	       (control->firmware_llc && sim->habits & FIRMWARE_PREFETCH ? FIRMWARE_SWITCH : 0);
}

static bool same_page(uint32_t a, uint32_t b)
{
	return a / PAGE_LINES == b / PAGE_LINES;
}

/* Moves a stream on. True if it took the same short step as the time before. */
static bool follow(struct stream *stream, uint32_t number, int longest)
{
	int32_t step = (int32_t)(number - stream->last);
	bool steady = step == stream->step && abs(step) <= longest;

	if (!step)
		return false;
	*stream = (struct stream){ number, step };
	return steady;
}

static void prefetch_into_l2(struct sim *sim, struct core *core, uint32_t from, uint32_t number,
			     enum kind kind)
{
	if (same_page(from, number) && !(sim_line(sim, number)->l2 & core->l2_bit))
		sim_fetch_l2(sim, core, number, kind);
}

static void train_l3(struct sim *sim, struct core *core, uint64_t on, uint32_t number,
		     enum kind kind)
{
	size_t slot = number / PAGE_LINES % ARRAY_SIZE(core->l3_pages);
	struct stream *stream = &core->l3_pages[slot];
	enum kind request = kind == STORE ? L3_PREFETCH_RFO : L3_PREFETCH;

	if (!follow(stream, number, LONGEST_STREAM_STEP))
		return;

	uint32_t ahead = number + L3_DISTANCE * stream->step;
	uint32_t next_page = stream->step > 0 ? number + PAGE_LINES : number - PAGE_LINES;

	if ((on & FIRMWARE_SWITCH) && same_page(number, ahead))
		sim_fetch_l3(sim, core, ahead, request);
	if ((on & core->pmu->prefetch.llc_page) && next_page / CHUNK_LINES == number / CHUNK_LINES)
		sim_fetch_l3(sim, core, next_page, request);
}

/* The L2's prefetchers see whatever misses the L1, its prefetches too. */
static void train_l2(struct sim *sim, struct core *core, uint64_t on, uint32_t number,
		     enum kind kind, enum source source)
{
	const struct prefetch_control *control = &core->pmu->prefetch;
	struct stream *stream = &core->pages[number / PAGE_LINES % ARRAY_SIZE(core->pages)];
	enum kind request = kind == STORE ? L2_PREFETCH_RFO : L2_PREFETCH;

	if (source != L2 && (on & control->adjacent))
		prefetch_into_l2(sim, core, number, number ^ 1, request);
	if ((on & control->streamer) && follow(stream, number, LONGEST_STREAM_STEP))
		for (int i = 1; i <= STREAM_DEPTH; i++)
			prefetch_into_l2(sim, core, number, number + i * stream->step, request);
	if (on & (control->llc_page | FIRMWARE_SWITCH))
		train_l3(sim, core, on, number, kind);
}

static void train_l1(struct sim *sim, struct core *core, uint64_t on, uint32_t number)
{
	const struct prefetch_control *control = &core->pmu->prefetch;
	bool ascending = number == core->loads.last + 1;
	bool steady = follow(&core->loads, number, LONGEST_LOAD_STEP);
	uint32_t next = number + core->loads.step;

	if (!(ascending && (on & control->next_line)) && !(steady && (on & control->stride)))
		return;
	if (!same_page(number, next) || (sim_line(sim, next)->l1 & core->l1_bit))
		return;

	enum source source = sim_fetch_l1(sim, core, next, L1_PREFETCH);

	/* One step ahead is enough to hide the L2, but nothing slower. */
	core->arriving = source == L2 ? 0 : next;
	train_l2(sim, core, on, next, L1_PREFETCH, source);
}

void sim_prefetch(struct sim *sim, struct core *core, uint64_t on, uint32_t number, enum kind kind,
		  enum source source)
{
	if (BIT(source) & L1_MISS)
		train_l2(sim, core, on, number, kind, source);
	if (kind == LOAD)
		train_l1(sim, core, on, number);
}
