#include "bench/judge/compare/settings.h"

#include <string.h>

#include "msr/base/groups.h"

static const struct setting {
	enum trait trait;
	const char *key, *label;
	const char *given; /* a fact that it follows from, so that only equals in that are peers */
	bool optional;	   /* whether it is known depends on the backend */
	bool guessed;	   /* from traffic that it causes only when it sees fit */
} settings[] = {
	{ TRAIT_MICROCODE, "microcode", "microcode", .given = "stepping" },
	{ TRAIT_BIOS, "bios", "BIOS", .given = NULL },
	{ TRAIT_KERNEL, "kernel", "kernel", .given = NULL },
	{ TRAIT_SMT, "smt", "SMT", .given = NULL },
	{ TRAIT_CPUS, "cpus", "CPUs online", .given = "smt" },
	{ TRAIT_NUMA, "nodes_per_package", "NUMA nodes a package", .given = NULL },
	{ TRAIT_NUMA, "mcdram", "MCDRAM mode", .given = NULL },
	{ TRAIT_CHANNELS, "channels", "memory channels", .given = NULL },
	/* The kernel and the registers divide a controller into different units. */
	{ TRAIT_CHANNELS, FACT_BUSY_CHANNELS, "channels serving a node", "backend",
	  .optional = true },
	{ TRAIT_PREFETCHERS, "prefetchers", "prefetcher control", .optional = true },
	{ TRAIT_PREFETCHERS, "prefetch", "prefetchers during the run", "backend",
	  .optional = true },
	{ TRAIT_PREFETCHERS, FACT_LLC_PREFETCHER, "LLC prefetcher", "prefetch", true, true },
	{ TRAIT_TURBO, "turbo", "turbo", .given = NULL },
};

/* NULL if it is unknown, as prefetchers are that the run did not get to set. */
static const char *value_of(const struct member *member, const struct setting *setting)
{
	const char *value = digest_fact(member->digest, setting->key);

	return text_is(value, prefetch_state_names[PREFETCH_UNKNOWN]) ? NULL : value;
}

/* Of values that are equally common, the highest: the newer version, or the feature switched on. */
static const struct group *most_common(const struct groups *values)
{
	const struct group *most = values->all.at[0];

	for_each (value, values->all)
		if (value->members.count > most->members.count ||
		    (value->members.count == most->members.count &&
		     strverscmp(value->key, most->key) > 0))
			most = value;
	return most;
}

static void judge_peers(struct pool *pool, const struct setting *setting, const struct group *peers,
			struct pool *scratch)
{
	struct groups *values = groups_new(scratch);

	for_each (peer, peers->members)
		groups_add(values, value_of(peer, setting), peer);

	const struct group *usual = most_common(values);

	for_each (value, values->all)
		for (size_t i = 0; value != usual && i < value->members.count; i++) {
			struct member *member = (struct member *)value->members.at[i];
			struct fact_changes *changes =
				setting->guessed ? &member->guessed : &member->settings;

			list_add(pool, *changes,
				 (struct fact_change){ setting->key, usual->key, value->key });
		}
}

/* A fact that could not be read is no evidence, but the reader should know of the gap. */
static void judge_setting(struct findings *findings, const struct setting *setting,
			  struct members members)
{
	struct pool *scratch = pool_new();
	struct groups *peers = groups_new(scratch);
	size_t known = 0;

	for_each (member, members)
		if (value_of(member, setting)) {
			groups_add(peers, digest_fact(member->digest, setting->given), member);
			known++;
		}
	for_each (equals, peers->all)
		judge_peers(findings->pool, setting, equals, scratch);
	if (known && known < members.count && !setting->optional)
		findings_add(
			findings, NULL, RESULT_SKIP, CAUSE_NOT_EXERCISED,
			"%zu of %zu like machines do not record their %s, and are not compared "
			"in that.",
			members.count - known, members.count, setting->label);
	pool_free(scratch);
}

void settings_judge(struct findings *findings, struct members members, uint32_t ignored)
{
	for (size_t i = 0; i < ARRAY_SIZE(settings); i++)
		if (!(ignored & BIT(settings[i].trait)))
			judge_setting(findings, &settings[i], members);
}

static const char *in_words(const char *value)
{
	if (text_is(value, "true"))
		return "on";
	return text_is(value, "false") ? "off" : value;
}

const char *settings_describe(struct pool *pool, const struct fact_changes *changes)
{
	char text[2048] = "";

	for_each (change, *changes)
		for (size_t i = 0; i < ARRAY_SIZE(settings); i++)
			if (text_is(change.key, settings[i].key))
				text_append(text, sizeof(text), "%s%s %s against %s",
					    *text ? "; " : "", settings[i].label,
					    in_words(change.after), in_words(change.before));
	return pool_text(pool, text);
}
