/* Reads --fault specifications, and refuses any that names what this machine lacks. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "msr/base/text.h"
#include "msr/sim/state.h"

#define MAX_ARGUMENTS  3
#define LARGEST_FACTOR 1000

#define FIRMWARE_FIXED_CONTROL 0x330
#define CYCLES_SINCE_BOOT      UINT64_C(0x5f3a91c40e7)

struct arguments {
	uint64_t integers[MAX_ARGUMENTS];
	double real;
	struct faults *faults; /* to change */
	struct cpu *cpu;       /* whose those are; NULL for the machine's */
};

/* The caller adds which fault it was. */
#define refuse(err, ...)                                                                           \
	error_set(err, ERROR_USAGE, "change the fault, or simulate another machine", __VA_ARGS__)

static bool applies_to(const struct arguments *args, const struct cpu *cpu)
{
	return !args->cpu || args->cpu == cpu;
}

static int check_offcore_bit(const struct sim *sim, uint64_t bit, struct error *err)
{
	const struct offcore *offcore = &sim->model->pmu->offcore;
	uint64_t valid = offcore->valid[0] | offcore->valid[1];

	if (!offcore->registers)
		return refuse(err, "%s has no OFFCORE_RSP register", sim->model->name);
	if (bit >= 64 || !(valid & BIT(bit)))
		return refuse(err,
			      "bit %" PRIu64 " is outside OFFCORE_RSP, which is %#" PRIx64 " on %s",
			      bit, valid, sim->model->name);
	return 0;
}

static int apply_swap(struct sim *sim, const struct arguments *args, struct error *err)
{
	uint64_t *meaning = args->faults->offcore_meaning;
	uint64_t a = args->integers[0], b = args->integers[1];

	if (check_offcore_bit(sim, a, err) < 0 || check_offcore_bit(sim, b, err) < 0)
		return -1;
	if (a == b)
		return error_set(err, ERROR_USAGE, "name two different bits",
				 "both bits are the same");

	uint64_t first = meaning[a];

	meaning[a] = meaning[b];
	meaning[b] = first;
	return 0;
}

static int apply_dead_bit(struct sim *sim, const struct arguments *args, struct error *err)
{
	if (check_offcore_bit(sim, args->integers[0], err) < 0)
		return -1;
	args->faults->offcore_meaning[args->integers[0]] = 0;
	return 0;
}

static int apply_scale(struct sim *sim, const struct arguments *args, struct error *err)
{
	struct faults *faults = args->faults;
	uint64_t event = args->integers[0], umask = args->integers[1];

	if (event > 0xfff || umask > 0xff || !sim_knows_event(sim, event, umask))
		return refuse(err, "%s counts no event %#" PRIx64 " with unit mask %#" PRIx64,
			      sim->model->name, event, umask);
	faults->scales[faults->scale_count++] = (struct scale){ event, umask, args->real };
	return 0;
}

static int apply_scale_counter(struct sim *sim, const struct arguments *args, struct error *err)
{
	unsigned counters = (args->cpu ? args->cpu->core->pmu : sim->model->pmu)->counters;

	if (args->integers[0] >= counters)
		return refuse(err, "%s has counters 0 to %u", sim->model->name, counters - 1);
	args->faults->counter_factors[args->integers[0]] *= args->real;
	return 0;
}

static int apply_dead_counter(struct sim *sim, const struct arguments *args, struct error *err)
{
	return apply_scale_counter(sim, args, err); /* by 0 */
}

static int apply_drop_write(struct sim *sim, const struct arguments *args, struct error *err)
{
	uint64_t number = args->integers[0];
	struct sim_register reg;

	if (number > UINT32_MAX || !sim_find_register(sim, 0, number, &reg) ||
	    reg.action == REGISTER_READ_ONLY)
		return refuse(err, "%s has no writable MSR %#" PRIx64, sim->model->name, number);
	args->faults->dropped_writes[args->faults->dropped_count++] = number;
	return 0;
}

static int apply_steal(struct sim *sim, const struct arguments *args, struct error *err)
{
	(void)sim;
	(void)err;
	args->faults->steal = true;
	return 0;
}

static int set_fraction(double *fraction, double value, struct error *err)
{
	if (*fraction)
		return error_set(err, ERROR_USAGE, "give it once", "it is already set to %g",
				 *fraction);
	*fraction = value;
	return 0;
}

static int apply_misplace(struct sim *sim, const struct arguments *args, struct error *err)
{
	if (sim->node_count == 1)
		return refuse(err, "%s has only one node", sim->model->name);
	return set_fraction(&args->faults->misplace, args->real, err);
}

static int apply_noise(struct sim *sim, const struct arguments *args, struct error *err)
{
	(void)sim;
	return set_fraction(&args->faults->noise, args->real, err);
}

static int apply_scale_unit(struct sim *sim, const struct arguments *args, struct error *err)
{
	if (args->integers[0] >= sim->package_channels)
		return refuse(err, "%s has memory channels 0 to %u", sim->model->name,
			      sim->package_channels - 1);
	sim->faults.unit_factors[args->integers[0]] *= args->real;
	return 0;
}

static int apply_firmware(struct sim *sim, const struct arguments *args, struct error *err)
{
	(void)err;
	for (unsigned i = 0; i < sim->cpu_count && !sim->model->pmu->amd; i++) {
		if (!applies_to(args, &sim->cpus[i]))
			continue;
		sim->cpus[i].fixed_control |= FIRMWARE_FIXED_CONTROL;
		sim->cpus[i].fixed[1].value = sim->cpus[i].fixed[2].value = CYCLES_SINCE_BOOT;
	}
	return 0;
}

/* Linux's `freeze_on_smi` sets the bit that makes an SMI rewrite the global control. */
static int apply_smi(struct sim *sim, const struct arguments *args, struct error *err)
{
	(void)args;
	(void)err;
	sim->faults.smi = true;
	for (unsigned i = 0; i < sim->cpu_count && !sim->model->pmu->amd; i++)
		sim->cpus[i].debug_control |= DEBUG_FREEZE_IN_SMM;
	return 0;
}

/* Any CPU may be the reader, so every L3 shrinks unless one is named. */
static int apply_small_l3(struct sim *sim, const struct arguments *args, struct error *err)
{
	if (!args->real)
		return error_set(err, ERROR_USAGE, "give a share above 0, such as small-l3:0.125",
				 "it leaves no L3 at all");
	if (set_fraction(&args->faults->l3_share, args->real, err) < 0)
		return -1;
	for (unsigned i = 0; i < sim->domain_count && sim->model->l3.size; i++) {
		unsigned sets = sim->model->l3.size * (KIB / LINE_BYTES) / sim->model->l3.ways;

		if (!args->cpu || args->cpu->core->domain == i)
			sim_size_cache(&sim->domains[i].l3, MAX(sets * args->real, 1));
	}
	return 0;
}

static int apply_move_cpu(struct sim *sim, const struct arguments *args, struct error *err)
{
	if (MAX(args->integers[0], args->integers[1]) >= sim->cpu_count)
		return refuse(err, "%s has CPUs 0 to %u", sim->model->name, sim->cpu_count - 1);
	sim->cpus[args->integers[0]].core = &sim->cores[args->integers[1] / sim->model->threads];
	return 0;
}

static int apply_pebs_leftover(struct sim *sim, const struct arguments *args, struct error *err)
{
	if (sim->model->pmu->version < 5)
		return refuse(err, "%s has no adaptive PEBS", sim->model->name);
	args->faults->pebs_leftover = true;
	for (unsigned i = 0; i < sim->cpu_count; i++) {
		if (!applies_to(args, &sim->cpus[i]))
			continue;
		sim->cpus[i].selects[0] |= SELECT_ADAPTIVE;
		sim->cpus[i].fixed_control |= FIXED_ADAPTIVE & -FIXED_ADAPTIVE;
	}
	return 0;
}

static int apply_frozen_uncore(struct sim *sim, const struct arguments *args, struct error *err)
{
	uint64_t freeze = sim_uncore_freeze(sim->model);

	(void)args;
	if (!freeze)
		return refuse(err, "%s has no switch that freezes its uncore", sim->model->name);
	for (unsigned i = 0; i < sim->model->packages; i++)
		sim->packages[i].uncore_global = freeze;
	return 0;
}

/* A fault takes some integers, and then one real number if `largest` is not 0. */
static int apply_cpuid(struct sim *sim, const struct arguments *args, struct error *err)
{
	if (args->integers[0] < 6 || args->integers[0] > 0xff || args->integers[1] > 0xff)
		return error_set(err, ERROR_USAGE,
				 "give a family from 6 to 0xff, and a model up to 0xff",
				 "CPUID cannot report that");
	sim->faults.family = args->integers[0];
	sim->faults.model = args->integers[1];
	return 0;
}

static const struct fault_type {
	const char *name, *syntax, *example;
	unsigned integers, largest;
	int (*apply)(struct sim *sim, const struct arguments *args, struct error *err);
	bool machine_wide; /* it cannot be confined to a CPU */
} types[] = {
	{ "swap", ":A,B", ":0,1", 2, 0, apply_swap, false },
	{ "dead-bit", ":B", ":0", 1, 0, apply_dead_bit, false },
	{ "scale", ":EVENT,UMASK,FACTOR", ":0x2e,0x41,1.2", 2, LARGEST_FACTOR, apply_scale, false },
	{ "scale-counter", ":I,FACTOR", ":1,1.2", 1, LARGEST_FACTOR, apply_scale_counter, false },
	{ "dead-counter", ":I", ":1", 1, 0, apply_dead_counter, false },
	{ "drop-write", ":MSR", ":0x1a6", 1, 0, apply_drop_write, false },
	{ "steal", "", "", 0, 0, apply_steal, false },
	{ "misplace", ":FRACTION", ":0.3", 0, 1, apply_misplace, false },
	{ "noise", ":FRACTION", ":0.05", 0, 1, apply_noise, false },
	{ "scale-unit", ":I,FACTOR", ":0,2.2", 1, LARGEST_FACTOR, apply_scale_unit, true },
	{ "firmware", "", "", 0, 0, apply_firmware, false },
	{ "smi", "", "", 0, 0, apply_smi, true },
	{ "small-l3", ":FRACTION", ":0.125", 0, 1, apply_small_l3, false },
	{ "move-cpu", ":A,B", ":2,0", 2, 0, apply_move_cpu, true },
	{ "pebs-leftover", "", "", 0, 0, apply_pebs_leftover, false },
	{ "frozen-uncore", "", "", 0, 0, apply_frozen_uncore, true },
	{ "cpuid", ":FAMILY,MODEL", ":6,0xf0", 2, 0, apply_cpuid, true },
};

/* `text` is what follows the colon, or NULL without one. */
static int read_arguments(const struct fault_type *type, char *text, struct arguments *args,
			  struct error *err)
{
	unsigned wanted = type->integers + (type->largest > 0);
	unsigned given = text != NULL;

	for (const char *c = text; c && *c; c++)
		given += *c == ',';
	if (given != wanted)
		return refuse(err, "it takes %u value%s", wanted, wanted == 1 ? "" : "s");
	for (unsigned i = 0; i < type->integers; i++) {
		const char *word = strsep(&text, ",");

		if (!text_to_u64(word, &args->integers[i]))
			return refuse(err, "'%s' is not a whole number, decimal or with 0x", word);
	}
	if (type->largest &&
	    (!text_to_double(text, &args->real) || args->real < 0 || args->real > type->largest))
		return refuse(err, "'%s' is not a number from 0 to %u", text, type->largest);
	return 0;
}

static int unknown_fault(const char *spec, struct error *err)
{
	char list[400] = "";

	for (size_t i = 0; i < ARRAY_SIZE(types); i++)
		text_append(list, sizeof(list), "%s%s%s", i ? " " : "", types[i].name,
			    types[i].syntax);
	error_set(err, ERROR_USAGE, "", "there is no fault '%.80s'", spec);
	return error_remedy(err, "choose from %s", list);
}

/* `cpus` is what follows the @. */
static int apply_to_cpus(struct sim *sim, const struct fault_type *type, struct arguments *args,
			 char *cpus, struct error *err)
{
	const char *from = strsep(&cpus, "-");
	uint64_t first, last;

	if (type->machine_wide)
		return error_set(err, ERROR_USAGE, "leave out the @", "it is no fault of one CPU");
	if (!text_to_u64(from, &first) || !text_to_u64(cpus ? cpus : from, &last) || first > last)
		return error_set(err, ERROR_USAGE, "end it as in @5 or @4-7",
				 "no CPU or range of CPUs follows the @");
	if (last >= sim->cpu_count)
		return refuse(err, "%s has CPUs 0 to %u", sim->model->name, sim->cpu_count - 1);
	for (uint64_t i = first; i <= last; i++) {
		args->cpu = &sim->cpus[i];
		args->faults = &sim->cpu_faults[i];
		if (type->apply(sim, args, err) < 0)
			return -1;
	}
	return 0;
}

static int parse_fault(struct sim *sim, const char *spec, struct error *err)
{
	char copy[128];
	char *cpus = copy;
	struct arguments args = { .faults = &sim->faults };

	if (snprintf(copy, sizeof(copy), "%s", spec) >= (int)sizeof(copy))
		return error_set(err, ERROR_USAGE, "shorten it",
				 "bad fault '%.40s...': it is longer than %zu characters", spec,
				 sizeof(copy) - 1);

	char *rest = strsep(&cpus, "@");
	const char *name = strsep(&rest, ":");

	for (const struct fault_type *type = types; type < types + ARRAY_SIZE(types); type++) {
		if (strcmp(type->name, name) != 0)
			continue;
		if (read_arguments(type, rest, &args, err) < 0)
			error_remedy(err, "write %s%s%s%s%s", name, type->syntax,
				     *type->syntax ? ", such as " : " alone",
				     *type->syntax ? name : "", type->example);
		else if ((cpus ? apply_to_cpus(sim, type, &args, cpus, err)
			       : type->apply(sim, &args, err)) == 0)
			return 0;
		return error_set(err, ERROR_USAGE, err->remedy, "bad fault '%s': %s", spec,
				 err->cause);
	}
	return unknown_fault(spec, err);
}

int sim_parse_faults(struct sim *sim, const char *const *specs, size_t count, struct error *err)
{
	struct faults *faults = &sim->faults;

	if (count > SIM_MAX_FAULTS)
		return error_set(err, ERROR_USAGE, "give fewer",
				 "a simulated machine takes at most %d faults", SIM_MAX_FAULTS);
	for (size_t i = 0; i < ARRAY_SIZE(faults->offcore_meaning); i++)
		faults->offcore_meaning[i] = BIT(i);
	for (size_t i = 0; i < ARRAY_SIZE(faults->counter_factors); i++)
		faults->counter_factors[i] = 1;
	for (size_t i = 0; i < ARRAY_SIZE(faults->unit_factors); i++)
		faults->unit_factors[i] = 1;
	for (size_t i = 0; i < count; i++)
		if (!strchr(specs[i], '@') && parse_fault(sim, specs[i], err) < 0)
			return -1;
	for (unsigned i = 0; i < sim->cpu_count; i++)
		sim->cpu_faults[i] = *faults;
	for (size_t i = 0; i < count; i++)
		if (strchr(specs[i], '@') && parse_fault(sim, specs[i], err) < 0)
			return -1;
	return 0;
}
