/* Mappings, their homes and their page tables. Virtual and physical addresses are the same. */
#include <stdlib.h>
#include <string.h>

#include "msr/base/rng.h"
#include "msr/sim/state.h"

static uint8_t *home_of(const struct sim *sim, uint32_t number)
{
	return &sim->chunks[number / CHUNK_LINES]->nodes[number % CHUNK_LINES / PAGE_LINES];
}

unsigned sim_page_node(const struct sim *sim, uint64_t address)
{
	return *home_of(sim, address / LINE_BYTES);
}

static bool provide_chunk(struct sim *sim, size_t index)
{
	if (!sim->chunks[index])
		sim->chunks[index] = calloc(1, sizeof(struct chunk));
	return sim->chunks[index];
}

/* The first of `count` free chunks in a row, or 0. */
static size_t find_room(const struct sim *sim, size_t count)
{
	size_t run = 0;

	for (size_t i = TABLE_CHUNKS; i < CHUNK_COUNT; i++) {
		run = sim->chunks[i] ? 0 : run + 1;
		if (run == count)
			return i + 1 - count;
	}
	return 0;
}

static unsigned choose_home(struct sim *sim, unsigned node)
{
	double share = sim->cpu_faults[sim->pinned].misplace;

	if (!share || rng_unit(&sim->rng) >= share)
		return node;
	return (node + 1 + rng_next(&sim->rng) % (sim->node_count - 1)) % sim->node_count;
}

static bool map_chunk(struct sim *sim, size_t index, unsigned node, bool huge)
{
	uint32_t table = sim_table_line(index * CHUNK_LINES, huge);

	if (!provide_chunk(sim, table / CHUNK_LINES) || !provide_chunk(sim, index))
		return false;
	/* Linux takes page tables from the node of the thread that faults. */
	*home_of(sim, table) = sim->cpus[sim->pinned].core->node;
	sim->chunks[index]->huge = huge;
	sim->chunks[index]->huge_page = index;
	for (unsigned page = 0; page < CHUNK_PAGES; page++)
		sim->chunks[index]->nodes[page] = choose_home(sim, node);
	return true;
}

static void free_chunks(struct sim *sim, size_t first, size_t count)
{
	for (size_t i = first; i < first + count; i++) {
		free(sim->chunks[i]);
		sim->chunks[i] = NULL;
	}
}

int sim_map(struct sim *sim, size_t bytes, unsigned node, bool huge_pages, uint64_t *address,
	    struct error *err)
{
	size_t count = bytes ? (bytes - 1) / CHUNK_BYTES + 1 : 1;
	size_t first = find_room(sim, count);

	if (node >= sim->node_count)
		return error_set(err, ERROR_USAGE, "choose a node that it has",
				 "the simulated %s has no node %u", sim->model->name, node);
	if (!first)
		return error_set(
			err, ERROR_UNAVAILABLE, "choose a smaller size",
			"cannot map %zu MiB: a simulated machine maps at most %u GiB in all",
			count * (size_t)(CHUNK_BYTES / MIB),
			(unsigned)(DATA_CHUNKS * CHUNK_BYTES / GIB));
	sim_catch_up(sim);
	for (size_t i = 0; i < count; i++) {
		if (!map_chunk(sim, first + i, node, huge_pages)) {
			free_chunks(sim, first, i);
			return error_no_memory(err);
		}
	}
	sim->chunks[first]->mapped_chunks = count;
	sim->mapped_chunks += count;
	*address = first * CHUNK_BYTES;
	return 0;
}

void sim_join_pages(struct sim *sim, uint64_t address)
{
	size_t first = address / CHUNK_BYTES;

	for (size_t i = 0; i < sim->chunks[first]->mapped_chunks; i++)
		sim->chunks[first + i]->huge_page = first + i - i % (GIB / CHUNK_BYTES);
}

void sim_move_page(struct sim *sim, uint64_t address, unsigned node)
{
	*home_of(sim, address / LINE_BYTES) = choose_home(sim, node);
}

static void empty_tlb(struct cache *tlb)
{
	memset(tlb->sets, 0, tlb->set_count * sizeof(*tlb->sets));
}

void sim_unmap(struct sim *sim, uint64_t address)
{
	size_t first = address / CHUNK_BYTES;
	size_t count = sim->chunks[first]->mapped_chunks;

	sim_catch_up(sim);
	for (uint32_t number = first * CHUNK_LINES; number < (first + count) * CHUNK_LINES;
	     number++) {
		const struct line *line = sim_line(sim, number);

		if (line->l2 || line->l3)
			sim_forget(sim, number);
	}
	free_chunks(sim, first, count);
	sim->mapped_chunks -= count;
	for (unsigned i = 0; i < sim->core_count; i++) {
		empty_tlb(&sim->cores[i].first_tlb);
		empty_tlb(&sim->cores[i].tlb_4k);
		empty_tlb(&sim->cores[i].tlb_2m);
	}
}
