#include "bench/verdict/digest.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "bench/record/load.h"
#include "msr/base/text.h"
#include "pmu/role.h"

struct builder {
	struct digest *digest;
	json_t *names;
	json_t *swept;	 /* the names of a sweep's bits and events, as keys */
	json_t *aliases; /* by an imported entry's name, one that does not depend on its file's */
	size_t room;
	bool prefetching, has_experiments, out_of_memory;
};

static const char *shared(struct builder *builder, const char *text)
{
	if (!text || !*text)
		return "";
	if (!json_object_get(builder->names, text))
		json_object_set_new(builder->names, text, value_text(text));
	return field_text(builder->names, text);
}

static void add(struct builder *builder, struct check check)
{
	struct digest *digest = builder->digest;

	if (digest->count == builder->room) {
		struct check *grown =
			reallocarray(digest->checks, 2 * builder->room + 64, sizeof(*grown));

		builder->out_of_memory |= !grown;
		if (!grown)
			return;
		digest->checks = grown;
		builder->room = 2 * builder->room + 64;
	}
	if (json_object_get(builder->aliases, check.experiment))
		check.experiment = field_text(builder->aliases, check.experiment);
	check.experiment = shared(builder, check.experiment);
	check.role = shared(builder, check.role);
	check.cause = shared(builder, check.cause);
	check.meaning = shared(builder, check.meaning);
	digest->checks[digest->count++] = check;
}

static enum outcome outcome_of(const json_t *finding)
{
	if (field_is(finding, "result", "skip"))
		return OUTCOME_SKIP;
	if (field_is(finding, "result", "pass"))
		return OUTCOME_PASS;
	/* --allow changes what a failure costs, not what happened. */
	if (field_is(finding, "result", "fail") || field_flag(finding, "allowed"))
		return OUTCOME_FAIL;
	return OUTCOME_KNOWN;
}

static bool is_loss(const json_t *finding)
{
	return outcome_of(finding) == OUTCOME_SKIP &&
	       !field_is(finding, "cause", CAUSE_LOST_ROLE) &&
	       (finding_blocks_verdict(finding) || field_is(finding, "cause", CAUSE_STAGING));
}

static void add_finding(struct builder *builder, const json_t *finding)
{
	struct check check = {
		.experiment = field_text(finding, "experiment"),
		.cause = field_text(finding, "cause"),
		.outcome = outcome_of(finding),
		.share = NAN,
		.count = NAN,
		.lost = is_loss(finding),
	};
	const json_t *role;
	size_t i;

	/* What a gate made of a run is not part of that run. */
	if (field_flag(finding, "gate"))
		return;
	/* A verdict without its counts is no evidence. */
	if (!builder->has_experiments && check.outcome != OUTCOME_SKIP)
		return;
	builder->digest->lost_any |= check.lost;
	builder->digest->cut_short |= check.lost && !*check.experiment;
	builder->digest->noisy |= strcmp(check.cause, CAUSE_NOISE) == 0 && check.lost;
	/* A swept bit is one check, which says all that its findings do. */
	if (json_object_get(builder->swept, field_text(finding, "role")))
		return;
	if (*check.experiment)
		add(builder, check);
	json_array_foreach (json_object_get(finding, "roles"), i, role) {
		check.role = json_string_value(role);
		add(builder, check);
	}
	/* A witness is a check of its own, which can be lost while the core's counts still pass. */
	check.role = field_text(finding, "witness");
	check.witness = true;
	if (*check.role)
		add(builder, check);
	check.witness = false;
	check.role = field_text(finding, "role");
	/* Findings about the whole machine are told apart by their causes. */
	if (!*check.role && !*check.experiment)
		check.role = check.cause;
	if (*check.role || !*check.experiment)
		add(builder, check);
}

/* Other traffic adds to the uncore's counts, and a prefetcher fetches as much as it sees fit. */
static bool role_varies(const char *name, bool prefetching)
{
	struct role role;

	if (strcmp(name, ROLE_IMC_READS) == 0 || strcmp(name, ROLE_IMC_WRITES) == 0)
		return true;
	return role_parse(name, &role) && (role.population == POPULATION_PREFETCH ||
					   (prefetching && (role.population == POPULATION_ALL ||
							    role.population == POPULATION_NONE)));
}

static float bounded(double value)
{
	return (float)fmax(-1e30, fmin(value, 1e30));
}

static void add_shares(struct builder *builder, const json_t *experiment)
{
	json_t *totals = json_object_get(experiment, "totals"), *total;
	double accesses = field_number(experiment, "accesses");
	bool known = accesses >= 1, of_program = builder->digest->of_program;
	/* The register does not reach every prefetcher. */
	bool prefetching = !of_program &&
			   (builder->prefetching || field_number(totals, "prefetch.any_miss") > 0);
	/* Where several sources are legitimate, a healthy machine may mix them anew in each run. */
	bool one_answer = field_is(experiment, "alternatives", "") &&
			  field_is(experiment, "spill", "") &&
			  (!prefetching || field_is(experiment, "kernel", "chase"));
	const char *role;

	json_object_foreach (totals, role, total) {
		double spread = field_number(json_object_get(experiment, "spread"), role);
		struct check check = {
			.experiment = field_text(experiment, "name"),
			.role = role,
			.share = known ? bounded(json_number_value(total) / accesses) : NAN,
			.spread = known ? bounded(fabs(spread) / accesses) : 0,
			.count = known ? NAN : bounded(json_number_value(total)),
			.varies = !one_answer || role_varies(role, prefetching),
		};

		check.exact = known && !check.varies;
		/* Which event stands beside LLC_MISSES here is the tool's choice, not the
		 * machine's. */
		if (strcmp(check.experiment, "counter-slots") == 0 &&
		    strcmp(role, ROLE_LLC_MISSES) != 0)
			continue;
		if (*role && (known || of_program))
			add(builder, check);
	}
}

/* A program's events that have no role, and so no total: cycles, say. */
static void add_other_events(struct builder *builder, const json_t *experiment)
{
	const json_t *event;
	size_t i;

	json_array_foreach (json_object_get(experiment, "events"), i, event)
		if (field_is(event, "role", "") && *field_text(event, "event") &&
		    field_is(event, "status", STATUS_COUNTED))
			add(builder, (struct check){ .experiment = field_text(experiment, "name"),
						     .role = field_text(event, "event"),
						     .share = NAN,
						     .count = bounded(field_number(event, "value")),
						     .varies = true });
}

static size_t find_input(const struct digest *digest, const char *file)
{
	size_t i = 0;

	while (i < digest->input_count && digest->inputs[i] != file)
		i++;
	return i;
}

static const char *file_of(struct builder *builder, const json_t *entry)
{
	return shared(builder, field_text(entry, json_object_get(entry, "file") ? "file" : "name"));
}

/* "c.txt: run 2" becomes "input 1: run 2": what a file is called says nothing about its counts. */
static void number_inputs(struct builder *builder, const json_t *entries,
			  const struct digest *first)
{
	struct digest *digest = builder->digest;
	const json_t *entry;
	size_t i;

	digest->input_count = json_array_size(entries) + (first ? first->input_count : 0);
	digest->inputs = calloc(digest->input_count + 1, sizeof(*digest->inputs));
	builder->out_of_memory |= !digest->inputs;
	if (!digest->inputs)
		return;
	json_array_foreach (entries, i, entry) {
		const char *file = file_of(builder, entry);

		if (first && find_input(first, file) < first->input_count)
			digest->inputs[find_input(first, file)] = file;
	}
	json_array_foreach (entries, i, entry) {
		const char *file = file_of(builder, entry), *name = field_text(entry, "name");
		size_t length = strncmp(name, file, strlen(file)) == 0 ? strlen(file) : 0;

		if (find_input(digest, file) == digest->input_count)
			digest->inputs[find_input(digest, NULL)] = file;
		json_object_set_new(
			builder->aliases, name,
			json_sprintf("input %zu%s", find_input(digest, file) + 1, name + length));
	}
}

/* A bit, or an event, that a sweep classified. */
static void add_bit(struct builder *builder, const json_t *bit)
{
	const json_t *agrees = json_object_get(bit, "agrees"), *source;
	char name[256], meaning[512] = "";
	struct check check = { .experiment = name, .meaning = meaning, .share = NAN, .count = NAN };
	size_t i;

	if (!json_object_get(bit, "shares") || !builder->has_experiments)
		return;
	if (json_object_get(bit, "bit"))
		snprintf(name, sizeof(name), "bit %g", field_number(bit, "bit"));
	else
		snprintf(name, sizeof(name), "%s", field_text(bit, "name"));
	json_array_foreach (json_object_get(bit, "observed"), i, source)
		if (json_is_string(source))
			text_join(meaning, sizeof(meaning), "+", json_string_value(source));
	if (json_is_boolean(agrees))
		check.outcome = json_is_true(agrees) ? OUTCOME_PASS : OUTCOME_FAIL;
	else
		check.outcome = *meaning ? OUTCOME_KNOWN : OUTCOME_SKIP;
	json_object_set(builder->swept, name, json_true());
	add(builder, check);
}

bool check_has_figure(const struct check *check)
{
	return !isnan(check->share) || !isnan(check->count);
}

int check_order(const struct check *left, const struct check *right)
{
	if (left->experiment != right->experiment)
		return strverscmp(left->experiment, right->experiment);
	return left->role == right->role ? 0 : strcmp(left->role, right->role);
}

static int weightiest_first(const void *left, const void *right)
{
	const struct check *one = left, *other = right;
	int order = check_order(one, other);

	if (order == 0)
		order = (int)other->outcome - (int)one->outcome;
	return order ? order : strcmp(one->cause, other->cause);
}

/* A witness may pass in an experiment that is lost, but only a failure outweighs the loss. */
static void absorb(struct check *kept, const struct check *other)
{
	if (other->lost && kept->outcome != OUTCOME_FAIL) {
		kept->outcome = OUTCOME_SKIP;
		kept->cause = other->cause;
	}
	kept->lost |= other->lost;
	if (!check_has_figure(kept)) {
		kept->share = other->share;
		kept->spread = other->spread;
		kept->count = other->count;
		kept->exact = other->exact;
		kept->varies = other->varies;
	}
}

/* Leaves one check for each role of each experiment. */
static void merge(struct digest *digest)
{
	struct check *checks = digest->checks;
	size_t kept = 0;

	qsort(checks, digest->count, sizeof(*checks), weightiest_first);
	for (size_t i = 1; i < digest->count; i++) {
		if (check_order(&checks[kept], &checks[i]) != 0)
			checks[++kept] = checks[i];
		else
			absorb(&checks[kept], &checks[i]);
	}
	digest->count = kept + 1;
	checks = reallocarray(checks, digest->count, sizeof(*checks));
	if (checks)
		digest->checks = checks;
}

/* Only a judged role is exact. Findings that name no roles speak for all of their experiment's. */
static void keep_judged_exact(struct digest *digest)
{
	const struct check *whole = NULL;
	bool names_roles = false;

	for (size_t i = 0; i < digest->count; i++)
		names_roles |= *digest->checks[i].role && digest->checks[i].outcome == OUTCOME_PASS;
	for (struct check *check = digest->checks; check < digest->checks + digest->count;
	     check++) {
		if (!*check->role)
			whole = check;
		if (check->outcome == OUTCOME_NONE)
			check->exact &= !names_roles && whole && whole->outcome > OUTCOME_SKIP &&
					whole->experiment == check->experiment;
		else
			check->exact &= check->outcome >= OUTCOME_PASS;
	}
}

static json_t *facts_of(const json_t *record)
{
	json_t *facts = json_copy(json_object_get(record, "machine"));

	json_object_del(facts, "host");
	json_object_set(facts, "pmuaudit",
			json_object_get(json_object_get(record, "tool"), "version"));
	return facts;
}

int digest_record(struct digest *digest, const json_t *record, const char *name, json_t *names,
		  const struct digest *first, struct error *err)
{
	const json_t *entries = json_object_get(record, "experiments");
	const char *prefetch = field_text(json_object_get(record, "machine"), "prefetch");
	struct builder builder = {
		.digest = digest,
		.names = names,
		.swept = json_object(),
		.aliases = json_object(),
		.has_experiments = json_array_size(entries) > 0,
		.prefetching = *prefetch && strcmp(prefetch, "off") != 0,
	};
	json_t *shown_name = value_text(name);
	const json_t *item;
	size_t i;

	*digest = (struct digest){
		.name = shared(&builder, json_string_value(shown_name)),
		.command = shared(&builder, record_command(record)),
		.origin = shared(&builder, field_text(record, "origin")),
		.host = shared(&builder, field_text(json_object_get(record, "machine"), "host")),
		.facts = facts_of(record),
		.verdict = shared(&builder, field_text(record, "verdict")),
	};
	json_decref(shown_name);
	if (strcmp(digest->command, "explain") == 0 && strcmp(digest->origin, "imported") == 0)
		number_inputs(&builder, entries, first);
	digest->of_program = digest->inputs || strcmp(digest->command, "stat") == 0;
	json_array_foreach (json_object_get(record, "notes"), i, item)
		digest->witness_lost |= json_is_string(item) &&
					strstr(json_string_value(item), "took its counters");
	json_array_foreach (entries, i, item) {
		add_shares(&builder, item);
		if (digest->of_program)
			add_other_events(&builder, item);
	}
	json_array_foreach (json_object_get(record, "bits"), i, item)
		add_bit(&builder, item);
	json_array_foreach (json_object_get(record, "events"), i, item)
		add_bit(&builder, item);
	json_array_foreach (json_object_get(record, "findings"), i, item)
		add_finding(&builder, item);
	json_decref(builder.swept);
	json_decref(builder.aliases);
	if (builder.out_of_memory || !digest->facts)
		return error_no_memory(err);
	if (digest->count) {
		merge(digest);
		keep_judged_exact(digest);
	}
	return 0;
}

void digest_free(struct digest *digest)
{
	json_decref(digest->facts);
	free(digest->checks);
	free(digest->inputs);
	*digest = (struct digest){ .count = 0 };
}

bool digest_checked_anything(const struct digest *digest)
{
	for (size_t i = 0; i < digest->count; i++)
		if (digest->checks[i].outcome > OUTCOME_SKIP || digest->checks[i].count > 0)
			return true;
	return false;
}
