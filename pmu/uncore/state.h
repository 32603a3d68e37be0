/* An open uncore, as its two routes see it. */
#pragma once

#include "pmu/uncore/request.h"

/* Bits of a register on which a count depends, and what they must hold. */
struct condition {
	uint32_t reg; /* 0 for none */
	uint64_t mask, value;
};

struct open_counter {
	struct uncore_counter counter;
	uint64_t last; /* the raw value at the last reading */

	int fd; /* the kernel's route; -1 otherwise */

	uint32_t counter_msr; /* the raw route; 0 otherwise */
	struct condition conditions[5];
};

struct saved_register {
	unsigned cpu;
	uint32_t reg;
	uint64_t value;
};

struct uncore {
	struct uncore_site site;
	struct open_counter *counters;
	size_t count;
	struct saved_register *saved; /* in the order of writing */
	size_t saved_count;
};

/* Appends the counter of one part of one unit. `box` is -1 if the kind has a single unit. */
struct open_counter *uncore_add_counter(struct uncore *uncore, const struct request *request,
					const struct uncore_cpu *cpu, int box, unsigned part);

/* uncore_open(), for requests that are known to fit. */
int uncore_open_requests(struct uncore **uncore, const struct uncore_site *site,
			 const struct request *all, size_t count, struct error *err);

/* ERROR_COUNTERS_TAKEN if a socket is frozen, unless the site lets that be lifted. */
int freeze_check(const struct uncore_site *site, const struct request *all, size_t count,
		 struct error *err);

/* Raw registers. `first` is the first of the box's counters that is still free. */
int boxes_check_free(const struct uncore_site *site, const struct request *request,
		     struct error *err);
int boxes_open(struct uncore *uncore, const struct request *request, unsigned first,
	       struct error *err);
int boxes_read(struct uncore *uncore, struct open_counter *opened, uint64_t *delta,
	       struct error *err);
void boxes_release(struct uncore *uncore);

/* The kernel's PMUs. */
int kernel_pmus_open(struct uncore *uncore, const struct request *request, struct error *err);
void kernel_pmus_read(struct uncore *uncore, struct open_counter *opened, uint64_t *delta);
