/* Every register that pmuaudit may write, and how. No data file or option adds to it. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "msr/base/error.h"
#include "msr/cpuid.h"

enum register_kind {
	REG_COUNT,
	REG_MASK,    /* says what to count, but does nothing until a select is enabled */
	REG_SELECT,  /* enables a counter; 0 stops it */
	REG_GATE,    /* enables all selects at once; 0 stops them */
	REG_SETTING, /* also holds bits that are none of our business */
	REG_FREEZE,  /* a setting that stops whole boxes of counters */
	REG_THAW,    /* commands a freeze or its end, and does not show which came last */
	REG_ACTION,  /* a write does something; there is no state to put back */
	REG_ALIAS,   /* written only to put a count back */
	REG_READ_ONLY,
};

struct register_run {
	unsigned count, step; /* a count of 0 means 1 */
};

/* The registers first + i * registers.step + n * boxes.step. */
struct allowed {
	const char *name;
	unsigned cpus; /* see allowlist_cpus() */
	enum register_kind kind;
	uint32_t first;
	struct register_run registers, boxes;
	uint64_t bits;	 /* may be set. Others may only be cleared; in a setting, not even that */
	uint64_t theirs; /* what other owners leave set, so that we must clear it and put it back */
	uint64_t enable; /* selects: any of these means that the counter is in use */
	uint32_t alias;	 /* where the full-width alias of `first` is, if the CPU has one */
	uint64_t undo;	 /* REG_THAW: the command that freezes the boxes again */
	/* Of the value found, the bits that keep another owner's counters running beside ours. */
	uint64_t (*shared)(uint64_t found);
};

/* An SMI may open a gate between a write and its read-back, so that is tried this often. */
#define GATE_TRIES 3

#define IA32_PERF_CAPABILITIES 0x345
#define CAPABILITY_FW_WRITE    BIT(13)

/* The groups of rows that apply to a CPU; 0 if none does. */
unsigned allowlist_cpus(const struct cpuid *cpuid);

bool allowlist_has_uncore(unsigned cpus);

/* NULL past the last row. */
const struct allowed *allowlist_at(size_t index);

/* NULL if `reg` may not be written on such a CPU. */
const struct allowed *allowlist_find(unsigned cpus, uint32_t reg);

/* Register `index` of a row, box by box; 0 past the last. */
uint32_t allowed_register(const struct allowed *row, size_t index);

/* Whether the register starts and stops counters. */
bool allowed_is_switch(const struct allowed *row);

/* The bits of a switch that stay set when we stop our counters. */
uint64_t allowed_shared_bits(const struct allowed *row, uint64_t found);

/*
 * The fields of IA32_FIXED_CTR_CTRL that count without an interrupt, as firmware and PCM leave
 * them. Any number of tools can read such a counter, so it is never stopped or written.
 */
uint64_t fixed_fields_shared(uint64_t control);

/* The bits that are ours to write, and to put back. */
uint64_t allowed_own_bits(const struct allowed *row);

/* The bits of `value` that may not be written to a register that held `found`. */
uint64_t allowed_violations(const struct allowed *row, uint64_t found, uint64_t value);

/* The write mask that msr-safe needs for the row. */
uint64_t allowed_write_mask(const struct allowed *row);
