/* Casting an experiment on a topology: which CPUs and which node. */
#include <stdio.h>

#include "bench/suite/experiment.h"
#include "bench/suite/outcomes.h"
#include "bench/suite/set_size.h"

static bool is_peer(const struct topology_cpu *reader, const struct topology_cpu *cpu)
{
	return reader->l3 >= 0 && cpu->l3 == reader->l3 && cpu->node == reader->node &&
	       cpu->core != reader->core && cpu->l2 != reader->l2;
}

const struct topology_cpu *stage_find_peer(const struct topology *topology,
					   const struct topology_cpu *cpu)
{
	for (size_t i = topology->cpu_count; i-- > 0;)
		if (topology->cpus[i].allowed && is_peer(cpu, &topology->cpus[i]))
			return &topology->cpus[i];
	return NULL;
}

static bool has_usable_node(const struct topology *topology, const struct topology_cpu *cpu)
{
	const struct topology_node *node = topology_node(topology, cpu->node);

	return node && node->usable;
}

/* A node without CPUs is MCDRAM only where the profile says so; elsewhere it is HBM or CXL. */
static bool suits(const struct lab *lab, enum home home, const struct topology_node *node)
{
	const struct topology_cpu *reader = lab->reader;

	if (!node->usable)
		return false;
	if (home == HOME_LOCAL)
		return (int)node->id == reader->node;
	if (home == HOME_REMOTE)
		return node->has_cpus && node->package != reader->package &&
		       (int)node->id != reader->node;
	return (int)node->id != reader->node && node->package == reader->package &&
	       node->has_cpus == !lab->mcdram;
}

const struct topology_node *stage_nearest_node(const struct lab *lab)
{
	const struct topology *topology = &lab->machine.topology;
	const struct topology_node *best = NULL;
	int most = 0;

	for (const struct topology_node *node = topology->nodes;
	     node < topology->nodes + topology->node_count; node++) {
		int merit = 1 + (node->package == lab->reader->package) + 2 * node->has_cpus +
			    4 * ((int)node->id == lab->reader->node);

		if (node->usable && merit > most) {
			most = merit;
			best = node;
		}
	}
	return best;
}

static const char *choose_home(struct stage *stage, const struct lab *lab, enum home home)
{
	const struct topology *topology = &lab->machine.topology;
	const struct topology_node *best = NULL;

	/* The first, but each cluster has MCDRAM of its own. */
	for (const struct topology_node *node = topology->nodes;
	     node < topology->nodes + topology->node_count; node++)
		if (suits(lab, home, node) && (!best || node->beside == lab->reader->node))
			best = node;
	if (best) {
		stage->node = best->id;
		return NULL;
	}
	if (home == HOME_LOCAL)
		return "this CPU's node has no memory that the cpuset allows";
	if (home == HOME_OTHER_NODE)
		return lab->mcdram ? "MCDRAM is in cache mode, or outside the cpuset"
				   : "this package has no second memory node to use";
	return topology->packages > 1 ? "no other package has memory that the cpuset allows"
				      : "there is no second package";
}

/* Sub-NUMA clusters show as one L3, though each has only its own slices. Tiles have none. */
static bool is_near(const struct topology_cpu *reader, const struct topology_cpu *cpu)
{
	return cpu->package == reader->package && cpu->l2 != reader->l2 && !is_peer(reader, cpu);
}

/* AMD classifies a forward by the home of the line, Intel by the cache that answers. */
static bool homes_with_holder(const struct lab *lab, enum holder holder)
{
	return (holder == HOLDER_REMOTE || holder == HOLDER_REMOTE_PAIR) &&
	       lab->pmu.id.vendor == VENDOR_AMD;
}

/* 0 if `cpu` cannot be that holder. */
static int holder_merit(const struct lab *lab, enum holder holder, const struct topology_cpu *cpu)
{
	const struct topology *topology = &lab->machine.topology;
	const struct topology_cpu *reader = lab->reader;

	if (!cpu->allowed || (homes_with_holder(lab, holder) && !has_usable_node(topology, cpu)))
		return 0;
	if (holder == HOLDER_PEER)
		return is_peer(reader, cpu);
	/* The lines stay on the reader's node. A holder there too suits each of AMD's definitions.
	 */
	if (holder == HOLDER_NEAR)
		return is_near(reader, cpu) ? 1 + (cpu->node == reader->node) : 0;
	return cpu->package != reader->package &&
	       (holder == HOLDER_REMOTE || stage_find_peer(topology, cpu));
}

/*
 * The last of the best, to keep away from the interrupts that the first CPUs take. With `tried`,
 * the one before that, on another core.
 */
static const struct topology_cpu *find_holder(const struct lab *lab, enum holder holder,
					      const struct topology_cpu *tried)
{
	const struct topology *topology = &lab->machine.topology;
	const struct topology_cpu *best = NULL;
	int most = 0;

	for (size_t i = tried ? (size_t)(tried - topology->cpus) : topology->cpu_count; i-- > 0;) {
		const struct topology_cpu *cpu = &topology->cpus[i];
		int merit = tried && cpu->core == tried->core ? 0 : holder_merit(lab, holder, cpu);

		if (merit > most) {
			most = merit;
			best = cpu;
		}
	}
	return best;
}

static const char *why_no_holder(const struct lab *lab, enum holder holder)
{
	if (holder == HOLDER_PEER)
		return lab->reader->l3 < 0 ? "this CPU has no L3"
					   : "no other allowed core shares this L3 and node";
	if (holder == HOLDER_NEAR)
		return "no allowed core of this package is behind another L3";
	if (lab->machine.topology.packages < 2)
		return "there is no second package";
	return holder == HOLDER_REMOTE_PAIR ? "the cpuset allows no two cores of another package"
					    : "the cpuset allows no CPU of another package";
}

static const char *choose_cast(struct stage *stage, const struct lab *lab,
			       const struct experiment *experiment,
			       const struct topology_cpu *holder)
{
	const struct topology_node *nearest = stage_nearest_node(lab);

	if (experiment->holder && !holder)
		return why_no_holder(lab, experiment->holder);
	if (holder)
		stage->holders[stage->holder_count++] = holder->id;
	if (experiment->holder == HOLDER_REMOTE_PAIR)
		stage->holders[stage->holder_count++] =
			stage_find_peer(&lab->machine.topology, holder)->id;
	if (homes_with_holder(lab, experiment->holder)) {
		stage->node = holder->node;
		return NULL;
	}
	if (experiment->home == HOME_NODE) {
		stage->node = experiment->node;
		return NULL;
	}
	/* A line that hits in this L3, or before it, may have any home. */
	if (nearest && experiment->home == HOME_LOCAL &&
	    (experiment->footprint != FOOTPRINT_MEMORY || experiment->holder == HOLDER_PEER)) {
		stage->node = nearest->id;
		return NULL;
	}
	return choose_home(stage, lab, experiment->home);
}

static bool shares_l2_with_cast(const struct lab *lab, const struct stage *stage,
				const struct topology_cpu *cpu)
{
	bool shares = cpu->l2 == lab->reader->l2;

	for (size_t i = 0; i < stage->neighbour_count; i++)
		shares |= cpu->l2 == topology_cpu(&lab->machine.topology, stage->neighbours[i])->l2;
	return shares;
}

static bool suits_streamer(const struct lab *lab, enum streamers streamers,
			   const struct topology_cpu *cpu)
{
	const struct topology_cpu *reader = lab->reader;

	if (streamers == STREAMERS_REMOTE)
		return cpu->package != reader->package &&
		       has_usable_node(&lab->machine.topology, cpu);
	return cpu->node == reader->node && cpu->l3 == reader->l3;
}

static const char *choose_streamers(struct stage *stage, const struct lab *lab,
				    enum streamers streamers)
{
	const struct topology *topology = &lab->machine.topology;
	size_t wanted = streamers == STREAMERS_PEER_PAIR ? 2 : 1;

	for (size_t i = 0; i < topology->cpu_count && stage->neighbour_count < wanted; i++) {
		const struct topology_cpu *cpu = &topology->cpus[i];

		if (cpu->allowed && suits_streamer(lab, streamers, cpu) &&
		    !shares_l2_with_cast(lab, stage, cpu)) {
			stage->neighbours[stage->neighbour_count++] = cpu->id;
			stage->neighbour_node = cpu->node;
		}
	}
	if (stage->neighbour_count == wanted)
		return NULL;
	if (streamers != STREAMERS_REMOTE)
		return "too few other allowed cores share this L3 and node";
	return topology->packages > 1 ? "the cpuset allows no CPU and memory of another package"
				      : "there is no second package";
}

static const char *choose_neighbours(struct stage *stage, const struct lab *lab,
				     const struct experiment *experiment)
{
	const struct topology *topology = &lab->machine.topology;
	size_t wanted = experiment->saturated ? MAX_NEIGHBOURS : experiment->copies;

	if (experiment->streamers)
		return choose_streamers(stage, lab, experiment->streamers);
	stage->neighbour_node = stage->node;
	for (size_t i = 0; i < topology->cpu_count && stage->neighbour_count < wanted; i++) {
		const struct topology_cpu *cpu = &topology->cpus[i];

		if (cpu->allowed && cpu->node == lab->reader->node &&
		    !shares_l2_with_cast(lab, stage, cpu))
			stage->neighbours[stage->neighbour_count++] = cpu->id;
	}
	if (stage->neighbour_count < (wanted == MAX_NEIGHBOURS ? 1 : wanted))
		return "too few other cores of this node are allowed";
	return NULL;
}

static const char *stage_with(struct stage *stage, const struct lab *lab,
			      const struct experiment *experiment,
			      const struct topology_cpu *holder)
{
	/* Two lines apart, a chase gains nothing from the adjacent-line prefetcher. */
	size_t usual_stride = experiment->kernel == KERNEL_CHASE ? 2 * LINE_BYTES : LINE_BYTES;
	const char *obstacle;

	*stage = (struct stage){ .stride = experiment->stride ? experiment->stride : usual_stride };
	if (experiment->every_slot &&
	    (lab->backend == BACKEND_PERF || lab->options.backend == BACKEND_PERF))
		return "perf chooses the counters itself";
	if ((obstacle = choose_cast(stage, lab, experiment, holder)) ||
	    (obstacle = choose_neighbours(stage, lab, experiment)) ||
	    (obstacle = set_size_choose(stage, lab, experiment)))
		return obstacle;
	outcomes_declare(stage, lab, experiment);
	return NULL;
}

const char *stage_experiment(struct stage *stage, const struct lab *lab,
			     const struct experiment *experiment)
{
	return stage_with(stage, lab, experiment,
			  experiment->holder ? find_holder(lab, experiment->holder, NULL) : NULL);
}

bool stage_further_home(struct further_home *further, const struct lab *lab,
			const struct experiment *experiment, size_t index)
{
	const struct topology *topology = &lab->machine.topology;
	size_t found = 0;

	if (topology->packages <= 2 || experiment->home != HOME_REMOTE ||
	    experiment->kernel != KERNEL_CHASE || experiment->holder)
		return false;
	for (const struct topology_node *node = topology->nodes;
	     node < topology->nodes + topology->node_count; node++) {
		/* The experiment itself has the first. */
		if (!suits(lab, HOME_REMOTE, node) || found++ <= index)
			continue;
		snprintf(further->name, sizeof(further->name), "%s-node%u", experiment->name,
			 node->id);
		further->experiment = *experiment;
		further->experiment.name = further->name;
		further->experiment.home = HOME_NODE;
		further->experiment.node = node->id;
		return true;
	}
	return false;
}

static bool change_holder(struct stage *stage, const struct lab *lab,
			  const struct experiment *experiment)
{
	const struct topology_cpu *tried = topology_cpu(&lab->machine.topology, stage->holders[0]);
	const struct topology_cpu *next = find_holder(lab, experiment->holder, tried);
	struct stage other;

	if (!next || stage_with(&other, lab, experiment, next))
		return false;
	*stage = other;
	return true;
}

void stage_again(struct stage *stage, const struct lab *lab, const struct experiment *experiment)
{
	if (!experiment->holder || !change_holder(stage, lab, experiment))
		set_size_shrink(stage, lab, experiment);
}
