#include "bench/model/trust.h"

const char *const tool_names[] = { "perf", "likwid", "papi", "metric", "event", NULL };
const char *const term_kind_names[] = {
	"event", "channels", "seconds", "constant", "formula", NULL
};
const char *const syntax_names[] = { "own", "likwid", "perf", "postfix", NULL };
const char *const trust_status_names[] = { "untested", "good", "caveat", "wrong", NULL };

struct candidate *candidates_add(struct pool *pool, struct candidates *list, enum tool_kind tool,
				 const char *name)
{
	struct candidate candidate = { tool, pool_format(pool, "%s", name), .scale = 1 };

	return list_add(pool, *list, POOL_COPY(pool, candidate));
}

struct term *candidate_add_term(struct pool *pool, struct candidate *candidate, const char *name,
				enum term_kind kind)
{
	return list_add(pool, candidate->terms,
			POOL_COPY(pool, (struct term){ name, kind, .channel = -1 }));
}

size_t candidate_find_term(const struct candidate *candidate, const char *name)
{
	for_each (term, candidate->terms)
		if (text_is(term->name, name))
			return term_index;
	return candidate->terms.count;
}

void candidate_obstruct(struct pool *pool, struct candidate *candidate, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	if (!candidate->obstacle)
		candidate->obstacle = pool_vformat(pool, format, args);
	va_end(args);
}

const char *candidate_label(struct pool *pool, const struct candidate *candidate)
{
	return pool_format(pool, "%s %s%s%s", tool_names[candidate->tool],
			   or_empty(candidate->group), candidate->group ? ": " : "",
			   or_empty(candidate->name));
}
