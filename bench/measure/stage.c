#include "bench/measure/stage.h"

#include "bench/measure/set_size.h"
#include "bench/measure/threads.h"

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
static bool suits(const struct session *session, enum home home, const struct topology_node *node)
{
	const struct topology_cpu *reader = session->reader;

	if (!node->usable)
		return false;
	if (home == HOME_LOCAL)
		return (int)node->id == reader->node;
	if (home == HOME_REMOTE)
		return node->has_cpus && node->package != reader->package &&
		       (int)node->id != reader->node;
	return (int)node->id != reader->node && node->package == reader->package &&
	       node->has_cpus == !session->hardware->mcdram;
}

static const char *choose_home(struct stage *stage, const struct session *session, enum home home)
{
	const struct topology *topology = &session->machine.topology;
	const struct topology_node *best = NULL;

	/* The first, but each cluster has MCDRAM of its own. */
	for (const struct topology_node *node = topology->nodes;
	     node < topology->nodes + topology->node_count; node++)
		if (suits(session, home, node) && (!best || node->beside == session->reader->node))
			best = node;
	if (best) {
		stage->node = best->id;
		return NULL;
	}
	if (home == HOME_LOCAL)
		return "this CPU's node has no memory that the cpuset allows";
	if (home == HOME_OTHER_NODE)
		return session->hardware->mcdram ? "MCDRAM is in cache mode, or outside the cpuset"
						 : "this package has no second usable node";
	return topology->packages > 1 ? "no other package has memory that the cpuset allows"
				      : "there is no second package";
}

/*
 * Sub-NUMA clusters show as one L3, though each has only its own slices. Tiles have none. No
 * document says how a line counts between Meteor Lake's cores without an L3 and its others.
 */
static bool is_near(const struct topology_cpu *reader, const struct topology_cpu *cpu)
{
	return cpu->package == reader->package && cpu->l2 != reader->l2 && !is_peer(reader, cpu) &&
	       (cpu->l3 < 0) == (reader->l3 < 0);
}

/* AMD classifies a forward by the home of the line, Intel by the cache that answers. */
static bool homes_with_holder(const struct session *session, enum holder holder)
{
	return holder == HOLDER_REMOTE && session->pmu.id.vendor == VENDOR_AMD;
}

static const struct topology_cpu *second_holder(const struct session *session,
						const struct topology_cpu *first)
{
	const struct topology *topology = &session->machine.topology;

	for (const struct topology_cpu *cpu = topology->cpus + topology->cpu_count;
	     cpu-- > topology->cpus;)
		if (cpu->allowed && is_peer(first, cpu) && cpu->l2 != session->reader->l2)
			return cpu;
	return NULL;
}

/* 0 if `cpu` cannot be that holder. */
static int holder_merit(const struct session *session, const struct experiment *experiment,
			const struct topology_cpu *cpu)
{
	enum holder holder = experiment->holder;
	const struct topology *topology = &session->machine.topology;
	const struct topology_cpu *reader = session->reader;

	if (!cpu->allowed || (experiment->state == LINES_SHARED && !second_holder(session, cpu)) ||
	    (homes_with_holder(session, holder) && !has_usable_node(topology, cpu)))
		return 0;
	if (holder == HOLDER_PEER)
		return is_peer(reader, cpu);
	/* The lines stay on the reader's node. A holder there too suits each of AMD's definitions.
	 */
	if (holder == HOLDER_NEAR)
		return is_near(reader, cpu) ? 1 + (cpu->node == reader->node) : 0;
	return cpu->package != reader->package;
}

/*
 * The last of the best, to keep away from the interrupts that the first CPUs take. With `tried`,
 * the one before that, on another core.
 */
static const struct topology_cpu *find_holder(const struct session *session,
					      const struct experiment *experiment,
					      const struct topology_cpu *tried)
{
	const struct topology *topology = &session->machine.topology;
	const struct topology_cpu *best = NULL;
	int most = 0;

	for (size_t i = tried ? (size_t)(tried - topology->cpus) : topology->cpu_count; i-- > 0;) {
		const struct topology_cpu *cpu = &topology->cpus[i];
		int merit = tried && cpu->core == tried->core
				    ? 0
				    : holder_merit(session, experiment, cpu);

		if (merit > most) {
			most = merit;
			best = cpu;
		}
	}
	return best;
}

static const char *why_no_holder(const struct session *session, const struct experiment *experiment)
{
	enum holder holder = experiment->holder;
	bool shared = experiment->state == LINES_SHARED;

	if (shared && holder != HOLDER_REMOTE)
		return "no two other allowed cores are placed so as to share the lines";
	if (holder == HOLDER_PEER)
		return session->reader->l3 < 0 ? "this CPU has no L3"
					       : "no other allowed core shares this L3 and node";
	if (holder == HOLDER_NEAR)
		return "no allowed core of this package is behind another L3";
	if (session->machine.topology.packages < 2)
		return "there is no second package";
	return shared ? "the cpuset allows no two cores of another package"
		      : "the cpuset allows no CPU of another package";
}

static const char *choose_holders_and_home(struct stage *stage, const struct session *session,
					   const struct experiment *experiment,
					   const struct topology_cpu *holder)
{
	const struct topology_node *nearest =
		topology_nearest_node(&session->machine.topology, session->reader);

	if (experiment->holder && !holder)
		return why_no_holder(session, experiment);
	if (holder)
		stage->holders[stage->holder_count++] = holder->id;
	if (holder && experiment->state == LINES_SHARED)
		stage->holders[stage->holder_count++] = second_holder(session, holder)->id;
	if (holder && experiment->home == HOME_LOCAL &&
	    homes_with_holder(session, experiment->holder)) {
		stage->node = holder->node;
		return NULL;
	}
	if (experiment->home == HOME_NODE) {
		const struct topology_node *node =
			topology_node(&session->machine.topology, experiment->node);

		stage->node = experiment->node;
		return node && node->usable ? NULL
					    : "its node has no memory that the cpuset allows";
	}
	if (experiment->home == HOME_REMOTE || experiment->home == HOME_OTHER_NODE)
		return choose_home(stage, session, experiment->home);
	/* Threads make do with the nearest. A line that hits in this L3 or before may have any. */
	if (nearest &&
	    (experiment->home != HOME_LOCAL || experiment->threads ||
	     experiment->footprint != FOOTPRINT_MEMORY || experiment->holder == HOLDER_PEER)) {
		stage->node = nearest->id;
		return NULL;
	}
	return choose_home(stage, session, HOME_LOCAL);
}

static bool shares_an_l2_in_use(const struct session *session, const struct stage *stage,
				const struct topology_cpu *cpu)
{
	bool shares = cpu->l2 == session->reader->l2;

	for (size_t i = 0; i < stage->neighbour_count; i++)
		shares |= cpu->l2 ==
			  topology_cpu(&session->machine.topology, stage->neighbours[i])->l2;
	return shares;
}

static bool suits_streamer(const struct session *session, enum streamers streamers,
			   const struct topology_cpu *cpu)
{
	const struct topology_cpu *reader = session->reader;

	if (streamers == STREAMERS_REMOTE)
		return cpu->package != reader->package &&
		       has_usable_node(&session->machine.topology, cpu);
	return cpu->node == reader->node && cpu->l3 == reader->l3;
}

static const char *choose_streamers(struct stage *stage, const struct session *session,
				    enum streamers streamers)
{
	const struct topology *topology = &session->machine.topology;
	size_t wanted = streamers == STREAMERS_PEER_PAIR ? 2 : 1;

	for (size_t i = 0; i < topology->cpu_count && stage->neighbour_count < wanted; i++) {
		const struct topology_cpu *cpu = &topology->cpus[i];

		if (cpu->allowed && suits_streamer(session, streamers, cpu) &&
		    !shares_an_l2_in_use(session, stage, cpu)) {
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

static const char *choose_neighbours(struct stage *stage, const struct session *session,
				     const struct experiment *experiment)
{
	const struct topology *topology = &session->machine.topology;
	size_t wanted = experiment->saturated ? MAX_NEIGHBOURS : experiment->copies;

	if (experiment->streamers)
		return choose_streamers(stage, session, experiment->streamers);
	stage->neighbour_node = stage->node;
	for (size_t i = 0; i < topology->cpu_count && stage->neighbour_count < wanted; i++) {
		const struct topology_cpu *cpu = &topology->cpus[i];

		if (cpu->allowed && cpu->node == session->reader->node &&
		    !shares_an_l2_in_use(session, stage, cpu))
			stage->neighbours[stage->neighbour_count++] = cpu->id;
	}
	if (stage->neighbour_count < (wanted == MAX_NEIGHBOURS ? 1 : wanted))
		return "too few other cores of this node are allowed";
	return NULL;
}

static const char *stage_with(struct stage *stage, const struct session *session,
			      const struct experiment *experiment,
			      const struct topology_cpu *holder)
{
	/* Two lines apart, a chase gains nothing from the adjacent-line prefetcher. */
	size_t usual_stride = experiment->kernel == KERNEL_CHASE ? CHASE_STRIDE : LINE_BYTES;
	const struct machine *machine = &session->machine;
	const char *obstacle;

	*stage = (struct stage){ .cpu = session->reader->id,
				 .stride = experiment->stride ? experiment->stride : usual_stride };
	if (experiment->kernel == KERNEL_FALSE_SHARING) /* its stride is from thread to thread */
		stage->stride = LINE_BYTES;
	if (experiment->every_slot && !session->listed &&
	    (session->backend == BACKEND_PERF || session->options.backend == BACKEND_PERF))
		return "perf chooses the counters itself";
	if (experiment->kernel == KERNEL_ATOMIC && stage->stride % sizeof(uint64_t))
		return "a locked access needs a stride that is a multiple of 8";
	if ((obstacle = kernel_obstacle(experiment->kernel,
					experiment->vector ? machine->widest_isa : experiment->isa,
					experiment->offset, machine->widest_isa, machine->cpuid)) ||
	    (obstacle = choose_holders_and_home(stage, session, experiment, holder)) ||
	    (obstacle = threads_choose(stage, session, experiment)) ||
	    (obstacle = choose_neighbours(stage, session, experiment)) ||
	    (obstacle = set_size_choose(stage, session, experiment)))
		return obstacle;

	uint32_t home = home_sources(session->run, stage),
		 cache = experiment_cache_source(experiment);

	if (!cache)
		cache = set_size_keeper(stage, session, experiment);

	stage->source = cache ? cache : home & -home;
	return NULL;
}

const char *stage_experiment(struct stage *stage, const struct session *session,
			     const struct experiment *experiment)
{
	return stage_with(stage, session, experiment,
			  experiment->holder ? find_holder(session, experiment, NULL) : NULL);
}

static void add_further_homes(struct experiments *all, const struct session *session,
			      const struct experiment *experiment)
{
	const struct topology *topology = &session->machine.topology;
	struct pool *pool = session->run->pool;
	size_t found = 0;

	for (const struct topology_node *node = topology->nodes;
	     node < topology->nodes + topology->node_count; node++) {
		struct experiment further = *experiment;

		/* The experiment itself has the first. */
		if (!suits(session, HOME_REMOTE, node) || found++ == 0)
			continue;
		further.name = pool_format(pool, "%s-node%u", experiment->name, node->id);
		further.home = HOME_NODE;
		further.node = node->id;
		list_add(pool, *all, POOL_COPY(pool, further));
	}
}

struct experiments stage_further_homes(const struct session *session,
				       const struct experiments *experiments)
{
	struct experiments all = { 0 };

	for_each (experiment, *experiments) {
		list_add(session->run->pool, all, experiment);
		if (session->machine.topology.packages > 2 && experiment->home == HOME_REMOTE &&
		    experiment->kernel == KERNEL_CHASE && !experiment->holder)
			add_further_homes(&all, session, experiment);
	}
	return all;
}

static bool change_holder(struct stage *stage, const struct session *session,
			  const struct experiment *experiment)
{
	const struct topology_cpu *tried =
		topology_cpu(&session->machine.topology, stage->holders[0]);
	const struct topology_cpu *next = find_holder(session, experiment, tried);
	struct stage other;

	if (!next || stage_with(&other, session, experiment, next))
		return false;
	*stage = other;
	return true;
}

void stage_again(struct stage *stage, const struct session *session,
		 const struct experiment *experiment)
{
	if (!experiment->holder || !change_holder(stage, session, experiment))
		set_size_shrink(stage, session, experiment);
}
