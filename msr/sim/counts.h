/* Amounts of traffic by class. Few classes occur at a time, so those that do are also listed. */
#pragma once

#include "msr/sim/model.h"

/* A cell is a class of flow or, after those, a class of transfer on one channel. */
#define FLOW_CELLS (KIND_COUNT * SOURCE_COUNT * PLACE_COUNT)
#define CELL_COUNT (FLOW_CELLS + SIM_MAX_CHANNELS * TRANSFER_COUNT)

struct counts {
	uint64_t amounts[CELL_COUNT];
	uint16_t used[CELL_COUNT];
	size_t used_count;
};

static inline unsigned flow_cell(enum kind kind, enum source source, enum place place)
{
	return (kind * SOURCE_COUNT + source) * PLACE_COUNT + place;
}

static inline unsigned transfer_cell(unsigned channel, enum transfer transfer)
{
	return FLOW_CELLS + channel * TRANSFER_COUNT + transfer;
}

static inline enum transfer read_from(enum place place)
{
	return place == OTHER_PACKAGE ? TRANSFER_REMOTE_READ : TRANSFER_LOCAL_READ;
}

static inline void counts_add(struct counts *counts, unsigned cell, uint64_t amount)
{
	if (!counts->amounts[cell] && amount)
		counts->used[counts->used_count++] = cell;
	counts->amounts[cell] += amount;
}

/* The amount of a kind that has neither source nor place. */
static inline uint64_t counts_plain(const struct counts *counts, enum kind kind)
{
	return counts->amounts[flow_cell(kind, NO_SOURCE, OWN_NODE)];
}

static inline void counts_clear(struct counts *counts)
{
	while (counts->used_count)
		counts->amounts[counts->used[--counts->used_count]] = 0;
}

/* `flows` has room for FLOW_CELLS. Returns how many there are. */
static inline size_t counts_list_flows(const struct counts *counts, struct flow *flows)
{
	size_t count = 0;

	for (size_t i = 0; i < counts->used_count; i++) {
		unsigned cell = counts->used[i];

		if (cell < FLOW_CELLS)
			flows[count++] = (struct flow){
				.kind = cell / PLACE_COUNT / SOURCE_COUNT,
				.source = cell / PLACE_COUNT % SOURCE_COUNT,
				.place = cell % PLACE_COUNT,
				.count = counts->amounts[cell],
			};
	}
	return count;
}
