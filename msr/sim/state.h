/* The state of a running machine, and what its parts ask of each other. Private to msr/sim. */
#pragma once

#include "msr/sim/cache.h"
#include "msr/sim/counts.h"
#include "msr/sim/sim.h"

#define each_bit(bit, set)                                                                         \
	for (unsigned rest = (set), (bit); rest && ((bit) = __builtin_ctz(rest), 1);               \
	     rest &= rest - 1)

/* Memory. Lines are known by number, which is their address divided by 64. */

#define PAGE_LINES  64
#define CHUNK_PAGES 512
#define CHUNK_LINES (CHUNK_PAGES * PAGE_LINES)
#define CHUNK_BYTES (2 * MIB)
#define DATA_CHUNKS ((size_t)(SIM_MAPPED_BYTES / CHUNK_BYTES))
/* The lowest chunks hold the page directory and the page tables: a page for each chunk. */
#define TABLE_CHUNKS 10
#define CHUNK_COUNT  (TABLE_CHUNKS + DATA_CHUNKS)

/* Where a line is cached, and in which state. The caches' own tags only choose victims. */
struct line {
	uint16_t l1, l2;       /* by core; by L2 */
	uint16_t core_valid;   /* the L2s that an inclusive L3 believes to hold it */
	uint8_t l3;	       /* by domain */
	uint8_t forwarder : 3; /* the domain that fetched it last: E or F while it keeps a copy */
	uint8_t exclusive : 1; /* one L2 was given the right to write */
	uint8_t modified : 1;  /* and has used it */
	uint8_t dirty : 1;     /* the forwarder's domain owes memory a write-back */
	uint8_t lent : 1;      /* the memory directory: the other package may hold it */
	uint8_t l1_dirty : 1;  /* the L1 that wrote it has not passed that on */
};

struct chunk {
	uint8_t nodes[CHUNK_PAGES];
	bool huge;
	uint32_t huge_page;	/* its first chunk, which is this one unless it has 1 GiB */
	unsigned mapped_chunks; /* of the mapping that starts here */
	struct line lines[CHUNK_LINES];
};

struct node {
	unsigned package, first_channel, channels;
};

/* Cores and caches */

struct stream {
	uint32_t last;
	int32_t step;
};

struct core {
	const struct core_pmu *pmu;
	struct cache l1, first_tlb, tlb_4k, tlb_2m; /* the last two are the second level */
	unsigned l2, domain, package, node;
	uint16_t l1_bit, l2_bit;
	uint8_t place_of_channel[SIM_MAX_CHANNELS];
	uint8_t source_of_domain[SIM_MAX_DOMAINS]; /* NEAR_CLEAN or FAR_CLEAN */

	uint64_t prefetch_control;
	struct stream loads, pages[16], l3_pages[16];
	uint32_t arriving; /* an L1 prefetch that is still on its way */
};

struct l2 {
	struct cache cache;
	uint16_t l1s;
};

struct domain {
	struct cache l3;
	uint16_t l2s;
};

/* What one CPU has caused since the counters were last brought up to date. */
struct pending {
	struct counts counts;
	struct cpu *cpu; /* NULL if there is nothing */
	bool background; /* it came from elsewhere in the package, and only the uncore sees it */
};

/* All that the memory system is told of a burst. */
struct accesses {
	struct core *core;
	enum sim_op op;
	unsigned bytes;	      /* at each address */
	uint64_t prefetchers; /* the switches of those that are on */
	const uint64_t *addresses;
	size_t count;
};

/* The log of history.c. While it answers, the caches stay as they were when `cycle` began. */
struct history {
	struct entry *first, *last, *latest_mark;
	const struct entry *cycle, *expected;
	size_t bytes;
	uint64_t unmarked; /* accesses since the latest mark */
	uint32_t cores;	   /* those that have ever run */
};

/* Registers */

/* IA32_PERFEVTSELx and AMD's PERF_CTL; the uncore's selects share the first two fields. */
#define SELECT_EVENT	  MSR_BITS(7, 0)
#define SELECT_UMASK	  MSR_BITS(15, 8)
#define SELECT_USER	  BIT(16)
#define SELECT_KERNEL	  BIT(17)
#define SELECT_EDGE	  BIT(18)
#define SELECT_INTERRUPT  BIT(20)
#define SELECT_ANY_THREAD BIT(21)
#define SELECT_ENABLE	  BIT(22)
#define SELECT_INVERT	  BIT(23)
#define SELECT_THRESHOLD  MSR_BITS(31, 24)
#define SELECT_EVENT_HIGH MSR_BITS(35, 32) /* AMD */
#define SELECT_ADAPTIVE	  BIT(34)	   /* PEBS, from Ice Lake on */
#define SELECT_GUEST_ONLY BIT(40)	   /* AMD */

/* One nibble of IA32_FIXED_CTR_CTRL. */
#define FIXED_KERNEL	 BIT(0)
#define FIXED_USER	 BIT(1)
#define FIXED_ANY_THREAD BIT(2)

#define FIXED_ADAPTIVE (UINT64_C(0x1111) << 32) /* of all four counters */

#define DEBUG_FREEZE_IN_SMM BIT(14)

#define GLOBAL_FIXED_SHIFT 32
#define STATUS_FROZEN	   BIT(59)

#define MSR_PERFEVTSEL0	   0x186
#define MSR_OFFCORE_RSP_0  0x1a6
#define MSR_FIXED_CTR_CTRL 0x38d
#define MSR_GLOBAL_CTRL	   0x38f
#define MSR_AMD_PERF_CTL0  0xc0010200
#define MSR_AMD_GLOBAL_CTL 0xc0000301

/* AMD: an event that needs an even counter, and the one that must run on the next. */
#define AMD_FLOPS 0x003
#define AMD_MERGE 0xfff

struct counter {
	uint64_t value; /* the register, which wraps */
	uint64_t total; /* all that it has ever counted */
	double fraction;
	struct sim_reading reading; /* kept only for an observer; its window is 0 until it runs */
};

struct cpu {
	struct core *core;
	double clock_ns;
	uint64_t selects[SIM_MAX_COUNTERS];
	uint64_t latched[SIM_MAX_COUNTERS]; /* the first select to count since the last reset */
	struct counter general[SIM_MAX_COUNTERS], fixed[SIM_MAX_FIXED];
	uint64_t fixed_control, global_control, global_status, pebs_enable, debug_control;
	uint64_t offcore[2];
	uint32_t perf_counters; /* the general counters that perf has taken */

	uint64_t window;	   /* the last one that this CPU ran in */
	uint64_t accesses, strays; /* in that window */
	double noise_share, strays_due;
};

struct package {
	uint64_t misc_enable;
	uint64_t uncore_global; /* enable bits on Nehalem, the freeze switch later */
	uint64_t uncore_status, uncore_clock_control, uncore_match;
	struct counter uncore_clock;
};

struct box {
	const struct box_type *type;
	unsigned package, index; /* the number in its name, if it has one */
	unsigned first_cpu, cpu_count;
	uint64_t selects[SIM_MAX_COUNTERS], control, filters[2];
	struct counter counters[SIM_MAX_COUNTERS];
};

/* Faults */

#define SIM_MAX_FAULTS 64

struct scale {
	unsigned event, umask;
	double factor;
};

struct faults {
	uint64_t offcore_meaning[64]; /* the bit that each bit of OFFCORE_RSP acts as, or 0 */
	struct scale scales[SIM_MAX_FAULTS];
	uint32_t dropped_writes[SIM_MAX_FAULTS];
	size_t scale_count, dropped_count;
	double counter_factors[SIM_MAX_COUNTERS];
	unsigned family, model; /* that CPUID reports instead, unless the family is 0 */
	bool steal, smi, pebs_leftover;
	double misplace, noise, l3_share;
	double unit_factors[SIM_MAX_CHANNELS];
};

struct sim {
	const struct model *model;
	char topology[8192];
	unsigned cpu_count, core_count, domain_count, node_count, package_channels;
	struct cpu cpus[SIM_MAX_CPUS];
	struct core cores[SIM_MAX_CORES];
	struct l2 l2s[SIM_MAX_CORES];
	struct domain domains[SIM_MAX_DOMAINS];
	struct node nodes[SIM_MAX_NODES];
	struct package packages[SIM_MAX_PACKAGES];
	struct chunk *chunks[CHUNK_COUNT];
	size_t mapped_chunks;
	struct box *boxes;
	size_t box_count;
	struct perf_event *events;
	size_t event_count; /* slots in use or once used */

	struct history history;
	struct counts traffic; /* of the running burst */
	struct pending pending;
	uint64_t settlements;
	uint32_t latency_ps[SOURCE_COUNT][PLACE_COUNT];

	unsigned habits;  /* those of the seed that this machine can have */
	double shortfall; /* of the events that have errata */
	sim_observer *observer;
	void *observer_context;

	struct faults faults;
	struct faults cpu_faults[SIM_MAX_CPUS]; /* those, and each CPU's own */
	uint64_t smi_count, smi_window;
	uint64_t rng;
	unsigned pinned;
	uint64_t window;	/* advances whenever software looks at the counters */
	double elapsed_ns;	/* CPUs take turns, so this is the sum of their clocks */
	double accesses_per_ns; /* in the latest burst */
};

static inline struct line *sim_line(const struct sim *sim, uint32_t number)
{
	return &sim->chunks[number / CHUNK_LINES]->lines[number % CHUNK_LINES];
}

/* Channels are interleaved by a hash, so that every stride spreads over all of them. */
static inline unsigned sim_channel(const struct sim *sim, uint32_t number)
{
	const struct chunk *chunk = sim->chunks[number / CHUNK_LINES];
	const struct node *node = &sim->nodes[chunk->nodes[number % CHUNK_LINES / PAGE_LINES]];
	uint32_t hash = number * UINT32_C(0x9e3779b1);

	return node->first_channel + (unsigned)(((uint64_t)hash * node->channels) >> 32);
}

/* How memory answers for a line that no cache has held: only a directory spares the snoop. */
static inline enum source sim_quiet_dram(const struct model *model)
{
	return model->packages > 1 && !model->directory ? DRAM_SNOOP_MISS : DRAM_UNSNOOPED;
}

static inline void sim_note(struct sim *sim, enum kind kind, enum source source, enum place place)
{
	counts_add(&sim->traffic, flow_cell(kind, source, place), 1);
}

/* Gives a cache that is still empty this many sets, of those that were allocated. */
static inline void sim_size_cache(struct cache *cache, uint32_t set_count)
{
	cache->set_count = set_count;
	cache->reciprocal = UINT64_MAX / set_count + 1;
}

/* Returns whether the counter wrapped. */
static inline bool sim_count(struct counter *counter, double amount, unsigned width)
{
	uint64_t whole = counter->fraction + amount;
	uint64_t value = counter->value + whole;

	counter->fraction += amount - whole;
	counter->total += whole;
	counter->value = value & (BIT(width) - 1);
	return value >> width;
}

/* history.c */

/* Leaves in `traffic` what the accesses cause. */
void sim_access(struct sim *sim, const struct accesses *accesses);
/* Brings the caches up to date and drops the log: due before anything else touches them. */
void sim_catch_up(struct sim *sim);
void sim_free_history(struct history *history);

/* fingerprint.c: two are equal only if the states are, provided that just `cores` ran between. */
uint64_t sim_fingerprint(const struct sim *sim, uint32_t cores);

/* access.c: adds to `traffic` what the accesses cause. */
void sim_perform(struct sim *sim, const struct accesses *accesses);

/* access.c: the line that holds the page-table entry for line `number`. */
uint32_t sim_table_line(uint32_t number, bool huge);

/* coherence.c. Each of these notes the traffic that it causes. */

/* Brings a line into the core's L2, with the right to write for an RFO. */
enum source sim_fetch_l2(struct sim *sim, struct core *core, uint32_t number, enum kind kind);
/* The same, and on into the L1. */
enum source sim_fetch_l1(struct sim *sim, struct core *core, uint32_t number, enum kind kind);
/* Brings a line into the L3 alone, unless the core's domain has it. */
void sim_fetch_l3(struct sim *sim, const struct core *core, uint32_t number, enum kind kind);
void sim_flush(struct sim *sim, const struct core *core, uint32_t number);
void sim_store_around(struct sim *sim, const struct core *core, uint32_t number, bool whole_line);
/* Takes a line out of every cache, with no traffic. */
void sim_forget(struct sim *sim, uint32_t number);

/* prefetch.c: shows the prefetchers an access that `source` has answered. */
void sim_prefetch(struct sim *sim, struct core *core, uint64_t on, uint32_t number, enum kind kind,
		  enum source source);
uint64_t sim_prefetchers_on(const struct sim *sim, const struct core *core);

/* counters.c */

/* Folds the pending counts into every counter that is running. */
void sim_settle(struct sim *sim);
/* The same, for software that is about to look at the counters or change them. */
void sim_end_window(struct sim *sim);
bool sim_counter_running(const struct sim *sim, const struct cpu *cpu, unsigned index);
unsigned sim_event_code(const struct core_pmu *pmu, uint64_t select);
uint32_t sim_allowed_counters(const struct core_pmu *pmu, const struct constraint *table,
			      uint64_t select);
/* Which OFFCORE_RSP register the select uses, or -1. */
int sim_offcore_index(const struct core_pmu *pmu, uint64_t select);
uint64_t *sim_offcore_registers(struct sim *sim, const struct cpu *cpu);
bool sim_knows_event(const struct sim *sim, unsigned event, unsigned umask);

/* observer.c */

/* Adds to the counter's reading for this window, and returns it for the caller to describe. */
struct sim_reading *sim_add_reading(const struct sim *sim, struct counter *counter, double truth,
				    double counted);
void sim_report_readings(struct sim *sim);

/* registers.c */

enum register_action {
	REGISTER_PLAIN,
	REGISTER_READ_ONLY,
	REGISTER_SIGN_EXTENDS, /* takes the low 32 bits, and copies bit 31 through `valid` */
	REGISTER_CLEARS,       /* reads 0; a 1 clears that bit of *value */
	REGISTER_SETS,
	REGISTER_BOX_CONTROL,
	REGISTER_FREEZE_COMMAND,
};

struct sim_register {
	uint64_t *value; /* NULL if it always reads as `constant` */
	uint64_t valid;
	enum register_action action;
	uint64_t constant;
	struct box *box;
};

static inline bool sim_stored(struct sim_register *found, uint64_t *value, uint64_t valid,
			      enum register_action action)
{
	*found = (struct sim_register){ .value = value, .valid = valid, .action = action };
	return true;
}

static inline bool sim_constant(struct sim_register *found, uint64_t value)
{
	*found = (struct sim_register){ .action = REGISTER_READ_ONLY, .constant = value };
	return true;
}

bool sim_find_register(struct sim *sim, unsigned cpu, uint32_t number, struct sim_register *found);
bool sim_drops_write(const struct sim *sim, unsigned cpu, uint32_t number);
/* False where the CPU would raise #GP. */
bool sim_write_register(struct sim *sim, unsigned cpu, uint32_t number, uint64_t value);
/* Every counter's bit in the global control; and all the bits that it takes. */
uint64_t sim_counter_bits(const struct core_pmu *pmu);
uint64_t sim_global_bits(const struct core_pmu *pmu);

/* uncore.c */

#define BOX_WIDTH 48

int sim_build_boxes(struct sim *sim, struct error *err);
/* The bit of the package's global control that freezes every box, or 0. */
uint64_t sim_uncore_freeze(const struct model *model);
bool sim_box_serves(const struct box *box, unsigned cpu);
bool sim_find_box_register(struct sim *sim, unsigned cpu, uint32_t number,
			   struct sim_register *found);
void sim_write_box_control(struct box *box, uint64_t value);
void sim_count_uncore(struct sim *sim, const struct flow *flows, size_t count);

/* faults.c */

static inline const struct faults *sim_faults_of(const struct sim *sim, const struct cpu *cpu)
{
	return &sim->cpu_faults[cpu - sim->cpus];
}

int sim_parse_faults(struct sim *sim, const char *const *specs, size_t count, struct error *err);

/* interference.c: the faults that act while a CPU runs. */

void sim_enter_window(struct sim *sim, struct cpu *cpu);
/* Adds the window's share of `accesses` to the pending counts as stray misses. Returns how many. */
uint64_t sim_add_strays(struct sim *sim, struct cpu *cpu, double accesses);
