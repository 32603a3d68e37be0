#include "bench/machine/topology.h"

#include <errno.h>
#include <hwloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "msr/base/memory.h"

static int set_source(hwloc_topology_t tree, const char *text)
{
	if (!text)
		return 0;
	return *text == '<' ? hwloc_topology_set_xmlbuffer(tree, text, (int)strlen(text) + 1)
			    : hwloc_topology_set_synthetic(tree, text);
}

static int load_hwloc(hwloc_topology_t *tree, const char *text)
{
	if (hwloc_topology_init(tree) < 0)
		return -1;
	hwloc_topology_set_type_filter(*tree, HWLOC_OBJ_MEMCACHE, HWLOC_TYPE_FILTER_KEEP_ALL);
	if (hwloc_topology_set_flags(*tree, HWLOC_TOPOLOGY_FLAG_INCLUDE_DISALLOWED) == 0 &&
	    set_source(*tree, text) == 0 && hwloc_topology_load(*tree) == 0)
		return 0;
	hwloc_topology_destroy(*tree);
	return -1;
}

/* The user's HWLOC_* variables can swap in another machine, so hwloc sees only these. */
static int load_in_own_environment(hwloc_topology_t *tree, const char *text)
{
	static char *settings[] = {
		"HWLOC_COMPONENTS=-x86",  /* it would migrate to every CPU in turn */
		"HWLOC_PLUGINS_PATH=",	  /* slow to load, and only for devices */
		"HWLOC_KNL_MSCACHE_L3=0", /* MCDRAM in cache mode is no L3 to the counters */
		"HWLOC_HIDE_ERRORS=2",	  NULL,
	};
	char **users = environ;

	environ = settings;

	int status = load_hwloc(tree, text);

	environ = users;
	return status;
}

/* lstopo saves MCDRAM in cache mode as an L3, which it is not to the counters. */
static hwloc_obj_t find_above(hwloc_topology_t tree, hwloc_obj_t pu, hwloc_obj_type_t type)
{
	hwloc_obj_t above = hwloc_get_ancestor_obj_by_type(tree, type, pu);

	if (above && above->subtype && strcmp(above->subtype, "MemorySideCache") == 0)
		return NULL;
	return above;
}

static int index_above(hwloc_topology_t tree, hwloc_obj_t pu, hwloc_obj_type_t type, int otherwise)
{
	hwloc_obj_t above = find_above(tree, pu, type);

	return above ? (int)above->logical_index : otherwise;
}

static size_t cache_bytes(hwloc_topology_t tree, hwloc_obj_t pu, hwloc_obj_type_t type)
{
	hwloc_obj_t cache = find_above(tree, pu, type);

	return cache ? cache->attr->cache.size : 0;
}

static bool is_efficiency_core(hwloc_topology_t tree, hwloc_obj_t pu)
{
	int kind = hwloc_cpukinds_get_by_cpuset(tree, pu->cpuset, 0);
	struct hwloc_info_s *infos = NULL;
	unsigned count = 0;

	if (kind >= 0)
		hwloc_cpukinds_get_info(tree, kind, NULL, NULL, &count, &infos, 0);
	for (unsigned i = 0; i < count; i++)
		if (strcmp(infos[i].name, "CoreType") == 0)
			return strcmp(infos[i].value, "IntelAtom") == 0;

	/* Older kernels do not tell, but on a hybrid only those cores share an L2. */
	hwloc_obj_t l2 = find_above(tree, pu, HWLOC_OBJ_L2CACHE);

	return l2 && l2->arity > 1;
}

/* hwloc lends a node without CPUs those of its neighbours. The narrowest, then first, owns them. */
static int own_node(hwloc_topology_t tree, hwloc_obj_t pu)
{
	hwloc_obj_t node = NULL, best = NULL;

	while ((node = hwloc_get_next_obj_by_type(tree, HWLOC_OBJ_NUMANODE, node))) {
		if (!hwloc_bitmap_isset(node->cpuset, pu->os_index))
			continue;
		if (!best || (hwloc_bitmap_isequal(node->cpuset, best->cpuset)
				      ? node->os_index < best->os_index
				      : hwloc_bitmap_isincluded(node->cpuset, best->cpuset)))
			best = node;
	}
	return best ? (int)best->os_index : -1;
}

static void add_cpu(struct topology *topology, hwloc_topology_t tree, hwloc_obj_t pu, bool allowed)
{
	hwloc_obj_t core = hwloc_get_ancestor_obj_by_type(tree, HWLOC_OBJ_CORE, pu);
	struct topology_cpu cpu = {
		.id = pu->os_index,
		.allowed = allowed,
		.package = index_above(tree, pu, HWLOC_OBJ_PACKAGE, 0),
		.efficiency_core = is_efficiency_core(tree, pu),
		.die = index_above(tree, pu, HWLOC_OBJ_DIE, -1),
		.core = index_above(tree, pu, HWLOC_OBJ_CORE, (int)pu->logical_index),
		.l2 = index_above(tree, pu, HWLOC_OBJ_L2CACHE, -1),
		.l3 = index_above(tree, pu, HWLOC_OBJ_L3CACHE, -1),
		.node = own_node(tree, pu),
		.l1_bytes = cache_bytes(tree, pu, HWLOC_OBJ_L1CACHE),
		.l2_bytes = cache_bytes(tree, pu, HWLOC_OBJ_L2CACHE),
		.l3_bytes = cache_bytes(tree, pu, HWLOC_OBJ_L3CACHE),
	};

	topology->cpus[topology->cpu_count++] = cpu;
	topology->packages = MAX(topology->packages, (unsigned)cpu.package + 1);
	topology->threads_per_core = MAX(topology->threads_per_core, core ? core->arity : 1);
}

/* What the CPUs near a node have in common: -1 once two differ. */
static void agree(int *common, int value, bool first)
{
	*common = first || *common == value ? value : -1;
}

static void add_node(struct topology *topology, hwloc_topology_t tree, hwloc_obj_t object)
{
	struct topology_node node = {
		.id = object->os_index,
		.package = topology->packages == 1 ? 0 : -1,
		.beside = -1,
		.bytes = object->attr->numanode.local_memory,
	};
	bool first = true;

	/* A description that gives no node a size does not mean that the machine has no memory. */
	node.usable = (node.bytes || !hwloc_get_root_obj(tree)->total_memory) &&
		      hwloc_bitmap_isset(hwloc_topology_get_allowed_nodeset(tree), node.id);
	if (object->parent->type == HWLOC_OBJ_MEMCACHE)
		node.cache_bytes = object->parent->attr->cache.size;
	for (size_t i = 0; i < topology->cpu_count; i++) {
		const struct topology_cpu *cpu = &topology->cpus[i];

		if (!hwloc_bitmap_isset(object->cpuset, cpu->id))
			continue;
		agree(&node.package, cpu->package, first);
		agree(&node.beside, cpu->node, first);
		node.has_cpus |= cpu->node == (int)node.id;
		first = false;
	}
	topology->nodes[topology->node_count++] = node;
}

static void count_nodes_per_package(struct topology *topology)
{
	unsigned with_cpus = 0;

	for (size_t i = 0; i < topology->node_count; i++)
		with_cpus += topology->nodes[i].has_cpus;
	topology->nodes_per_package = MAX(with_cpus / MAX(topology->packages, 1), 1);
}

static const char *cpu_info(hwloc_topology_t tree, const char *name)
{
	hwloc_obj_t package = hwloc_get_obj_by_type(tree, HWLOC_OBJ_PACKAGE, 0);
	const char *value = package ? hwloc_obj_get_info_by_name(package, name) : NULL;

	return value ? value : "";
}

static void add_identity(struct topology *topology, hwloc_topology_t tree)
{
	snprintf(topology->vendor, sizeof(topology->vendor), "%s", cpu_info(tree, "CPUVendor"));
	topology->family = strtoul(cpu_info(tree, "CPUFamilyNumber"), NULL, 10);
	topology->model = strtoul(cpu_info(tree, "CPUModelNumber"), NULL, 10);
	topology->stepping = strtoul(cpu_info(tree, "CPUStepping"), NULL, 10);
}

static bool is_within(hwloc_const_bitmap_t set, int limit)
{
	return hwloc_bitmap_last(set) >= 0 && hwloc_bitmap_last(set) < limit;
}

static int describe(struct topology *topology, hwloc_topology_t tree, hwloc_cpuset_t allowed,
		    struct error *err)
{
	hwloc_const_cpuset_t cpus = hwloc_topology_get_topology_cpuset(tree);
	hwloc_const_nodeset_t nodes = hwloc_topology_get_topology_nodeset(tree);

	if (!is_within(cpus, TOPOLOGY_MAX_CPUS) || !is_within(nodes, TOPOLOGY_MAX_NODES))
		return error_set(err, ERROR_USAGE, "describe a machine that Linux can run",
				 "CPUs must be numbered below %d, and nodes below %d",
				 TOPOLOGY_MAX_CPUS, TOPOLOGY_MAX_NODES);
	topology->cpus = calloc(hwloc_bitmap_weight(cpus), sizeof(*topology->cpus));
	topology->nodes = calloc(hwloc_bitmap_weight(nodes), sizeof(*topology->nodes));
	if (!topology->cpus || !topology->nodes || !allowed)
		return error_no_memory(err);
	if (hwloc_get_cpubind(tree, allowed, HWLOC_CPUBIND_THREAD) < 0)
		return error_set(err, ERROR_UNAVAILABLE, "allow the sched_getaffinity system call",
				 "cannot read the CPU affinity: %s", strerror(errno));
	hwloc_bitmap_and(allowed, allowed, hwloc_topology_get_allowed_cpuset(tree));

	for (int id = -1; (id = hwloc_bitmap_next(cpus, id)) >= 0;) {
		hwloc_obj_t pu = hwloc_get_pu_obj_by_os_index(tree, id);

		if (pu)
			add_cpu(topology, tree, pu, hwloc_bitmap_isset(allowed, id));
	}
	for (int id = -1; (id = hwloc_bitmap_next(nodes, id)) >= 0;) {
		hwloc_obj_t node = hwloc_get_numanode_obj_by_os_index(tree, id);

		if (node)
			add_node(topology, tree, node);
	}
	count_nodes_per_package(topology);
	add_identity(topology, tree);
	return 0;
}

int topology_load(struct topology *topology, const char *text, struct error *err)
{
	static const char remedy[] = "check that /sys and /proc are mounted";
	hwloc_topology_t tree;
	int status;

	*topology = (struct topology){ .cpus = NULL };
	if (load_in_own_environment(&tree, text) < 0)
		return text ? error_set(err, ERROR_USAGE, "see hwloc's manual",
					"hwloc does not accept it as %s",
					*text == '<' ? "XML" : "a synthetic description")
			    : error_set(err, ERROR_UNAVAILABLE, remedy,
					"cannot read this machine's topology");

	hwloc_cpuset_t allowed = hwloc_bitmap_alloc();

	if (text || hwloc_topology_is_thissystem(tree))
		status = describe(topology, tree, allowed, err);
	else
		status = error_set(err, ERROR_PLACEMENT, remedy,
				   "hwloc describes a machine other than this one");
	hwloc_bitmap_free(allowed);
	hwloc_topology_destroy(tree);
	if (status < 0)
		topology_free(topology);
	return status;
}

static bool dies_share_nothing(const struct topology *topology)
{
	const struct topology_cpu *end = topology->cpus + topology->cpu_count;

	for (const struct topology_cpu *a = topology->cpus; a < end; a++) {
		if (a->die < 0)
			return false;
		for (const struct topology_cpu *b = topology->cpus; b < a; b++)
			if (a->die != b->die &&
			    (a->node == b->node || (a->l3 >= 0 && a->l3 == b->l3)))
				return false;
	}
	return true;
}

void topology_split_dies(struct topology *topology)
{
	if (!dies_share_nothing(topology))
		return;
	for (size_t i = 0; i < topology->node_count; i++)
		topology->nodes[i].package = -1;
	for (struct topology_cpu *cpu = topology->cpus; cpu < topology->cpus + topology->cpu_count;
	     cpu++) {
		cpu->package = cpu->die;
		topology->packages = MAX(topology->packages, (unsigned)cpu->die + 1);
		for (size_t i = 0; i < topology->node_count; i++)
			if ((int)topology->nodes[i].id == cpu->node ||
			    topology->nodes[i].beside == cpu->node)
				topology->nodes[i].package = cpu->die;
	}
	count_nodes_per_package(topology);
}

void topology_free(struct topology *topology)
{
	free(topology->cpus);
	free(topology->nodes);
	*topology = (struct topology){ .cpus = NULL };
}

/* Offers `choices` as the remedy, and frees them. */
static int offer(hwloc_bitmap_t choices, struct error *err)
{
	char list[256];

	hwloc_bitmap_list_snprintf(list, sizeof(list), choices);
	hwloc_bitmap_free(choices);
	return error_remedy(err, "choose from %s", list);
}

int topology_check_cpu(const struct topology *topology, unsigned id, struct error *err)
{
	const struct topology_cpu *cpu = topology_cpu(topology, id);

	if (cpu && cpu->allowed)
		return 0;

	hwloc_bitmap_t choices = must_have(hwloc_bitmap_alloc());

	for (size_t i = 0; i < topology->cpu_count; i++)
		if (topology->cpus[i].allowed)
			hwloc_bitmap_set(choices, topology->cpus[i].id);
	error_set(err, ERROR_USAGE, "", "CPU %u %s", id,
		  cpu ? "is outside this process's cpuset or affinity mask"
		      : "does not exist or is offline");
	return offer(choices, err);
}

int topology_check_node(const struct topology *topology, unsigned id, struct error *err)
{
	const struct topology_node *node = topology_node(topology, id);

	if (node && node->usable)
		return 0;

	hwloc_bitmap_t choices = must_have(hwloc_bitmap_alloc());
	const char *why = "does not exist";

	for (size_t i = 0; i < topology->node_count; i++)
		if (topology->nodes[i].usable)
			hwloc_bitmap_set(choices, topology->nodes[i].id);
	if (node)
		why = node->bytes ? "is outside this process's cpuset" : "has no memory";
	error_set(err, ERROR_USAGE, "", "node %u %s", id, why);
	return offer(choices, err);
}
