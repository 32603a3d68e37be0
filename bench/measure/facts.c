#include "bench/measure/facts.h"

#include <glob.h>
#include <stdio.h>
#include <string.h>
#include <sys/utsname.h>

#include "bench/measure/stage.h"
#include "msr/base/groups.h"
#include "msr/base/text.h"

#define CPU_SYSFS "/sys/devices/system/cpu"

static const char *read_bios(struct pool *pool)
{
	char version[128], date[32];

	if (text_read_file("/sys/class/dmi/id/bios_version", version, sizeof(version)) < 0)
		return NULL;
	if (text_read_file("/sys/class/dmi/id/bios_date", date, sizeof(date)) == 0)
		text_append(version, sizeof(version), " (%s)", date);
	return pool_text(pool, version);
}

static const char *read_microcode(struct pool *pool, unsigned cpu)
{
	char path[96], text[1024], version[32];

	snprintf(path, sizeof(path), CPU_SYSFS "/cpu%u/microcode/version", cpu);
	if (text_read_file(path, version, sizeof(version)) == 0)
		return pool_text(pool, version);
	/* That file needs the microcode loader, which guests lack. */
	text_read_file("/proc/cpuinfo", text, sizeof(text));

	const char *line = strstr(text, "\nmicrocode");

	return pool_text(pool,
			 line && sscanf(line, " microcode : %31s", version) == 1 ? version : NULL);
}

static enum answer read_turbo(unsigned cpu)
{
	char own[96];
	long value;

	snprintf(own, sizeof(own), CPU_SYSFS "/cpu%u/cpufreq/boost", cpu);
	if (text_read_long(CPU_SYSFS "/intel_pstate/no_turbo", &value) == 0)
		return value ? ANSWER_NO : ANSWER_YES;
	if (text_read_long(CPU_SYSFS "/cpufreq/boost", &value) == 0 ||
	    text_read_long(own, &value) == 0)
		return value ? ANSWER_YES : ANSWER_NO;
	return ANSWER_UNKNOWN;
}

/* EDAC lists each DIMM or rank that has memory, at "channel 1 slot 0" or "csrow 0 channel 1". */
unsigned facts_count_channels(const char *edac)
{
	struct pool *pool = pool_new();
	struct groups *channels = groups_new(pool);
	glob_t found = { 0 };
	char location[128];

	glob(pool_format(pool, "%s/mc*/*/dimm_location", edac), 0, NULL, &found);
	for (size_t i = 0; i < found.gl_pathc; i++) {
		const char *path = found.gl_pathv[i], *controller = path + strlen(edac) + 1;
		char number[16];

		if (text_read_file(path, location, sizeof(location)) == 0 &&
		    strstr(location, "channel ") &&
		    sscanf(strstr(location, "channel "), "channel %15s", number) == 1)
			groups_add(channels,
				   pool_format(pool, "%.*s %s", (int)strcspn(controller, "/"),
					       controller, number),
				   NULL);
	}

	unsigned count = channels->all.count;

	globfree(&found);
	pool_free(pool);
	return count;
}

static void describe_host(struct run *run, unsigned cpu)
{
	struct hardware *hardware = run->machine.hardware;
	struct utsname names;

	hardware->microcode = read_microcode(run->pool, cpu);
	hardware->bios = read_bios(run->pool);
	hardware->turbo = read_turbo(cpu);
	hardware->channels = facts_count_channels("/sys/devices/system/edac/mc");
	if (uname(&names) < 0)
		return;
	hardware->kernel = pool_text(run->pool, names.release);
	run->machine.host = pool_text(run->pool, names.nodename);
}

void facts_describe(struct run *run, const struct machine *machine, const struct cpu_id *id,
		    unsigned cpu)
{
	const struct topology *topology = &machine->topology;
	const struct topology_cpu *caches = topology_cpu(topology, cpu);
	const struct hardware hardware = {
		.vendor = vendor_name(id->vendor),
		.family = id->family,
		.model = id->model,
		.stepping = id->stepping,
		.pmu_version = id->pmu_version,
		.counters = id->counters,
		.hypervisor = id->hypervisor,
		.smt = topology->threads_per_core > 1,
		.packages = topology->packages,
		.nodes = topology->node_count,
		.nodes_per_package = topology->nodes_per_package,
		.cpus = topology->cpu_count,
		.l1_bytes = caches->l1_bytes,
		.l2_bytes = caches->l2_bytes,
		.l3_bytes = caches->l3_bytes,
	};

	run->machine.cpu = pool_text(run->pool, id->brand);
	run->machine.hardware = POOL_COPY(run->pool, hardware);
	if (!machine->simulated)
		describe_host(run, cpu);
}

void facts_note_memory(const struct session *session, const struct visits *visits)
{
	static const struct experiment on_other_node = { "", .home = HOME_OTHER_NODE };
	const struct topology *topology = &session->machine.topology;
	char cached[6 * TOPOLOGY_MAX_NODES] = "", untested[sizeof(cached)] = "", id[16];
	struct stage stage;
	bool other_node = !stage_experiment(&stage, session, &on_other_node);

	for (const struct topology_node *node = topology->nodes;
	     node < topology->nodes + topology->node_count; node++) {
		snprintf(id, sizeof(id), "%u", node->id);
		if (node->cache_bytes)
			text_join(cached, sizeof(cached), ", ", id);
		if (!node->has_cpus && node->bytes && !(other_node && stage.node == node->id) &&
		    !visits_read_node(visits, node->id))
			text_join(untested, sizeof(untested), ", ", id);
	}
	if (session->hardware->mcdram > MCDRAM_FLAT)
		run_add_note(session->run,
			     "MCDRAM is in %s mode: it is a cache in front of DDR, and either "
			     "may serve a local line.",
			     mcdram_mode_names[session->hardware->mcdram]);
	else if (*cached)
		run_add_note(session->run,
			     "This machine is in memory mode: DRAM or HBM is a cache in front of "
			     "slower memory, and either may serve a line of node %s.",
			     cached);
	if (*untested)
		run_add_note(session->run, "Memory without CPUs (%s) is untested: node %s.",
			     session->hardware->mcdram ? "further MCDRAM"
						       : "HBM, CXL, persistent or a device's",
			     untested);
}

const char *facts_profile_advice(const struct session *session)
{
	const struct cpu_id *id = &session->pmu.id;
	struct pool *pool = session->run->pool;

	if (session->run->machine.borrowed)
		return pool_format(
			pool,
			"This CPU (family 0x%x, model 0x%x) has no profile, and borrows %s: "
			"a count that fits is right, and one that does not is no failure.",
			id->family, id->model, session->profile->name);
	if (!session->profile || session->profile->family != family_find("architectural") ||
	    session->options.profile)
		return NULL;

	const char *nearest = profile_nearest(id);

	return pool_format(pool,
			   "This CPU (family 0x%x, model 0x%x) has no profile%s, so only the "
			   "architectural events apply. For more, %s%s.",
			   id->family, id->model, id->hypervisor ? " as a guest" : "",
			   nearest ? "borrow the nearest with --profile "
				   : "write one as docs/profiles.md shows",
			   or_empty(nearest));
}
