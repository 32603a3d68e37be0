#include "bench/measure/shape.h"

#include "bench/machine/headroom.h"
#include "bench/machine/memory.h"
#include "bench/measure/sets.h"
#include "bench/measure/threads.h"
#include "msr/base/size.h"
#include "msr/sim/sim.h"

#define WORD_BYTES sizeof(uint64_t)

/* A key that would change nothing is refused, or its figure would be taken for an answer. */
static int check_keys(const struct experiment *shape, struct error *err)
{
	enum kernel_kind kind = shape->kernel;
	bool chase = kind == KERNEL_CHASE, sharing = kind == KERNEL_FALSE_SHARING;
	bool vector = shape->vector || shape->isa != ISA_SCALAR;
	bool company = shape->copies || shape->streamers || shape->saturated;
	const struct {
		bool misapplied;
		const char *key, *applies_to;
	} rules[] = {
		{ vector && !kernel_has_vectors(kind), "isa",
		  "kernels that have vector forms, as the streams do" },
		{ shape->stride && (vector || kernel_is_string(kind)), "stride",
		  "a chase or a scalar kernel" },
		{ shape->window && !chase, "window", "a chase" },
		{ shape->chains > 1 && !chase, "chains", "a chase" },
		{ shape->sections && !vector, "sections", "vector streams" },
		{ shape->offset && (chase || sharing), "offset",
		  "kernels that walk an array, such as load" },
		{ shape->state && !shape->holder, "state", "lines that have a holder" },
		{ shape->holder && experiment_threads(shape) > 1, "holder", "a single thread" },
		{ shape->holder && !experiment_flushes(shape), "holder",
		  "lines that are flushed before each lap" },
		{ shape->holder && (kernel_of(kind)->arrays > 1 || shape->offset), "holder",
		  "a kernel with one array and no offset" },
		{ shape->holder && shape->home == HOME_INTERLEAVE, "holder",
		  "lines that are on one node" },
		{ experiment_threads(shape) > 1 && (company || shape->every_slot), "threads",
		  "an experiment without neighbours or every_slot" },
		{ shape->with_set_up && (chase || kind > KERNEL_STORE_PARTIAL), "with_set_up",
		  "streams over an array" },
		{ shape->copies &&
			  (chase || kind > KERNEL_STORE_PARTIAL || kernel_of(kind)->arrays > 1),
		  "copies", "streams over one array" },
		{ shape->node && shape->home != HOME_NODE, "node", "a home of \"node\"" },
		{ shape->bytes && shape->footprint != FOOTPRINT_MEMORY, "bytes",
		  "a footprint of memory" },
		{ shape->prefetch_except && shape->prefetch != PREFETCH_ON &&
			  shape->prefetch != PREFETCH_OFF,
		  "prefetch_except", "a prefetch of on or off" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(rules); i++)
		if (rules[i].misapplied)
			return error_set(err, ERROR_USAGE, "leave it out", "%s applies only to %s",
					 rules[i].key, rules[i].applies_to);
	return 0;
}

int shape_check(const struct experiment *shape, struct error *err)
{
	size_t stride = shape->stride ? shape->stride : CHASE_STRIDE;
	bool whole_lines =
		shape->vector || shape->isa != ISA_SCALAR || kernel_is_string(shape->kernel);

	if (check_keys(shape, err) < 0)
		return -1;
	if (shape->kernel == KERNEL_FLUSH)
		return error_set(err, ERROR_USAGE, "choose another",
				 "kernel flush only prepares the caches, and has no known count");
	if (stride % WORD_BYTES || stride > GIB)
		return error_set(err, ERROR_USAGE, "give a multiple of 8 bytes, up to 1 GiB",
				 "stride cannot be %zu", stride);
	if (shape->window && shape->window < stride)
		return error_set(err, ERROR_USAGE, "widen the window",
				 "window of %zu bytes is less than the stride of %zu",
				 shape->window, stride);
	if (shape->chains > MAX_CHAINS) {
		error_set(err, ERROR_USAGE, "", "chains cannot be %u", shape->chains);
		return error_remedy(err, "give at most %d, one for each spare register",
				    MAX_CHAINS);
	}
	if (shape->sections > MAX_SECTIONS || (shape->sections & (shape->sections - 1)))
		return error_set(err, ERROR_USAGE, "choose from 1, 2, 4, 8",
				 "sections cannot be %u", shape->sections);
	if (shape->offset >= PAGE_BYTES)
		return error_set(err, ERROR_USAGE,
				 "give less than 4096: 60 splits a line, and 4092 a page",
				 "offset cannot be %zu", shape->offset);
	if (shape->offset % LINE_BYTES && whole_lines)
		return error_set(err, ERROR_USAGE, "give a multiple of 64, or take a scalar kernel",
				 "offset %zu would misalign a kernel of whole lines",
				 shape->offset);
	if (shape->offset % WORD_BYTES && shape->kernel == KERNEL_ATOMIC)
		return error_set(err, ERROR_USAGE, "give a multiple of 8",
				 "offset %zu could split a locked access, which stalls every core",
				 shape->offset);
	if (shape->prefetch == PREFETCH_SOME)
		return error_set(err, ERROR_USAGE,
				 "give on or off, and the others as prefetch_except",
				 "prefetch does not say which are on");
	return 0;
}

static int check_room(const struct experiment *shape, unsigned node, uint64_t bytes,
		      struct error *err)
{
	if (shape->pages != PAGES_GIGANTIC)
		return headroom_check("", bytes, node, err);

	size_t free_pages = memory_gigantic_pages(node), needed = howmany(bytes, GIB);

	if (free_pages >= needed)
		return 0;
	error_set(err, ERROR_USAGE, "", "node %u has %zu free 1 GiB pages, and this needs %zu",
		  node, free_pages, needed);
	return error_remedy(err,
			    "reserve them in /sys/devices/system/node/node%u/hugepages/"
			    "hugepages-1048576kB/nr_hugepages",
			    node);
}

static int check_memory(const struct session *session, const struct experiment *shape,
			const struct stage *stage, struct error *err)
{
	size_t page = MAX(page_bytes(shape->pages), HUGE_PAGE_BYTES);
	size_t sets = shape->kernel == KERNEL_FALSE_SHARING ? 1 : experiment_threads(shape);
	uint64_t each = roundup(set_bytes(shape, stage), page), on_node[TOPOLOGY_MAX_NODES] = { 0 };

	if (shape->home == HOME_INTERLEAVE) {
		const struct node_ids nodes = interleaved_nodes(session);

		for_each (node, nodes)
			on_node[node] = sets * roundup(each / nodes.count, page);
	} else {
		for (size_t i = 0; i < sets; i++)
			on_node[i ? stage->threads.at[i].node : stage->node] += each;
	}
	for (unsigned node = 0; node < TOPOLOGY_MAX_NODES; node++)
		if (on_node[node] && check_room(shape, node, on_node[node], err) < 0)
			return -1;
	return shape->pages == PAGES_GIGANTIC ? 0 : headroom_check("", each * sets, ANY_NODE, err);
}

static int check_prefetchers(const struct session *session, const struct experiment *shape,
			     struct error *err)
{
	uint32_t switches = prefetch_switches(&session->pmu),
		 lacking = shape->prefetch_except & ~switches;
	char names[128] = "";

	if (!lacking)
		return 0;
	for (unsigned i = 0; i < PREFETCHERS; i++)
		if (switches & BIT(i))
			text_join(names, sizeof(names), ", ", prefetcher_names[i]);
	error_set(err, ERROR_USAGE, "look for one in the firmware",
		  "this CPU has no switch for the prefetcher %s",
		  prefetcher_names[__builtin_ctz(lacking)]);
	return switches ? error_remedy(err, "choose from %s", names) : -1;
}

static int impossible(const char *obstacle, struct error *err)
{
	return error_set(err, ERROR_USAGE, "change the shape", "%s", obstacle);
}

int shape_stage(struct stage *stage, const struct session *session, const struct experiment *shape,
		struct error *err)
{
	const struct machine *machine = &session->machine;

	if (shape_check(shape, err) < 0 || check_prefetchers(session, shape, err) < 0 ||
	    (shape->home == HOME_NODE &&
	     topology_check_node(&machine->topology, (int)shape->node, err) < 0))
		return -1;
	if (shape->isa > machine->widest_isa) {
		error_set(err, ERROR_UNAVAILABLE, "", "this CPU or its operating system lacks %s",
			  isa_names[shape->isa]);
		return error_remedy(err, "use --isa %s, or leave the option out",
				    isa_names[machine->widest_isa]);
	}

	const char *obstacle = stage_experiment(stage, session, shape);

	if (obstacle)
		return impossible(obstacle, err);
	if (!machine->simulated)
		return check_memory(session, shape, stage, err);
	if (stage->bytes > SIM_MAPPED_BYTES / experiment_threads(shape))
		return error_set(err, ERROR_USAGE, "choose a smaller size",
				 "a simulated machine maps at most %s",
				 SIZE_TEXT(SIM_MAPPED_BYTES));
	return 0;
}

int shape_check_on(const struct session *session, const struct experiment *shape, struct error *err)
{
	struct stage stage;
	const char *obstacle;

	if (shape_stage(&stage, session, shape, err) < 0)
		return -1;
	if (shape->kernel == KERNEL_CHASE && stage.stride < LINE_BYTES)
		return error_set(err, ERROR_USAGE, "give a stride of 64 or more",
				 "a chase whose links share lines has no known count");
	return (obstacle = threads_obstacle(&stage, session)) ? impossible(obstacle, err) : 0;
}
