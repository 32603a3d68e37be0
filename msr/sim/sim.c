/* Builds a machine from its model. */
#include <stdlib.h>
#include <string.h>

#include "msr/base/rng.h"
#include "msr/base/text.h"
#include "msr/sim/state.h"

#define QUADRANTS 4

#define LEAST_SHORTFALL	  0.05
#define LARGEST_SHORTFALL 0.15

/* Fast strings, performance monitoring, SpeedStep and MONITOR; turbo is not disabled. */
#define MISC_ENABLE_AT_BOOT 0x850089

static int find_model(const char *name, const struct model **model, struct error *err)
{
	char names[256] = "";

	for (size_t i = 0; (*model = sim_model_at(i)); i++) {
		if (strcmp((*model)->name, name) == 0)
			return 0;
		text_join(names, sizeof(names), ", ", (*model)->name);
	}
	error_set(err, ERROR_USAGE, "", "there is no simulated machine '%.80s'", name);
	error_remedy(err, "choose one of %s", names);
	return -1;
}

/* The pages behind a large calloc() come into being only when a set is used. */
static bool build_cache(struct cache *cache, unsigned entries, unsigned ways)
{
	sim_size_cache(cache, entries / ways);
	cache->oldest = 4 * (ways - 1);
	cache->sets = calloc(cache->set_count, sizeof(*cache->sets));
	return cache->sets;
}

static bool build_data_cache(struct cache *cache, struct geometry geometry)
{
	return cache->sets || !geometry.size ||
	       build_cache(cache, geometry.size * (KIB / LINE_BYTES), geometry.ways);
}

static unsigned dram_nodes_per_package(const struct model *model)
{
	return model->clusters ? model->domains_per_package : MAX(model->nps, 1);
}

static void build_nodes(struct sim *sim)
{
	const struct model *model = sim->model;
	unsigned dram_nodes = dram_nodes_per_package(model);
	unsigned per_package = dram_nodes + (model->mcdram_gib > 0);
	unsigned channel = 0;

	sim->node_count = model->packages * per_package;
	for (unsigned i = 0; i < sim->node_count; i++) {
		bool dram = i % per_package < dram_nodes;

		sim->nodes[i] = (struct node){
			.package = i / per_package,
			.first_channel = channel,
			.channels = dram ? model->node_channels : model->mcdram_channels,
		};
		channel += sim->nodes[i].channels;
	}
	sim->package_channels = dram_nodes * model->node_channels + model->mcdram_channels;
}

static unsigned quadrant(unsigned index, unsigned count)
{
	return index * QUADRANTS / count;
}

static enum place place_of(const struct sim *sim, const struct core *core, unsigned node,
			   unsigned channel)
{
	const struct node *home = &sim->nodes[node];
	bool far = sim->model->quadrants &&
		   quadrant(channel, home->channels) != quadrant(core->domain, sim->domain_count);

	if (home->package != core->package)
		return OTHER_PACKAGE;
	if (node == core->node)
		return far ? OWN_NODE_FAR : OWN_NODE;
	return far ? OTHER_NODE_FAR : OTHER_NODE;
}

static void survey_distances(const struct sim *sim, struct core *core)
{
	unsigned neighbours = sim->model->quadrants ? sim->domain_count / QUADRANTS
						    : sim->model->domains_per_package;

	for (unsigned node = 0; node < sim->node_count; node++)
		for (unsigned i = 0; i < sim->nodes[node].channels; i++)
			core->place_of_channel[sim->nodes[node].first_channel + i] =
				place_of(sim, core, node, i);
	for (unsigned i = 0; i < sim->domain_count; i++)
		core->source_of_domain[i] =
			i / neighbours == core->domain / neighbours ? NEAR_CLEAN : FAR_CLEAN;
}

static bool build_core(struct sim *sim, unsigned index)
{
	const struct model *model = sim->model;
	struct core *core = &sim->cores[index];
	unsigned first = index < sim_cores_of(model) ? 0 : sim_cores_of(model); /* of its kind */
	const struct model *kind = first ? model->e_cores : model;

	core->pmu = kind->pmu;
	core->l2 = first / model->cores_per_l2 + (index - first) / kind->cores_per_l2;
	core->domain = first ? 0 : core->l2 / model->l2s_per_domain;
	core->package = core->domain / model->domains_per_package;
	core->node = core->domain * dram_nodes_per_package(model) / model->domains_per_package;
	core->l1_bit = BIT(index);
	core->l2_bit = BIT(core->l2);
	sim->l2s[core->l2].l1s |= core->l1_bit;
	sim->domains[core->domain].l2s |= core->l2_bit;
	survey_distances(sim, core);
	for (unsigned i = 0; i < model->threads; i++)
		sim->cpus[index * model->threads + i] = (struct cpu){
			.core = core,
			.global_control = model->pmu->amd ? 0 : sim_global_bits(kind->pmu),
		};
	sim->packages[core->package].misc_enable = MISC_ENABLE_AT_BOOT;
	return build_cache(&core->first_tlb, 64, 4) &&
	       build_cache(&core->tlb_4k, kind->tlb_4k.size, kind->tlb_4k.ways) &&
	       build_cache(&core->tlb_2m, kind->tlb_2m.size, kind->tlb_2m.ways) &&
	       build_data_cache(&core->l1, kind->l1) &&
	       build_data_cache(&sim->l2s[core->l2].cache, kind->l2) &&
	       build_data_cache(&sim->domains[core->domain].l3, model->l3);
}

static void build_latencies(struct sim *sim)
{
	const struct latencies *ns = &sim->model->ns;
	const double dirty = 1.12; /* the holder's L1 has to be reached */
	const double caches[SOURCE_COUNT] = {
		[L1] = ns->l1,
		[FILL_BUFFER] = ns->own_node / 2,
		[L2] = ns->l2,
		[L3_EXCLUSIVE] = ns->l3,
		[L3_SHARED] = ns->l3,
		[L3_MODIFIED] = ns->l3,
		[L3_SNOOP_MISS] = ns->peer,
		[PEER_CLEAN] = ns->peer,
		[PEER_DIRTY] = ns->peer * dirty,
		[NEAR_CLEAN] = ns->near_cache,
		[NEAR_DIRTY] = ns->near_cache * dirty,
		[FAR_CLEAN] = ns->far_cache,
		[FAR_DIRTY] = ns->far_cache * dirty,
		[NO_SOURCE] = ns->own_node / 2,
	};
	const double homes[PLACE_COUNT] = {
		[OWN_NODE] = ns->own_node,	     [OWN_NODE_FAR] = ns->own_node,
		[OTHER_NODE] = ns->other_node,	     [OTHER_NODE_FAR] = ns->other_node,
		[OTHER_PACKAGE] = ns->other_package,
	};

	for (unsigned source = 0; source < SOURCE_COUNT; source++)
		for (unsigned place = 0; place < PLACE_COUNT; place++)
			sim->latency_ps[source][place] =
				1000 * (DRAM & BIT(source) ? homes[place] : caches[source]);
}

/* Seed 1 gives none and seed 2 all; seed 2 + M gives those whose bits M has. */
static void choose_habits(struct sim *sim, uint64_t seed)
{
	const struct core_pmu *pmu = sim->model->pmu;

	if (seed == 1)
		return;
	sim->habits = seed == 2 ? ALL_HABITS : (seed - 2) & ALL_HABITS;
	if (!pmu->itom)
		sim->habits &= ~ITOM_STORES;
	if (sim->habits & ERRATA_SHORTFALL)
		sim->shortfall =
			LEAST_SHORTFALL + (LARGEST_SHORTFALL - LEAST_SHORTFALL) * rng_unit(&seed);
}

static int build(struct sim *sim, struct error *err)
{
	const struct model *model = sim->model;

	sim->domain_count = model->packages * model->domains_per_package;
	sim->core_count = sim_cores_of(model) + sim_cores_of(model->e_cores);
	sim->cpu_count = sim->core_count * model->threads;
	sim_describe_topology(model, sim->topology, sizeof(sim->topology));
	build_nodes(sim);
	build_latencies(sim);
	for (unsigned i = 0; i < sim->core_count; i++)
		if (!build_core(sim, i))
			return error_no_memory(err);
	return sim_build_boxes(sim, err);
}

int sim_open(struct sim **sim, const char *machine, const char *const *faults, size_t fault_count,
	     uint64_t seed, struct error *err)
{
	const struct model *model;

	*sim = NULL;
	if (find_model(machine, &model, err) < 0)
		return -1;

	struct sim *fresh = calloc(1, sizeof(*fresh));

	if (!fresh)
		return error_no_memory(err);
	fresh->model = model;
	fresh->rng = seed;
	fresh->window = 1;
	choose_habits(fresh, seed);
	if (build(fresh, err) < 0 || sim_parse_faults(fresh, faults, fault_count, err) < 0) {
		sim_close(fresh);
		return -1;
	}
	*sim = fresh;
	return 0;
}

void sim_close(struct sim *sim)
{
	if (!sim)
		return;
	for (unsigned i = 0; i < SIM_MAX_CORES; i++) {
		free(sim->cores[i].l1.sets);
		free(sim->cores[i].first_tlb.sets);
		free(sim->cores[i].tlb_4k.sets);
		free(sim->cores[i].tlb_2m.sets);
		free(sim->l2s[i].cache.sets);
	}
	for (unsigned i = 0; i < SIM_MAX_DOMAINS; i++)
		free(sim->domains[i].l3.sets);
	for (unsigned i = 0; i < CHUNK_COUNT; i++)
		free(sim->chunks[i]);
	sim_free_history(&sim->history);
	free(sim->boxes);
	free(sim->events);
	free(sim);
}

const char *sim_topology(const struct sim *sim)
{
	return sim->topology;
}
