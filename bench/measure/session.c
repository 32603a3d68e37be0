/* Which machine, which CPU and which profile. backend.c opens the counters. */
#include "bench/measure/session.h"

#include <sched.h>
#include <string.h>

#include "bench/machine/helper.h"
#include "bench/measure/cpu_list.h"
#include "bench/measure/facts.h"
#include "bench/measure/stage.h"

/* A topology does not say which instructions its CPUs have, so its plan leaves none out. */
static struct cpuid_leaf every_feature(void *self, uint32_t leaf, uint32_t subleaf)
{
	(void)self, (void)leaf, (void)subleaf;
	return (struct cpuid_leaf){ ~0U, ~0U, ~0U, ~0U };
}

static int open_machine(struct session *session, struct error *err)
{
	const struct session_options *options = &session->options;

	if (options->simulate && options->topology)
		return error_set(err, ERROR_USAGE, "leave one out",
				 "--topology and --simulate each name a machine");
	if (options->simulate)
		return machine_open_simulated(&session->machine, options->simulate, options->faults,
					      options->fault_count, options->seed, err);
	if (options->fault_count)
		return error_set(err, ERROR_USAGE, "add --simulate MACHINE",
				 "--fault applies only to a simulated machine");
	if (!options->topology)
		return machine_open_native(&session->machine, err);
	session->machine.cpuid = (struct cpuid){ .query = every_feature };
	session->machine.widest_isa = ISA_AVX512;
	return topology_read(&session->machine.topology, options->topology, err);
}

/* The best reader can host the most experiments, away from the interrupts that CPU 0 takes. */
static int merit(const struct topology *topology, const struct topology_cpu *cpu)
{
	const struct topology_node *node = topology_node(topology, cpu->node);

	return 4 * (node && node->usable) + 2 * (stage_find_peer(topology, cpu) != NULL) +
	       (cpu->core != topology->cpus[0].core);
}

/* NULL if no core of that kind is allowed. */
static const struct topology_cpu *best_reader(const struct session *session, bool efficiency_core)
{
	const struct topology *topology = &session->machine.topology;
	const struct topology_cpu *best = NULL;
	int most = -1;

	for (size_t i = 0; i < topology->cpu_count; i++) {
		const struct topology_cpu *cpu = &topology->cpus[i];
		int score = (session->listed ? session->listed[i] : cpu->allowed) &&
					    cpu->efficiency_core == efficiency_core
				    ? merit(topology, cpu)
				    : -1;

		if (score > most) {
			most = score;
			best = cpu;
		}
	}
	return best;
}

/* A profile for E-cores asks for one. */
static int choose_reader(struct session *session, struct error *err)
{
	const struct topology *topology = &session->machine.topology;

	if (session->options.cpu >= 0) {
		session->reader = topology_cpu(topology, session->options.cpu);
		return topology_check_cpu(topology, session->options.cpu, err);
	}

	bool efficiency_core = session->profile && session->profile->cpu.efficiency_core;

	session->reader = best_reader(session, efficiency_core);
	if (!session->reader)
		session->reader = best_reader(session, !efficiency_core);
	if (!session->reader)
		return error_set(err, session->options.topology ? ERROR_USAGE : ERROR_UNAVAILABLE,
				 "widen the cpuset", "no CPU is allowed");
	return 0;
}

/* The cores of a hybrid CPU differ, so there CPUID has to run on the reader itself. */
static int identify_reader(struct session *session, struct cpu_id *id, struct error *err)
{
	cpu_set_t before;

	cpu_identify(id, &session->machine.cpuid);
	if (!id->hybrid || sched_getaffinity(0, sizeof(before), &before) < 0)
		return 0;
	if (session->machine.ops->pin(session->machine.self, session->reader->id, err) < 0)
		return -1;
	cpu_identify(id, &session->machine.cpuid);
	sched_setaffinity(0, sizeof(before), &before);
	return 0;
}

static bool is_generic(const struct profile *profile)
{
	return !profile || profile->family == family_find("architectural");
}

/* NULL if there is none, which matters only once something is to be counted. */
static const struct profile *own_profile(struct session *session, const struct cpu_id *id)
{
	struct profile *profile;
	struct error unknown_cpu;

	return profile_for_cpu(&profile, id, &unknown_cpu) < 0
		       ? NULL
		       : run_keep_profile(session->run, profile);
}

/* Accepts NULL. */
static int load_profile(struct session *session, const char *name, struct error *err)
{
	struct profile *profile;

	if (!name)
		return 0;
	if (profile_load(&profile, name, err) < 0)
		return -1;
	session->profile = run_keep_profile(session->run, profile);
	return 0;
}

/* Intel's architectural events give a verdict that holds, so there a profile is only offered. */
static const char *fallback_profile(const struct session *session, const struct cpu_id *id)
{
	const char *nearest = id->vendor == VENDOR_AMD ? profile_nearest(id) : NULL;

	return nearest || session->options.backend != BACKEND_NONE ? nearest : "architectural";
}

static int choose_profiles(struct session *session, const struct cpu_id *id, struct error *err)
{
	const struct profile *own = own_profile(session, id);
	bool counts = session->options.backend != BACKEND_NONE;

	session->actual = own;
	if (!session->profile)
		session->profile = own;
	if (!session->profile && load_profile(session, fallback_profile(session, id), err) < 0)
		return -1;
	if (!session->profile)
		return 0;
	if (counts && session->profile->family->vendor != id->vendor)
		return error_set(err, ERROR_USAGE,
				 "name a profile of the same vendor, or add --simulate MACHINE",
				 "profile %s is for %s CPUs, and this CPU's vendor is %s",
				 session->profile->name,
				 vendor_name(session->profile->family->vendor),
				 vendor_name(id->vendor));
	if (!own || (is_generic(own) && profile_matches(session->profile, id)))
		session->actual = session->profile;
	session->run->machine.borrowed =
		counts && is_generic(own) && !profile_matches(session->profile, id);
	return 0;
}

static bool has_both_kinds(const struct topology *topology)
{
	for (size_t i = 1; i < topology->cpu_count; i++)
		if (topology->cpus[i].efficiency_core != topology->cpus[0].efficiency_core)
			return true;
	return false;
}

/* Another machine has the CPU that --profile names, or else the one in its description. */
static void assume_cpu(struct session *session, struct cpu_id *id)
{
	const struct topology *topology = &session->machine.topology;

	*id = (struct cpu_id){ .family = topology->family,
			       .model = topology->model,
			       .stepping = topology->stepping };
	if (strcmp(topology->vendor, "GenuineIntel") == 0)
		id->vendor = VENDOR_INTEL;
	if (strcmp(topology->vendor, "AuthenticAMD") == 0)
		id->vendor = VENDOR_AMD;
	if (session->profile) {
		*id = session->profile->cpu;
		id->vendor = session->profile->family->vendor;
	}
	id->hybrid = id->vendor == VENDOR_INTEL && has_both_kinds(topology);
	id->efficiency_core = id->hybrid && session->reader->efficiency_core;
	if (!session->profile)
		session->profile = own_profile(session, id);
	session->actual = session->profile;
}

static int identify(struct session *session, struct cpu_id *id, struct error *err)
{
	if (!session->options.topology)
		return identify_reader(session, id, err) < 0 ? -1
							     : choose_profiles(session, id, err);
	assume_cpu(session, id);
	return 0;
}

/*
 * Registers follow the real CPU. One that we do not know borrows the event registers of the profile
 * that the user named, but not its prefetcher control or errata.
 */
static const struct pmu_family *choose_family(struct session *session)
{
	if (!session->profile)
		return family_find("architectural");
	if (session->options.backend == BACKEND_NONE)
		return session->profile->family;
	if (!is_generic(session->actual))
		return session->actual->family;
	session->borrowed_registers = *session->profile->family;
	session->borrowed_registers.prefetch_msr = 0;
	session->borrowed_registers.needs_reset = false;
	return &session->borrowed_registers;
}

/* Whatever part of the 16 GiB of MCDRAM is no memory node serves as a cache in front of DDR. */
static enum mcdram_mode mcdram_mode(const struct session *session)
{
	const struct topology *topology = &session->machine.topology;
	uint64_t bytes = 0;

	if (!session->actual || !(session->actual->other_node & SOURCE_MCDRAM))
		return MCDRAM_ABSENT;
	for (size_t i = 0; i < topology->node_count; i++)
		if (!topology->nodes[i].has_cpus)
			bytes += topology->nodes[i].bytes;
	if (bytes == 0)
		return MCDRAM_CACHE;
	return bytes > 14 * GIB ? MCDRAM_FLAT : MCDRAM_HYBRID;
}

static void describe_session(struct session *session)
{
	const struct session_options *options = &session->options;
	struct run *run = session->run;

	facts_describe(run, &session->machine, &session->pmu.id, session->reader->id);
	session->hardware = run->machine.hardware;
	session->hardware->mcdram = mcdram_mode(session);
	session->hardware->simulated = options->simulate;
	for (size_t i = 0; i < options->fault_count; i++)
		list_add(run->pool, session->hardware->faults, options->faults[i]);
	if (session->profile) {
		run->machine.profile = session->profile->name;
		session->hardware->cpu_profile = session->actual->name;
	}
	run->profile = session->profile;
	run->cpu_profile = session->actual == session->profile ? NULL : session->actual;
	run->topology = topology_copy(run->pool, &session->machine.topology);
	run->settings.seed = options->seed;
}

static int set_up_reader(struct session *session, struct error *err)
{
	struct cpu_id id;

	if (load_profile(session, session->options.profile, err) < 0 ||
	    choose_reader(session, err) < 0 || identify(session, &id, err) < 0)
		return -1;
	/* Cascade Lake-AP's dies are joined like sockets, and count so. AMD's are only CCDs. */
	if (id.vendor == VENDOR_INTEL)
		topology_split_dies(&session->machine.topology);
	pmu_init(&session->pmu, &id, choose_family(session));
	describe_session(session);
	return 0;
}

int session_open(struct session *session, const struct session_options *options, struct run *run,
		 struct error *err)
{
	*session = (struct session){ .options = *options, .run = run };
	if (open_machine(session, err) < 0)
		return -1;
	if (options->cpus && !(session->listed = cpu_list_read(
				       run->pool, &session->machine.topology, options->cpus, err)))
		return -1;
	return set_up_reader(session, err);
}

/* The CPU's own profile, named or not, leaves each kind of core to its own. */
static bool uses_own_profile(const struct session *session)
{
	const char *name = session->options.profile;

	return !name || (text_is(name, session->hardware->cpu_profile) &&
			 !session->run->machine.borrowed && !session->reader->efficiency_core);
}

int session_move(struct session *session, unsigned cpu, struct run *run, struct error *err)
{
	const struct topology_cpu *next = topology_cpu(&session->machine.topology, cpu);

	if (uses_own_profile(session) && session->pmu.id.hybrid && next && next->efficiency_core)
		session->options.profile = NULL;
	session_release(session);
	*session = (struct session){ .options = session->options,
				     .machine = session->machine,
				     .listed = session->listed,
				     .run = run };
	session->options.cpu = (int)cpu;
	return set_up_reader(session, err);
}

void session_copy(struct session *session, const struct session *model,
		  const struct topology *topology, unsigned cpu, struct run *run)
{
	*session = (struct session){ .options = model->options,
				     .machine = model->machine,
				     .reader = topology_cpu(topology, cpu),
				     .listed = model->listed,
				     .profile = model->profile,
				     .actual = model->actual,
				     .run = run,
				     .hardware = model->hardware };
	session->machine.topology = *topology;
	session->options.progress = NULL;
	if (model->backend == BACKEND_PERF)
		session->options.backend = BACKEND_PERF;
	pmu_init(&session->pmu, &model->pmu.id, choose_family(session));
	run->machine = model->run->machine;
	run->machine.backend = run->machine.prefetch = NULL;
	run->topology = model->run->topology;
	run->profile = model->run->profile;
	run->cpu_profile = model->run->cpu_profile;
}

bool session_is_other_kind(const struct session *session, const struct topology_cpu *cpu)
{
	return session->pmu.id.hybrid && cpu->efficiency_core != session->reader->efficiency_core;
}

const struct topology_cpu *session_other_kind(const struct session *session)
{
	if (!session->pmu.id.hybrid || session->options.cpu >= 0 || !uses_own_profile(session))
		return NULL;
	return best_reader(session, !session->reader->efficiency_core);
}

void session_close(struct session *session)
{
	if (session->run)
		session_release(session);
	machine_close(&session->machine);
	*session = (struct session){ .run = NULL };
}

int session_check_time(const struct session *session, struct error *err)
{
	if (!session->options.deadline || clock_ns() < session->options.deadline)
		return 0;
	return error_set(err, ERROR_TIMEOUT, "give a longer --timeout", "the time was up");
}
