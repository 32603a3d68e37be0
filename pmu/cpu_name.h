/* Which CPU a brand string, a model number or a tool's name for a generation stands for. */
#pragma once

#include <stddef.h>

#include "pmu/cpu.h"

/* Starts as zeros. */
struct cpu_name {
	char text[96];	     /* the first text that named a CPU; empty if none did */
	const char *profile; /* a built-in one; NULL if none fits, or if only `id` is known */
	struct cpu_id id;    /* if it says more than the profile; else its vendor is VENDOR_OTHER */
	size_t rank;	     /* of the alias that gave `profile`; the lowest is the most exact */
	unsigned offers;
};

/* Takes in a tool's words for its CPU. Of several texts, the most exact decides. */
void cpu_name_offer(struct cpu_name *cpu, const char *text);

/* The same for what a user typed, where a code name must be all of the text. False if unknown. */
bool cpu_name_typed(struct cpu_name *cpu, const char *text);

/* Whether the text names an Arm, POWER, RISC-V or Z processor. */
bool cpu_is_not_x86(const char *text);
