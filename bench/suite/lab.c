/* The survey: which machine, which CPU and which profile. lab_backend.c opens the counters. */
#include "bench/suite/lab.h"

#include <sched.h>
#include <string.h>

#include "bench/suite/experiment.h"
#include "bench/suite/facts.h"

static int open_machine(struct lab *lab, struct error *err)
{
	const struct lab_options *options = &lab->options;

	if (options->simulate && options->topology)
		return error_set(err, ERROR_USAGE, "leave one out",
				 "--topology and --simulate each name a machine");
	if (options->simulate)
		return machine_open_simulated(&lab->machine, options->simulate, options->faults,
					      options->fault_count, options->seed, err);
	if (options->fault_count)
		return error_set(err, ERROR_USAGE, "add --simulate MACHINE",
				 "--fault applies only to a simulated machine");
	if (options->topology)
		return topology_read(&lab->machine.topology, options->topology, err);
	return machine_open_native(&lab->machine, err);
}

/*
 * The best reader is a performance core, which the profiles describe. It can host the most
 * experiments, away from the interrupts that CPU 0 takes.
 */
static int merit(const struct topology *topology, const struct topology_cpu *cpu)
{
	const struct topology_node *node = topology_node(topology, cpu->node);

	return 8 * !cpu->efficiency_core + 4 * (node && node->usable) +
	       2 * (stage_find_peer(topology, cpu) != NULL) + (cpu->core != topology->cpus[0].core);
}

static int choose_reader(struct lab *lab, struct error *err)
{
	const struct topology *topology = &lab->machine.topology;
	int best = -1;

	if (lab->options.cpu >= 0) {
		lab->reader = topology_cpu(topology, lab->options.cpu);
		return topology_check_cpu(topology, lab->options.cpu, err);
	}
	for (size_t i = 0; i < topology->cpu_count; i++) {
		const struct topology_cpu *cpu = &topology->cpus[i];
		int score = cpu->allowed ? merit(topology, cpu) : -1;

		if (score > best) {
			best = score;
			lab->reader = cpu;
		}
	}
	if (!lab->reader)
		return error_set(err, lab->options.topology ? ERROR_USAGE : ERROR_UNAVAILABLE,
				 "widen the cpuset", "no CPU is allowed");
	return 0;
}

/* The cores of a hybrid CPU differ, so there CPUID has to run on the reader itself. */
static int identify_reader(struct lab *lab, struct cpu_id *id, struct error *err)
{
	cpu_set_t before;

	cpu_identify(id, &lab->machine.cpuid);
	if (!id->hybrid || sched_getaffinity(0, sizeof(before), &before) < 0)
		return 0;
	if (lab->machine.ops->pin(lab->machine.self, lab->reader->id, err) < 0)
		return -1;
	cpu_identify(id, &lab->machine.cpuid);
	sched_setaffinity(0, sizeof(before), &before);
	return 0;
}

static bool is_generic(const struct profile *profile)
{
	return !profile || profile->family == family_find("architectural");
}

static int choose_profiles(struct lab *lab, const struct cpu_id *id, struct error *err)
{
	const char *name = lab->options.profile;
	bool counts = lab->options.backend != BACKEND_NONE;
	struct error unknown_cpu; /* it matters only once something is to be counted */

	if (profile_for_cpu(&lab->actual, id, &unknown_cpu) < 0)
		lab->actual = NULL;
	if (!name && (lab->actual || counts)) {
		lab->profile = lab->actual;
		return 0;
	}
	if (profile_load(&lab->profile, name ? name : "architectural", err) < 0)
		return -1;
	if (counts && lab->profile->family->vendor != id->vendor)
		return error_set(err, ERROR_USAGE,
				 "name a profile of the same vendor, or add --simulate MACHINE",
				 "profile %s is for %s CPUs, and this CPU's vendor is %s",
				 lab->profile->name, vendor_name(lab->profile->family->vendor),
				 vendor_name(id->vendor));
	if (!lab->actual || (is_generic(lab->actual) && profile_matches(lab->profile, id))) {
		profile_free(lab->actual);
		lab->actual = lab->profile;
	}
	return 0;
}

/* Another machine has the CPU that --profile names, or else the one in its description. */
static int assume_cpu(struct lab *lab, struct cpu_id *id, struct error *err)
{
	const struct topology *topology = &lab->machine.topology;
	struct error unknown_cpu;

	*id = (struct cpu_id){ .family = topology->family,
			       .model = topology->model,
			       .stepping = topology->stepping };
	if (strcmp(topology->vendor, "GenuineIntel") == 0)
		id->vendor = VENDOR_INTEL;
	if (strcmp(topology->vendor, "AuthenticAMD") == 0)
		id->vendor = VENDOR_AMD;
	if (lab->options.profile) {
		if (profile_load(&lab->profile, lab->options.profile, err) < 0)
			return -1;
		*id = lab->profile->cpu;
		id->vendor = lab->profile->family->vendor;
	} else if (profile_for_cpu(&lab->profile, id, &unknown_cpu) < 0) {
		lab->profile = NULL;
	}
	lab->actual = lab->profile;
	return 0;
}

static int identify(struct lab *lab, struct cpu_id *id, struct error *err)
{
	if (lab->options.topology)
		return assume_cpu(lab, id, err);
	return identify_reader(lab, id, err) < 0 ? -1 : choose_profiles(lab, id, err);
}

/*
 * Registers follow the real CPU. One that we do not know borrows the event registers of the profile
 * that the user named, but not its prefetcher control or errata.
 */
static const struct pmu_family *choose_family(struct lab *lab)
{
	if (!lab->profile)
		return family_find("architectural");
	if (lab->options.backend == BACKEND_NONE)
		return lab->profile->family;
	if (!is_generic(lab->actual))
		return lab->actual->family;
	lab->borrowed = *lab->profile->family;
	lab->borrowed.prefetch_msr = 0;
	lab->borrowed.needs_reset = false;
	return &lab->borrowed;
}

/* Whatever part of the 16 GiB of MCDRAM is no memory node serves as a cache in front of DDR. */
static const char *mcdram_mode(const struct lab *lab)
{
	const struct topology *topology = &lab->machine.topology;
	uint64_t bytes = 0;

	if (!lab->actual || !(lab->actual->other_node & SOURCE_MCDRAM))
		return NULL;
	for (size_t i = 0; i < topology->node_count; i++)
		if (!topology->nodes[i].has_cpus)
			bytes += topology->nodes[i].bytes;
	if (bytes == 0)
		return "cache";
	return bytes > 14 * GIB ? "flat" : "hybrid";
}

static void start_record(struct lab *lab)
{
	const struct lab_options *options = &lab->options;
	json_t *facts = json_object_get(lab->record, "machine");
	json_t *faults = json_array();

	for (size_t i = 0; i < options->fault_count; i++)
		json_array_append_new(faults, value_text(options->faults[i]));
	facts_describe(facts, &lab->machine, &lab->pmu.id, lab->reader->id);
	json_object_update_new(
		facts,
		json_pack("{s:o, s:o, s:s?, s:o, s:o}", "profile",
			  value_text(lab->profile ? lab->profile->name : NULL), "cpu_profile",
			  value_text(lab->actual ? lab->actual->name : NULL), "mcdram", lab->mcdram,
			  "simulated", value_text(options->simulate), "faults", faults));
	json_object_set_new(lab->record, "settings",
			    json_pack("{s:I}", "seed", (json_int_t)options->seed));
}

int lab_survey(struct lab *lab, const struct lab_options *options, const char *command,
	       struct error *err)
{
	struct cpu_id id;

	*lab = (struct lab){
		.options = *options,
		.record =
			record_new(command, options->simulate ? ORIGIN_SIMULATED : ORIGIN_MEASURED),
	};
	if (!lab->record)
		return error_no_memory(err);
	if (open_machine(lab, err) < 0 || choose_reader(lab, err) < 0 ||
	    identify(lab, &id, err) < 0)
		return -1;
	/* Cascade Lake-AP's dies are joined like sockets, and count so. AMD's are only CCDs. */
	if (id.vendor == VENDOR_INTEL)
		topology_split_dies(&lab->machine.topology);
	pmu_init(&lab->pmu, &id, choose_family(lab));
	lab->mcdram = mcdram_mode(lab);
	if (!options->topology)
		start_record(lab);
	return 0;
}

void lab_close(struct lab *lab)
{
	struct error ignored; /* a caller that can report it has called lab_release() itself */

	lab_release(lab, &ignored);
	if (lab->profile != lab->actual)
		profile_free(lab->profile);
	profile_free(lab->actual);
	machine_close(&lab->machine);
	json_decref(lab->record);
	*lab = (struct lab){ .record = NULL };
}
