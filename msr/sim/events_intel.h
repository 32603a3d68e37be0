/*
 * What the event tables of Intel's cores share. Their sources: Intel's event lists, SDM vol. 3B
 * chapters 18 and 19, and Linux's valid masks and constraints. docs/simulator.md lists what is
 * hypothesis.
 */
#pragma once

#include "msr/sim/model.h"

/* Rows name only the columns that they need. */
#pragma GCC diagnostic ignored "-Wmissing-field-initializers"

/* clang-format off */
#define ARCHITECTURAL_RULES                                                                        \
	{ 0xc0, 0x00, BIT(INSTRUCTION) },                                                          \
	{ 0xc4, 0x00, CONDITIONAL | TAKEN },                                                       \
	{ 0xc5, 0x00, BIT(MISPREDICTION) },                                                        \
	{ 0x3c, 0x00, BIT(CYCLE) },                                                                \
	{ 0x3c, 0x01, BIT(CYCLE) }

/* What LLC_MISSES and LLC_REFERENCES may also count, where the sources do not say. */
#define PERHAPS_AT_LLC(kinds)                                                                      \
	{ 0x2e, 0x41, kinds, LLC_MISS, .with = WIDE_MISS_EVENTS },                                 \
	{ 0x2e, 0x4e, kinds, L3_HIT, .with = WIDE_MISS_EVENTS }

#define BIG_CORE_PREFETCHERS                                                                       \
	.msr = 0x1a4, .streamer = BIT(0), .adjacent = BIT(1), .next_line = BIT(2), .stride = BIT(3)
/* clang-format on */

/* The snoop field of OFFCORE_RSP, from Sandy Bridge on. */
#define SNOOP_UNKNOWN  BIT(31)
#define SNOOP_NEEDLESS BIT(32)
#define SNOOP_MISS     BIT(33)
#define SNOOP_HIT      BIT(34)
#define SNOOP_FORWARD  BIT(35)
#define SNOOP_HITM     BIT(36)
