/* Takes a core's accesses, one by one, through its TLB, its caches and its prefetchers. */
#include "msr/sim/state.h"

#define ENTRIES_PER_LINE 8  /* of a page table */
#define LOOK_AHEAD	 12 /* addresses, for the host's own caches */

uint32_t sim_table_line(uint32_t number, bool huge)
{
	/* The directory starts in the second page, since line 0 is the empty tag. */
	if (huge)
		return PAGE_LINES + number / CHUNK_LINES / ENTRIES_PER_LINE;
	return CHUNK_LINES + number / PAGE_LINES / ENTRIES_PER_LINE;
}

/* The upper levels of a walk are taken to be in the paging-structure caches. */
static void translate(struct sim *sim, struct core *core, uint32_t number, bool store)
{
	bool huge = sim->chunks[number / CHUNK_LINES]->huge;
	struct cache *tlb = huge ? &core->tlb_2m : &core->tlb_4k;
	uint32_t page = huge ? sim->chunks[number / CHUNK_LINES]->huge_page : number / PAGE_LINES;

	if (cache_touch(&core->first_tlb, 2 * page + huge))
		return;
	cache_insert(&core->first_tlb, 2 * page + huge);
	if (cache_touch(tlb, page)) {
		sim_note(sim, (store ? STORE_STLB_HIT_4K : LOAD_STLB_HIT_4K) + huge, NO_SOURCE,
			 OWN_NODE);
		return;
	}
	cache_insert(tlb, page);
	sim_note(sim, (store ? STORE_WALK_4K : LOAD_WALK_4K) + huge, NO_SOURCE, OWN_NODE);
	sim_fetch_l1(sim, core, sim_table_line(number, huge), TABLE_READ);
}

static enum source access_line(struct sim *sim, struct core *core, uint32_t number, enum kind kind,
			       uint64_t prefetchers)
{
	enum source source = sim_fetch_l1(sim, core, number, kind);

	if (prefetchers)
		sim_prefetch(sim, core, prefetchers, number, kind, source);
	return source;
}

/* Stores that follow each other in a line are combined. */
static bool fills_line(const struct accesses *accesses, size_t first)
{
	const uint64_t *addresses = accesses->addresses;
	size_t end = first + 1;

	while (end < accesses->count &&
	       addresses[end] / LINE_BYTES == addresses[first] / LINE_BYTES)
		end++;
	return (end - first) * accesses->bytes >= LINE_BYTES;
}

/* A store to part of a line has to read the rest. */
static bool skips_read(const struct sim *sim, const struct accesses *accesses, size_t index)
{
	const struct line *line = sim_line(sim, accesses->addresses[index] / LINE_BYTES);

	return (sim->habits & ITOM_STORES) && !line->l2 && !line->l3 && fills_line(accesses, index);
}

static HOST_PREFETCH void warm(const struct sim *sim, const struct core *core, uint32_t number)
{
	const struct cache *l3 = &sim->domains[core->domain].l3;

	__builtin_prefetch(sim_line(sim, number));
	cache_warm(&sim->l2s[core->l2].cache, number);
	if (l3->sets)
		cache_warm(l3, number);
}

/* A chase is random for the host too: fetch the records of coming lines, then of their victims. */
static HOST_PREFETCH void look_ahead(const struct sim *sim, const struct core *core,
				     const uint64_t *addresses)
{
	warm(sim, core, addresses[LOOK_AHEAD] / LINE_BYTES);
	if (sim->model->l3_policy != L3_VICTIM)
		return;

	uint32_t victim = cache_next_victim(&sim->l2s[core->l2].cache,
					    addresses[LOOK_AHEAD / 2] / LINE_BYTES);

	if (victim)
		warm(sim, core, victim);
}

static void prefetch_line(struct sim *sim, struct core *core, uint32_t number, enum sim_op op)
{
	if (op == SIM_PREFETCH_T1 || op == SIM_PREFETCH_T2)
		sim_fetch_l2(sim, core, number, SOFTWARE_L2_PREFETCH);
	else
		sim_fetch_l1(sim, core, number,
			     op == SIM_PREFETCH_W ? SOFTWARE_RFO : SOFTWARE_PREFETCH);
}

/* The part of an access that reaches into line `number` from the one before. */
static void access_rest(struct sim *sim, const struct accesses *accesses, uint32_t number)
{
	enum sim_op op = accesses->op;
	bool loads = op != SIM_STORE && op != SIM_STORE_NT;

	if (number % PAGE_LINES == 0) {
		translate(sim, accesses->core, number, !loads);
		if (loads)
			sim_note(sim, PAGE_SPLIT_LOAD, NO_SOURCE, OWN_NODE);
	}
	if (loads) {
		sim_note(sim, SPLIT_LOAD, NO_SOURCE, OWN_NODE);
		access_line(sim, accesses->core, number, LOAD, accesses->prefetchers);
	}
	if (op == SIM_LOAD || op == SIM_CHASE)
		return;
	sim_note(sim, SPLIT_STORE, NO_SOURCE, OWN_NODE);
	if (op == SIM_STORE_NT)
		sim_store_around(sim, accesses->core, number, false);
	else
		access_line(sim, accesses->core, number, STORE, accesses->prefetchers);
}

void sim_perform(struct sim *sim, const struct accesses *accesses)
{
	struct core *core = accesses->core;
	enum sim_op op = accesses->op;
	uint32_t previous = 0;
	enum source answer = L1;

	for (size_t i = 0; i < accesses->count; i++) {
		uint32_t number = accesses->addresses[i] / LINE_BYTES;

		if (op == SIM_CHASE && i + LOOK_AHEAD < accesses->count)
			look_ahead(sim, core, accesses->addresses + i);
		if (number / PAGE_LINES != previous / PAGE_LINES)
			translate(sim, core, number, op == SIM_STORE || op == SIM_STORE_NT);

		if (op == SIM_FLUSH)
			sim_flush(sim, core, number);
		else if (op >= SIM_PREFETCH_T0)
			prefetch_line(sim, core, number, op);
		else if (op == SIM_STORE_NT && number == previous)
			sim_note(sim, STORE, L1, OWN_NODE);
		else if (op == SIM_STORE_NT)
			sim_store_around(sim, core, number, fills_line(accesses, i));
		else if (op == SIM_STORE && skips_read(sim, accesses, i))
			sim_fetch_l1(sim, core, number, STORE_ITOM);
		else if (op == SIM_STORE || op == SIM_ATOMIC)
			access_line(sim, core, number, STORE, accesses->prefetchers);
		else if (op == SIM_CHASE || number != previous)
			answer = access_line(sim, core, number, LOAD, accesses->prefetchers);
		else /* An independent load outruns the line that the one before it asked for. */
			sim_note(sim, LOAD, answer == L1 ? L1 : FILL_BUFFER, OWN_NODE);
		previous = number;
		if (op == SIM_UPDATE)
			sim_fetch_l1(sim, core, number, STORE);
		if (accesses->addresses[i] % LINE_BYTES + accesses->bytes > LINE_BYTES &&
		    op < SIM_FLUSH)
			access_rest(sim, accesses, number + 1);
	}
}
