#include "bench/suite/facts.h"

#include <stdio.h>
#include <string.h>
#include <sys/utsname.h>

#include "bench/suite/experiment.h"
#include "msr/base/text.h"

#define CPU_SYSFS "/sys/devices/system/cpu"

static json_t *read_bios(void)
{
	char version[128], date[32];

	if (text_read_file("/sys/class/dmi/id/bios_version", version, sizeof(version)) < 0)
		return json_null();
	if (text_read_file("/sys/class/dmi/id/bios_date", date, sizeof(date)) == 0)
		text_append(version, sizeof(version), " (%s)", date);
	return value_text(version);
}

static json_t *read_microcode(unsigned cpu)
{
	char path[96], text[1024], version[32];

	snprintf(path, sizeof(path), CPU_SYSFS "/cpu%u/microcode/version", cpu);
	if (text_read_file(path, version, sizeof(version)) == 0)
		return value_text(version);
	/* That file needs the microcode loader, which guests lack. */
	text_read_file("/proc/cpuinfo", text, sizeof(text));

	const char *line = strstr(text, "\nmicrocode");

	return value_text(line && sscanf(line, " microcode : %31s", version) == 1 ? version : NULL);
}

static json_t *read_turbo(void)
{
	long value;

	if (text_read_long(CPU_SYSFS "/intel_pstate/no_turbo", &value) == 0)
		return json_boolean(!value);
	if (text_read_long(CPU_SYSFS "/cpufreq/boost", &value) == 0)
		return json_boolean(value);
	return json_null();
}

/* None of the host's facts belong to a simulated machine. */
static json_t *describe_host(bool simulated, unsigned cpu)
{
	struct utsname names;

	if (simulated || uname(&names) < 0)
		return json_pack("{s:n, s:n, s:n, s:n}", "microcode", "bios", "kernel", "turbo");
	return json_pack("{s:o, s:o, s:o, s:o, s:o}", "microcode", read_microcode(cpu), "bios",
			 read_bios(), "kernel", value_text(names.release), "turbo", read_turbo(),
			 "host", value_text(names.nodename));
}

static json_t *describe_topology(const struct topology *topology, const struct topology_cpu *cpu)
{
	return json_pack("{s:i, s:i, s:i, s:i, s:b, s:I, s:I, s:I}", "packages", topology->packages,
			 "nodes", (int)topology->node_count, "nodes_per_package",
			 topology->nodes_per_package, "cpus", (int)topology->cpu_count, "smt",
			 topology->threads_per_core > 1, "l1_bytes", (json_int_t)cpu->l1_bytes,
			 "l2_bytes", (json_int_t)cpu->l2_bytes, "l3_bytes",
			 (json_int_t)cpu->l3_bytes);
}

void facts_describe(json_t *facts, const struct machine *machine, const struct cpu_id *id,
		    unsigned cpu)
{
	json_object_update_new(facts,
			       json_pack("{s:o, s:s, s:i, s:i, s:i, s:b, s:i, s:i}", "cpu",
					 value_text(id->brand), "vendor", vendor_name(id->vendor),
					 "family", id->family, "model", id->model, "stepping",
					 id->stepping, "hypervisor", id->hypervisor, "pmu_version",
					 id->pmu_version, "counters", id->counters));
	json_object_update_new(facts, describe_topology(&machine->topology,
							topology_cpu(&machine->topology, cpu)));
	json_object_update_new(facts, describe_host(machine->simulated, cpu));
}

void facts_note_memory(const struct lab *lab)
{
	static const struct experiment on_other_node = { "", .home = HOME_OTHER_NODE };
	const struct topology *topology = &lab->machine.topology;
	char cached[6 * TOPOLOGY_MAX_NODES] = "", untested[sizeof(cached)] = "", id[16];
	struct stage stage;
	bool other_node = !stage_experiment(&stage, lab, &on_other_node);

	for (const struct topology_node *node = topology->nodes;
	     node < topology->nodes + topology->node_count; node++) {
		snprintf(id, sizeof(id), "%u", node->id);
		if (node->cache_bytes)
			text_join(cached, sizeof(cached), ", ", id);
		if (!node->has_cpus && node->bytes && !(other_node && stage.node == node->id))
			text_join(untested, sizeof(untested), ", ", id);
	}
	if (lab->mcdram && strcmp(lab->mcdram, "flat") != 0)
		record_add_note(lab->record,
				"MCDRAM is in %s mode: it is a cache in front of DDR, and either "
				"may serve a local line.",
				lab->mcdram);
	else if (*cached)
		record_add_note(
			lab->record,
			"This machine is in memory mode: DRAM or HBM is a cache in front of "
			"slower memory, and either may serve a line of node %s.",
			cached);
	if (*untested)
		record_add_note(lab->record, "Memory without CPUs (%s) is untested: node %s.",
				lab->mcdram ? "further MCDRAM"
					    : "HBM, CXL, persistent or a device's",
				untested);
}
