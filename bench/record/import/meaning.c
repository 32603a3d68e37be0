#include "bench/record/import/meaning.h"

#include <stdio.h>

bool role_is_memory(const char *role)
{
	return span_starts(span_of(role), "imc.") || span_starts(span_of(role), "edc.");
}

bool role_is_uncore(const char *role)
{
	return role_is_memory(role) || span_starts(span_of(role), "home.") ||
	       span_starts(span_of(role), "l3.");
}

static void meaning_of_uncore(const struct event_name *name, struct meaning *meaning)
{
	bool by_number = span_is(name->pmu, "uncore_imc") && span_starts(name->bare, "event=");
	char key[sizeof("imc_") + NAME_LIMIT];

	snprintf(key, sizeof(key), "%s%s", by_number ? "imc_" : "", name->key);
	meaning_find(NULL, NULL, strcmp(key, ROLE_LLC_MISSES) == 0 ? "l3_misses" : key, CPUS_X86,
		     meaning);
	if (!role_is_uncore(meaning->role))
		*meaning = (struct meaning){ .standing = STANDING_EXACT };
}

void meaning_of(const struct event_name *name, bool uncore, unsigned cpus, struct catalog *catalog,
		struct meaning *meaning)
{
	bool has_terms = memchr(name->bare.at, ',', name->bare.length) ||
			 span_starts(name->bare, "event=") || span_starts(name->bare, "config=");
	bool of_other_pmu = span_is(name->pmu, "cpu_atom") ||
			    (name->pmu.length && has_terms && !span_starts(name->pmu, "cpu"));
	char spelling[NAME_LIMIT + sizeof("cpu//")];

	snprintf(spelling, sizeof(spelling), has_terms ? "cpu/%.*s/" : "%.*s",
		 (int)MIN(name->bare.length, NAME_LIMIT), name->bare.at);
	if (uncore)
		meaning_of_uncore(name, meaning);
	else
		meaning_find(of_other_pmu ? NULL : catalog, spelling, name->key, cpus, meaning);
}
