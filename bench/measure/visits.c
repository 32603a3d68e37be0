#include "bench/measure/visits.h"

#include "bench/measure/stage.h"
#include "bench/model/parts.h"

enum {
	MOST_IN_DOMAIN = 4,	 /* at once, so that page tables stay in the L3 */
	MOST_EXPERIMENTS = 5000, /* so that the record can be opened again */
};

struct planner {
	const struct session *session;
	const struct topology *topology;
	struct pool *pool;
	const struct experiments *audit;
	LIST(struct domain *) domains;
	struct visits visits, leaders;
};

static bool is_in(const struct domain *domain, const struct topology_cpu *cpu)
{
	return domain && cpus_share_domain(domain->leader, cpu);
}

static bool is_leader(const struct visit *visit)
{
	return visit->domains[0] && visit->domains[0]->leader == visit->cpu;
}

void visit_session(struct session *session, const struct session *model, const struct visit *visit,
		   struct run *run)
{
	struct topology topology = model->machine.topology;

	if (is_leader(visit) && !visit->alone) {
		topology = topology_copy(run->pool, &topology);
		for (struct topology_cpu *cpu = topology.cpus;
		     cpu < topology.cpus + topology.cpu_count; cpu++)
			cpu->allowed &= is_in(visit->domains[0], cpu) ||
					is_in(visit->domains[1], cpu) ||
					is_in(visit->domains[2], cpu);
	}
	session_copy(session, model, &topology, visit->cpu->id, run);
}

/* The last CPU leads, away from the interrupts that the first ones take. */
static struct domain *join_domain(struct planner *planner, const struct topology_cpu *cpu)
{
	struct domain *found = NULL;

	for_each (domain, planner->domains)
		if (is_in(domain, cpu))
			found = domain;
	if (!found)
		found = list_add(planner->pool, planner->domains,
				 pool_alloc(planner->pool, 1, sizeof(*found)));
	if (!found->leader || cpu->efficiency_core <= found->leader->efficiency_core)
		found->leader = cpu;
	return found;
}

/* What the machine cannot host is left out: the first reader has said why. */
static void add_experiment(struct planner *planner, struct visit *visit,
			   struct experiment *experiment)
{
	struct run scratch = { .pool = pool_new() };
	struct session session;
	struct stage stage;

	visit_session(&session, planner->session, visit, &scratch);
	if (!stage_experiment(&stage, &session, experiment) &&
	    !experiment_named(&visit->experiments, experiment->name))
		list_add(planner->pool, visit->experiments, experiment);
	pool_free(scratch.pool);
}

/* A CPU whose node has no memory reads the nearest. */
static void add_own_experiments(struct planner *planner, struct visit *visit)
{
	const struct topology_node *home = topology_nearest_node(planner->topology, visit->cpu);

	for_each (experiment, *planner->audit) {
		if (!home || experiment->each != EACH_CPU)
			continue;
		if ((int)home->id != visit->cpu->node) {
			experiment = POOL_COPY(planner->pool, *experiment);
			experiment->home = HOME_NODE;
			experiment->node = home->id;
		}
		add_experiment(planner, visit, experiment);
	}
}

static void add_home(struct planner *planner, struct visit *visit, const struct topology_node *home)
{
	bool near = home && home->package == visit->cpu->package;

	/* Knights Landing's events cannot name the DDR of another cluster. */
	if (!home || (int)home->id == visit->cpu->node ||
	    (near && home->has_cpus && planner->session->hardware->mcdram))
		return;

	for_each (model, *planner->audit) {
		if (model->each != EACH_NODE ||
		    model->home != (near ? HOME_OTHER_NODE : HOME_REMOTE))
			continue;

		struct experiment *experiment = POOL_COPY(planner->pool, *model);

		experiment->name = pool_format(planner->pool, "%s%s%u", model->name,
					       near ? "" : "-node", home->id);
		experiment->home = HOME_NODE;
		experiment->node = home->id;
		add_experiment(planner, visit, experiment);
	}
}

/* How many leaders of its package come before this one. */
static size_t rank_of(const struct planner *planner, const struct visit *own)
{
	size_t rank = 0;

	for_each (other, planner->leaders)
		rank += other->cpu->package == own->cpu->package && other->cpu < own->cpu;
	return rank;
}

/* Ranks go round. NULL if the package has no leader. */
static struct visit *leader_at(const struct planner *planner, int package, size_t rank)
{
	size_t count = 0;

	for_each (leader, planner->leaders)
		count += leader->cpu->package == package;
	rank %= MAX(count, 1);
	for_each (leader, planner->leaders)
		if (leader->cpu->package == package && rank-- == 0)
			return leader;
	return NULL;
}

/* The next package that has a leader, round the machine; its own if there is no other. */
static int next_package(const struct planner *planner, int package)
{
	int lowest = package, next = package;

	for_each (leader, planner->leaders) {
		int other = leader->cpu->package;

		lowest = MIN(lowest, other);
		if (other > package && (next == package || other < next))
			next = other;
	}
	return next == package ? lowest : next;
}

/*
 * Each leader reads from the next L3 and node of its package, and from its counterparts in the
 * others. So each is a reader and a home at every distance, without a test of every pair.
 */
static void add_shared_experiments(struct planner *planner, struct visit *visit)
{
	int package = visit->cpu->package, next = next_package(planner, package);
	size_t rank = rank_of(planner, visit);
	const struct visit *near = leader_at(planner, package, rank + 1);

	visit->domains[1] = near->domains[0];
	visit->domains[2] = leader_at(planner, next, rank)->domains[0];
	for_each (experiment, *planner->audit)
		if (experiment->each == EACH_L3)
			add_experiment(planner, visit, experiment);
	add_home(planner, visit, topology_node(planner->topology, near->cpu->node));
	for (; next != package; next = next_package(planner, next))
		add_home(planner, visit,
			 topology_node(planner->topology,
				       leader_at(planner, next, rank)->cpu->node));
}

static bool has_source_for(const struct session *session, const struct topology_cpu *cpu,
			   const struct topology_node *node)
{
	if (session->hardware->mcdram)
		return node->package == cpu->package;
	return session->profile && (profile_event(session->profile, ROLE_FROM(FILL, OTHER)) ||
				    profile_event(session->profile, ROLE_FROM(READ, OTHER)));
}

static int nearness(const struct topology_cpu *cpu, const struct topology_node *node)
{
	return 2 * (cpu->node == node->beside) + (cpu->package == node->package);
}

/* Those without CPUs, and those whose CPUs are not listed. */
static void add_other_homes(struct planner *planner)
{
	const struct topology *topology = planner->topology;

	for (const struct topology_node *node = topology->nodes;
	     node < topology->nodes + topology->node_count; node++) {
		struct visit *best = NULL;

		for_each (leader, planner->leaders)
			if (!best || nearness(leader->cpu, node) > nearness(best->cpu, node))
				best = leader;
		if (best && !visits_read_node(&planner->leaders, node->id) &&
		    (node->has_cpus || has_source_for(planner->session, best->cpu, node)))
			add_home(planner, best, node);
	}
}

/* A chase over flushed lines misses once a line, whatever other cores keep in the L3. */
static bool needs_only_its_core(const struct experiment *experiment)
{
	return experiment->kernel == KERNEL_CHASE && !experiment->bytes && !experiment->holder &&
	       experiment->footprint <= FOOTPRINT_IN_L1 && !experiment->keep_cached &&
	       !experiment->saturated && !experiment->streamers && !experiment->copies &&
	       experiment->threads <= 1;
}

/* Cores that share an L2 may also share OFFCORE_RSP and the prefetcher control. */
static bool fits(const struct visit *visit, const struct visits *batch, size_t number)
{
	for_each (other, *batch)
		if (visit->alone || other->alone || other->cpu->core == visit->cpu->core ||
		    other->cpu->l2 == visit->cpu->l2)
			return false;
	for (size_t i = 0; i < ARRAY_SIZE(visit->domains); i++) {
		const struct domain *domain = visit->domains[i];

		if (domain && domain->batch == number &&
		    (domain->claimed || visit->domains[1] || domain->visitors == MOST_IN_DOMAIN))
			return false;
	}
	return batch->count < MAX_BATCH;
}

static void enter_batch(struct visit *visit, size_t number)
{
	visit->batch = number;
	for (size_t i = 0; i < ARRAY_SIZE(visit->domains); i++) {
		struct domain *domain = visit->domains[i];

		if (!domain)
			continue;
		domain->visitors = domain->batch == number ? domain->visitors + 1 : 1;
		domain->claimed = visit->domains[1];
		domain->batch = number;
	}
}

/* A batch lasts as long as its longest visit, so the leaders go first and together. */
static struct visits in_batches(const struct planner *planner)
{
	struct visits waiting = { 0 }, sorted = { 0 };

	for (int leaders = 1; leaders >= 0; leaders--)
		for_each (visit, planner->visits)
			if (is_leader(visit) == leaders)
				list_add(planner->pool, waiting, visit);
	for (size_t number = 1; sorted.count < waiting.count; number++) {
		struct visits batch = { 0 };

		for_each (visit, waiting) {
			if (visit->batch || !fits(visit, &batch, number))
				continue;
			enter_batch(list_add(planner->pool, batch, visit), number);
			list_add(planner->pool, sorted, visit);
		}
	}
	return sorted;
}

static void list_visits(struct planner *planner)
{
	const struct session *session = planner->session;

	for (size_t i = 0; i < planner->topology->cpu_count; i++) {
		const struct topology_cpu *cpu = &planner->topology->cpus[i];

		if (!session->listed[i])
			continue;
		if (session_is_other_kind(session, cpu) && !session_other_kind(session))
			run_add_note(session->run,
				     "The %ss were left out: --profile describes the other kind.",
				     core_kind_name(cpu));
		else
			list_add(planner->pool, planner->visits,
				 POOL_COPY(planner->pool,
					   (struct visit){ cpu, .domains = { join_domain(planner,
											 cpu) } }));
	}
}

static void share_out(struct planner *planner)
{
	for_each (visit, planner->visits) {
		add_own_experiments(planner, visit);
		if (is_leader(visit))
			list_add(planner->pool, planner->leaders, visit);
	}
	for_each (leader, planner->leaders)
		add_shared_experiments(planner, leader);
	add_other_homes(planner);
}

int visits_plan(struct visits *visits, const struct session *session,
		const struct experiments *experiments, bool as_given, struct error *err)
{
	struct planner planner = { session, &session->machine.topology, session->run->pool,
				   .audit = experiments };
	size_t total = 0;
	bool alone = false;

	*visits = (struct visits){ 0 };
	if (!session->listed)
		return 0;
	list_visits(&planner);
	if (!as_given && 2 * planner.visits.count <= MOST_EXPERIMENTS)
		share_out(&planner);
	for_each (experiment, *experiments)
		alone |= as_given && !needs_only_its_core(experiment);
	for_each (visit, planner.visits) {
		visit->alone = alone;
		if (as_given)
			visit->experiments = *experiments;
		total += as_given ? experiments->count : MAX(visit->experiments.count, 2);
	}
	if (total > MOST_EXPERIMENTS)
		return error_set(err, ERROR_USAGE, "list fewer CPUs or experiments in one run",
				 "%zu CPUs would run more than %d experiments between them",
				 planner.visits.count, MOST_EXPERIMENTS);
	*visits = in_batches(&planner);
	return 0;
}
