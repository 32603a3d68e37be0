/* From the names of events to an open uncore. */
#include "pmu/uncore/state.h"

int uncore_open(struct uncore **uncore, const struct uncore_site *site, const char *const *names,
		size_t count, struct error *err)
{
	struct request requests[UNCORE_MOST_EVENTS];

	*uncore = NULL;
	if (!uncore_fits(site, names, count))
		return error_set(err, ERROR_USAGE, "count them in separate runs",
				 "these uncore events need more counters than a unit has");
	for (size_t i = 0; i < count; i++)
		if (request_resolve(&requests[i], site, names[i], err) < 0)
			return -1;
	if (freeze_check(site, requests, count, err) < 0)
		return -1;
	return uncore_open_requests(uncore, site, requests, count, err);
}
