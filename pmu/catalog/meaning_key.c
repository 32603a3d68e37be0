/* What the tables of names are looked up by: a group of CPUs, and a name's key. */
#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "pmu/catalog/meaning.h"
#include "pmu/pattern.h"

unsigned profile_cpus(const struct profile *profile)
{
	/* The first row that has the CPU, as family << 8 | model, decides. */
	static const struct {
		unsigned first, last, cpus;
	} models[] = {
		{ 0x625, 0x625, CPUS_WESTMERE },       { 0x62c, 0x62c, CPUS_WESTMERE_EP },
		{ 0x62a, 0x62a, CPUS_SANDY_BRIDGE },   { 0x62d, 0x62d, CPUS_SANDY_BRIDGE },
		{ 0x63a, 0x63a, CPUS_SANDY_BRIDGE },   { 0x63e, 0x63e, CPUS_SANDY_BRIDGE },
		{ 0x601, 0x62f, CPUS_NEHALEM },	       { 0x68f, 0x68f, CPUS_GOLDEN_COVE_ON },
		{ 0x697, 0x69a, CPUS_GOLDEN_COVE_ON }, { 0x6aa, 0x6ff, CPUS_GOLDEN_COVE_ON },
		{ 0x63c, 0x6a9, CPUS_HASWELL },	       { 0x1700, 0x17ff, CPUS_ZEN2 },
		{ 0x1910, 0x191f, CPUS_ZEN4 },	       { 0x1900, 0x195f, CPUS_ZEN3 },
		{ 0x1960, 0x19ff, CPUS_ZEN4 },	       { 0x1a00, 0x1aff, CPUS_ZEN5 },
	};
	unsigned cpu = profile->cpu.family << 8 | profile->cpu.model;

	for (size_t i = 0; i < ARRAY_SIZE(models); i++)
		if (cpu >= models[i].first && cpu <= models[i].last)
			return models[i].cpus;
	return profile->family->vendor == VENDOR_AMD ? CPUS_AMD : CPUS_INTEL;
}

char *meaning_key(const char *name, size_t length, char *key, size_t size)
{
	size_t used = 0;

	for (size_t i = 0; i < length && used + 1 < size; i++) {
		if (isalnum((unsigned char)name[i]))
			key[used++] = (char)tolower((unsigned char)name[i]);
		else if (used && key[used - 1] != '_')
			key[used++] = '_';
	}
	key[used - (used && key[used - 1] == '_')] = '\0';
	return key;
}

/* perf takes CACHE[-OPERATION][-RESULT], with several words for each, and prints what was typed. */
bool meaning_alias_key(const char *name, size_t length, char *key, size_t size)
{
	static const char *const caches[][2] = {
		{ "l1_dcache", "L1-dcache|L1-data|l1-d|l1d" },
		{ "llc", "LLC|L2" },
		{ "dtlb", "dTLB|d-tlb|Data-TLB" },
		{ "node", "node" },
	}, *const operations[][3] = {
		{ "load", "loads", "?(-load|-loads|-read)" },
		{ "store", "stores", "-@(store|stores|write)" },
		{ "prefetch", "prefetches", "-@(prefetch?(es)|speculative-@(read|load))" },
	};
	char text[EVENT_NAME_SIZE], pattern[2 * EVENT_NAME_SIZE];

	snprintf(text, sizeof(text), "%.*s", (int)MIN(length, sizeof(text) - 1), name);
	if (strpbrk(text, "_. "))
		return false;
	for (size_t i = 0; i < ARRAY_SIZE(caches) * ARRAY_SIZE(operations); i++) {
		const char *const *cache = caches[i / ARRAY_SIZE(operations)];
		const char *const *operation = operations[i % ARRAY_SIZE(operations)];
		bool misses = strcasestr(text, "-miss");

		snprintf(pattern, sizeof(pattern),
			 "@(%s)%s?(-refs|-Reference|-ops|-access|-miss?(es))", cache[1],
			 operation[2]);
		if (pattern_matches(pattern, text))
			return snprintf(key, size, "%s_%s%s", cache[0], operation[!misses],
					misses ? "_misses" : "");
	}
	return false;
}
