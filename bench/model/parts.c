#include "bench/model/parts.h"

#include <stdlib.h>

#include "msr/base/text.h"

#define MOST_RANGES 6

int part_of_cpu(const struct topology_cpu *cpu, enum machine_part kind)
{
	return (const int[]){ (int)cpu->id, cpu->core, cpu->l3, cpu->node, cpu->package }[kind];
}

const char *part_name(struct pool *pool, enum machine_part kind, int id)
{
	static const char *const words[PART_KINDS][2] = {
		{ "CPU", "" },
		{ "core", "" },
		{ "L3", "" },
		{ "node", "" },
		{ "package", "" },
		{ "node", " as a home" },
		{ "L3", " as a holder" },
	};

	return pool_format(pool, "%s %d%s", words[kind][0], id, words[kind][1]);
}

bool cpus_share_domain(const struct topology_cpu *one, const struct topology_cpu *other)
{
	return one->package == other->package && one->node == other->node && one->l3 == other->l3;
}

static int ascending(const void *left, const void *right)
{
	int one = *(const int *)left, other = *(const int *)right;

	return (one > other) - (one < other);
}

const char *cpu_ids_ranges(struct pool *pool, struct cpu_ids *ids)
{
	char text[256] = "";
	size_t distinct = 0, at = 0;

	if (!ids->count)
		return "";
	qsort(ids->at, ids->count, sizeof(*ids->at), ascending);
	for_each (id, *ids)
		if (!distinct || id != ids->at[distinct - 1])
			ids->at[distinct++] = id;
	ids->count = distinct;
	for (int ranges = 0; at < distinct && ranges < MOST_RANGES; ranges++, at++) {
		size_t first = at;

		while (at + 1 < distinct && ids->at[at + 1] - 1 == ids->at[at])
			at++;
		text_append(text, sizeof(text), "%s%d", ranges ? "," : "", ids->at[first]);
		if (at > first)
			text_append(text, sizeof(text), "-%d", ids->at[at]);
	}
	if (at < distinct)
		text_append(text, sizeof(text), " and %zu more", distinct - at);
	return pool_text(pool, text);
}

const char *cpu_ids_text(struct pool *pool, struct cpu_ids *ids)
{
	const char *ranges = cpu_ids_ranges(pool, ids);

	return pool_format(pool, "CPU%s %s", ids->count == 1 ? "" : "s", ranges);
}
