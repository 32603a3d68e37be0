/* Drives a simulated machine as raw code would: through register numbers and bits alone. */
#pragma once

#include "msr/sim/sim.h"

#define RIG_LINES 1024 /* at a stride of two lines they fit every L2 and no L1 */
#define USER_ON	  0x410000

/* The machine under test. */
extern struct sim *rig_sim;

/* Replaces the machine. `fault` may be NULL. The prefetchers of CPU 0 go off, if they can. */
void rig_open(const char *machine, const char *fault, uint64_t seed);
/* A machine without a fault. Returns a buffer on node 0. */
uint64_t rig_boot(const char *machine);
int rig_teardown(void **state);

bool rig_is_amd(void);
unsigned rig_cpu_count(void);
void rig_prefetchers(unsigned cpu, uint64_t off_bits);

uint64_t rig_read(unsigned cpu, uint32_t reg);
void rig_write(unsigned cpu, uint32_t reg, uint64_t value);
bool rig_read_faults(uint32_t reg);
bool rig_write_faults(uint32_t reg, uint64_t value);

/* Zeroes a counter of CPU 0 and starts it in user mode. `code` is umask << 8 | event. */
void rig_select(unsigned counter, uint64_t code);
uint64_t rig_count(unsigned counter);

/* What Nehalem and Westmere need before a counter changes its event. It clears all four. */
void rig_reset(void);

/* 16 MiB on huge pages, which CPU 0 already has in its TLB. */
uint64_t rig_map(unsigned node);

/* `count` addresses `stride` bytes apart, each a whole line wide; a chase shuffles them. */
void rig_run(unsigned cpu, enum sim_op op, uint64_t base, size_t count, size_t stride);

/* Scalar accesses of 8 bytes, `stride` bytes apart and in order. */
void rig_scalars(enum sim_op op, uint64_t base, size_t count, size_t stride);

/* rig_run() over RIG_LINES lines, two lines apart. */
void rig_touch(unsigned cpu, enum sim_op op, uint64_t base);

/* Opens a counting event and returns its descriptor, or -errno. */
int rig_perf_open(const char *pmu, struct perf_event_attr attr, pid_t pid, int cpu, int group);
/* Opens an event on the uncore PMU called STEM_UNIT. */
int rig_open_unit(const char *stem, unsigned unit, int cpu, uint64_t config);
uint64_t rig_perf_count(int fd);
