#include "bench/suite/witness.h"

#include <stdlib.h>
#include <string.h>

#include "bench/suite/lab_uncore.h"
#include "bench/suite/witness_sums.h"
#include "bench/verdict/uncore.h"

/* Enough to dwarf the background traffic of a real machine. */
#define HARDWARE_LINES BIT(22)
#define FEWEST_PASSES  2

/* What can bear witness, best first. */
static const struct source_of_evidence {
	const char *events[4];
	size_t count;
	bool without_kernel;
} choices[] = {
	{ { ROLE_IMC_READS, ROLE_IMC_WRITES, ROLE_EDC_READS, ROLE_EDC_WRITES }, 4, false },
	{ { ROLE_IMC_READS, ROLE_IMC_WRITES, ROLE_L3_MISSES }, 3, false },
	{ { ROLE_IMC_READS, ROLE_IMC_WRITES }, 2, false },
	{ { ROLE_IMC_READS, ROLE_IMC_WRITES }, 2, true }, /* the CHAs, if perf is forbidden */
	{ { ROLE_L3_MISSES }, 1, false },
};

struct witness {
	struct lab *lab;
	struct uncore_site site;
	struct uncore *uncore; /* NULL once another user has spoilt it */
	const struct source_of_evidence *evidence;
};

static bool sees_memory(const struct witness *witness)
{
	return witness->evidence->count > 1;
}

static bool is_worth_trying(const struct lab *lab, enum witness_need need,
			    const struct source_of_evidence *choice)
{
	if ((choice->count == 3 && need != WITNESS_WITH_L3) ||
	    ((choice->count == 1 || choice->without_kernel) && need == WITNESS_CHANNELS))
		return false;
	if (choice->count == 4)
		return lab->mcdram != NULL;
	/* On AMD the core's total is the same event as its parts, so only the L3 can check it. */
	return !lab->mcdram && (choice->count > 1 || lab->pmu.id.vendor == VENDOR_AMD);
}

/* After a failure, *why is the reason that the best choice gave. */
static bool open_best(struct witness *witness, enum witness_need need, struct error *why)
{
	struct error lesser, *err = why;

	for (size_t i = 0; i < ARRAY_SIZE(choices); i++) {
		struct uncore_site site = witness->site;

		witness->evidence = &choices[i];
		if (!is_worth_trying(witness->lab, need, &choices[i]))
			continue;
		if (choices[i].without_kernel)
			site.perf = NULL;
		if (uncore_open(&witness->uncore, &site, choices[i].events, choices[i].count,
				err) == 0)
			return true;
		if (err->kind != ERROR_USAGE) /* that only means a family without the event */
			err = &lesser;
	}
	return false;
}

static void note_limits(const struct witness *witness)
{
	if (!sees_memory(witness))
		record_add_note(
			witness->lab->record,
			"The uncore witness is the L3 alone: no memory channel was examined.");
	else if (uncore_at(witness->uncore, 0)->approximate)
		record_add_note(witness->lab->record,
				"%s stood in for the reads of the memory channels, which were not "
				"examined.",
				uncore_at(witness->uncore, 0)->event);
}

/* Fails only for want of memory. If *witness stays NULL, *why is the reason. */
static int try_open(struct witness **witness, struct lab *lab, enum witness_need need,
		    struct error *why)
{
	struct witness *opened = calloc(1, sizeof(*opened));

	if (!opened || lab_uncore_site(&opened->site, lab, why) < 0) {
		free(opened);
		return error_no_memory(why);
	}
	opened->lab = lab;
	if (!open_best(opened, need, why)) {
		witness_close(opened);
		return 0;
	}
	note_limits(opened);
	*witness = opened;
	return 0;
}

int witness_open(struct witness **witness, struct lab *lab, struct error *err)
{
	*witness = NULL;
	if (lab->backend == BACKEND_NONE)
		return 0;
	if (!lab->actual || !lab->actual->uncore) {
		record_add_note(lab->record, "No uncore witness: none is known for this CPU.");
		return 0;
	}
	if (try_open(witness, lab, WITNESS_ANY, err) < 0)
		return -1;
	if (!*witness)
		record_add_note(lab->record, "No uncore witness: %s; %s.", err->cause, err->remedy);
	return 0;
}

int witness_require(struct witness **witness, struct lab *lab, enum witness_need need,
		    struct error *err)
{
	*witness = NULL;
	if (!lab->actual || !lab->actual->uncore)
		return error_set(err, ERROR_UNAVAILABLE, "choose another machine",
				 "no uncore counters are known for this CPU");
	return try_open(witness, lab, need, err) == 0 && *witness ? 0 : -1;
}

void witness_close(struct witness *witness)
{
	if (!witness)
		return;
	uncore_close(witness->uncore);
	lab_uncore_site_free(&witness->site);
	free(witness);
}

static bool merges_forwards_with_dram(const struct profile *profile)
{
	const uint32_t both = SOURCE_LOCAL_DRAM | SOURCE_REMOTE_FWD;

	for (size_t i = 0; i < profile->response_count; i++)
		if (profile->responses[i].sources == both)
			return true;
	return false;
}

/* Hits leave memory alone, and neighbours drown the kernel's traffic, unless that is the point. */
static bool has_something_to_add(const struct witness *witness, const struct trial *trial)
{
	const struct experiment *experiment = trial->experiment;

	if (experiment->footprint != FOOTPRINT_MEMORY || experiment->every_slot ||
	    (trial->stage.neighbour_count > 0 && !experiment->streamers))
		return false;
	if (!sees_memory(witness))
		return experiment->kernel == KERNEL_CHASE && trial->stage.holder_count == 0;
	return trial->stage.holder_count == 0 || ((trial->stage.source & SOURCE_REMOTE_FWD) &&
						  merges_forwards_with_dram(witness->lab->actual));
}

/* Of the L3s, only the reader's own has anything to say. */
static bool is_concerned(const struct witness *witness, const struct uncore_counter *counter)
{
	const struct lab *lab = witness->lab;

	return sees_memory(witness) ||
	       topology_cpu(&lab->machine.topology, counter->cpu)->l3 == lab->reader->l3;
}

/* What the verdict must know, since it sees only the record. */
static json_t *describe(const struct witness *witness, const struct trial *trial, uint64_t lines)
{
	const struct lab *lab = witness->lab;
	const struct uncore_counter *first = uncore_at(witness->uncore, 0);
	int home = topology_node(&lab->machine.topology, trial->stage.node)->package;
	bool through_cache = lab->mcdram && strcmp(lab->mcdram, "flat") != 0 &&
			     !(trial->stage.source & SOURCE_MCDRAM);
	bool mcdram = through_cache || (trial->stage.source & SOURCE_MCDRAM);
	const char *const *roles = witness->evidence->events + (mcdram ? 2 : 0);

	for (size_t i = 1; first && strcmp(first->role, roles[0]) != 0; i++)
		first = uncore_at(witness->uncore, i);
	if (!sees_memory(witness))
		home = lab->reader->package;
	/* Firmware may interleave one node over every socket. */
	return json_pack(
		"{s:o, s:s, s:s?, s:o, s:i, s:i, s:b, s:b, s:b, s:[]}", "lines", value_count(lines),
		"reads_role", roles[0], "writes_role", roles[1], "home_socket",
		home < 0 ? json_null() : json_integer(home), "reader_socket", lab->reader->package,
		"unit_slots", first ? first->slots : 0, "memory_side_cache", through_cache,
		"unseen_memory", uncore_has_unseen_memory(&witness->site), "stores_may_skip_read",
		lab->actual->stores_may_skip_read && trial->experiment->vector, "sockets");
}

/* One experiment under the witness. `counts` has an entry, or null, for each uncore counter. */
struct sitting {
	struct witness *witness;
	struct trial *trial;
	unsigned rounds;
	json_t *counts, *seconds;
};

static bool was_disturbed(const struct uncore *uncore)
{
	const struct uncore_counter *counter;

	for (size_t i = 0; (counter = uncore_at(uncore, i)); i++)
		if (counter->state == UNCORE_DISTURBED)
			return true;
	return false;
}

static void keep_values(const struct sitting *sitting, const char *key)
{
	const struct uncore_counter *counter;

	for (size_t i = 0; (counter = uncore_at(sitting->witness->uncore, i)); i++)
		json_array_append_new(json_object_get(json_array_get(sitting->counts, i), key),
				      value_count(counter->value));
}

static int run_pass(const struct sitting *sitting, struct error *err)
{
	const struct machine *machine = &sitting->witness->lab->machine;
	enum kernel_kind kernel = sitting->trial->experiment->kernel;
	struct uncore *uncore = sitting->witness->uncore;
	struct gate gate = lab_uncore_gate(uncore, kernel != KERNEL_CHASE && kernel != KERNEL_LOAD);
	struct trial_timing timing;

	uncore_clear(uncore);
	if (trial_run(sitting->trial, sitting->rounds, &gate, &timing, err) < 0)
		return -1;
	keep_values(sitting, "passes");
	json_array_append_new(sitting->seconds, json_real(timing.ns / 1e9));

	/* As many windows, so that the traffic of reading the counters is subtracted too. */
	uncore_clear(uncore);
	for (unsigned round = 0; round < sitting->rounds; round++) {
		if (uncore_skip(uncore, err) < 0)
			return -1;
		machine->ops->idle(machine->self, timing.ns / sitting->rounds);
		if (uncore_read(uncore, err) < 0)
			return -1;
	}
	keep_values(sitting, "idle_passes");
	return 0;
}

static void start_counts(const struct sitting *sitting, json_t *experiment)
{
	const struct uncore_counter *counter;

	for (size_t i = 0; (counter = uncore_at(sitting->witness->uncore, i)); i++) {
		json_t *count = is_concerned(sitting->witness, counter)
					? record_add_uncore_count(experiment, counter, 0)
					: json_null();

		if (counter->state == UNCORE_COUNTING)
			json_object_update_new(count,
					       json_pack("{s:[], s:[]}", "passes", "idle_passes"));
		json_array_append(sitting->counts, count);
	}
}

/* The passes go into a draft, so that a failure leaves nothing half done in the record. */
static int run_passes(const struct sitting *sitting, unsigned repeats, json_t *draft,
		      struct error *err)
{
	unsigned pass = 0;

	start_counts(sitting, draft);
	do {
		if (run_pass(sitting, err) < 0)
			return -1;
	} while (++pass < MAX(repeats, FEWEST_PASSES) && uncore_in_doubt(draft));
	return trial_verify(sitting->trial, err);
}

int witness_measure(struct witness *witness, struct trial *trial, unsigned repeats,
		    json_t *experiment, struct error *err)
{
	if (!witness || !witness->uncore || !has_something_to_add(witness, trial))
		return 0;

	unsigned rounds = witness->lab->machine.simulated
				  ? trial->rounds
				  : howmany(HARDWARE_LINES, trial->round_lines);
	struct sitting sitting = { witness, trial, rounds, json_array(), json_array() };
	json_t *uncore = describe(witness, trial, rounds * trial->round_lines);
	json_t *draft = json_copy(experiment);

	json_object_update_new(draft, json_pack("{s:[], s:o}", "counts", "uncore", uncore));

	int status = run_passes(&sitting, repeats, draft, err);

	if (status == 0 && was_disturbed(witness->uncore)) {
		record_add_note(witness->lab->record,
				"No uncore witness from %s on: another program took its counters.",
				trial->experiment->name);
		uncore_close(witness->uncore);
		witness->uncore = NULL;
	} else if (status == 0) {
		witness_sum_by_socket(uncore, sitting.counts, sitting.seconds);
		witness_add_totals(experiment, uncore, witness->evidence->events,
				   witness->evidence->count);
		json_object_set(experiment, "uncore", uncore);
		json_array_extend(json_object_get(experiment, "counts"),
				  json_object_get(draft, "counts"));
	}
	json_decref(draft);
	json_decref(sitting.counts);
	json_decref(sitting.seconds);
	return status;
}
