#include "pmu/profile_index.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "msr/base/pool.h"
#include "pmu/profile_keys.h"

/* Intel's older CPUs without a profile are Atoms, whose events are like no newer one's. */
#define OLDEST_BORROWER 5

static const struct built_in {
	const char *name, *text;
} built_ins[] = {
#define ENTRY(name, text) { name, text },
#include "profiles.inc"
#undef ENTRY
};

/* Merging and checking every profile would slow each start, so only these keys are read. */
static struct cpu_coverage coverages[ARRAY_SIZE(built_ins)];
static LIST(struct cpu_alias) aliases;
static struct pool *pool;

const char *profile_name(size_t index)
{
	return index < ARRAY_SIZE(built_ins) ? built_ins[index].name : NULL;
}

const char *built_in_text(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(built_ins); i++)
		if (strcasecmp(built_ins[i].name, name) == 0)
			return built_ins[i].text;
	return NULL;
}

static const char *read_pattern(const struct key *alias, const char *name)
{
	struct key key = key_optional(alias, name);
	const char *text = key.value ? key_text(&key) : "";
	char *pattern = pool_alloc(pool, strlen(text) + 1, strlen("[0-9]")), *end = pattern;

	for (; *text; text++)
		end = *text == '#' ? stpcpy(end, "[0-9]") : mempcpy(end, text, 1);
	return pattern;
}

static void read_aliases(const struct key *top, const char *profile)
{
	struct key list = key_optional(top, "known_as");

	for (size_t i = 0; i < json_array_size(list.value); i++) {
		struct key alias = key_item(&list, i);
		struct key model = key_optional(&alias, "model"),
			   rank = key_optional(&alias, "rank");

		list_add(pool, aliases,
			 (struct cpu_alias){ profile, read_pattern(&alias, "numbers"),
					     read_pattern(&alias, "names"), key_hex(&model, 0xff),
					     json_integer_value(rank.value) });
	}
}

static int by_rank(const void *left, const void *right)
{
	const struct cpu_alias *a = left, *b = right;

	return a->rank != b->rank ? (int)a->rank - (int)b->rank : strcmp(a->profile, b->profile);
}

static void read_index(void)
{
	pool = pool_new();
	for (size_t i = 0; i < ARRAY_SIZE(built_ins); i++) {
		struct error unused; /* a broken built-in profile is reported when it is loaded */
		struct key_faults faults = { .label = built_ins[i].name, .err = &unused };
		struct key top = { .faults = &faults,
				   .value = json_loads(built_ins[i].text, 0, NULL) };

		profile_read_coverage(&coverages[i], &top);
		read_aliases(&top, built_ins[i].name);
		json_decref(top.value);
	}
	qsort(aliases.at, aliases.count, sizeof(*aliases.at), by_rank);
}

static void have_index(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, read_index);
}

const struct cpu_alias *cpu_aliases(size_t *count)
{
	have_index();
	*count = aliases.count;
	return aliases.at;
}

/* A guest is not told which kind of core it is on, and may be moved to the other. */
static bool has_kind(enum core_kind kind, const struct cpu_id *id)
{
	return kind == CORE_ANY || (!id->hypervisor && (kind != CORE_P) == id->efficiency_core);
}

bool coverage_names(const struct cpu_coverage *coverage, const struct cpu_id *id)
{
	for (size_t i = 0; i < coverage->count; i++) {
		const struct cpu_range *range = &coverage->ranges[i];

		if (id->family == range->family && id->model >= range->first_model &&
		    id->model <= range->last_model && range->steppings & BIT(id->stepping & 0xf) &&
		    has_kind(range->cores, id))
			return true;
	}
	return false;
}

const char *built_in_naming(const struct cpu_id *id, size_t *index)
{
	have_index();
	while (*index < ARRAY_SIZE(built_ins))
		if (coverage_names(&coverages[(*index)++], id))
			return built_ins[*index - 1].name;
	return NULL;
}

static enum core_kind kind_of(const struct cpu_id *id)
{
	if (id->hybrid)
		return id->efficiency_core ? CORE_E : CORE_P;
	return id->efficiency_core ? CORE_ATOM : CORE_ANY;
}

const char *built_in_lending_to(const struct cpu_id *id, size_t *index)
{
	have_index();
	while (*index < ARRAY_SIZE(built_ins)) {
		const struct cpu_coverage *lender = &coverages[(*index)++];

		if (lender->lends_from && lender->lends_from <= id->family &&
		    lender->lends_to == kind_of(id) &&
		    (id->vendor != VENDOR_INTEL || id->pmu_version >= OLDEST_BORROWER))
			return built_ins[*index - 1].name;
	}
	return NULL;
}
