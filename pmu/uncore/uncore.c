/* An open uncore: each request goes by one of the two routes, and both are read alike. */
#include <stdlib.h>
#include <string.h>

#include "pmu/uncore/state.h"

/* The kernel rewrites a box for each of its events, so one such event decides for the kind. */
static bool goes_by_register(const struct uncore_site *site, const struct request *request,
			     const struct request *all, size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (all[i].needs_kernel && strcmp(all[i].stem, request->stem) == 0)
			return false;
	return site->session && request->kind.layout;
}

static unsigned counters_before(const struct request *request, const struct request *all)
{
	unsigned taken = 0;

	for (; all < request; all++)
		if (strcmp(all->stem, request->stem) == 0)
			taken += request_parts(all);
	return taken;
}

/* Nothing is written until every box is known to be free and every kernel event is open. */
static int open_requests(struct uncore *uncore, const struct request *all, size_t count,
			 struct error *err)
{
	const struct uncore_site *site = &uncore->site;
	const struct request *request;

	for (request = all; request < all + count; request++)
		if (goes_by_register(site, request, all, count)
			    ? boxes_check_free(site, request, err) < 0
			    : kernel_pmus_open(uncore, request, err) < 0)
			return -1;
	for (request = all; request < all + count; request++)
		if (goes_by_register(site, request, all, count) &&
		    boxes_open(uncore, request, counters_before(request, all), err) < 0)
			return -1;
	return uncore_skip(uncore, err);
}

int uncore_open_requests(struct uncore **uncore, const struct uncore_site *site,
			 const struct request *all, size_t count, struct error *err)
{
	struct uncore *opened = calloc(1, sizeof(*opened));

	if (!opened)
		return error_no_memory(err);
	opened->site = *site;
	if (open_requests(opened, all, count, err) < 0) {
		uncore_close(opened);
		return -1;
	}
	*uncore = opened;
	return 0;
}

static int advance(struct uncore *uncore, bool keep, struct error *err)
{
	for (size_t i = 0; i < uncore->count; i++) {
		struct open_counter *opened = &uncore->counters[i];
		uint64_t delta = 0;

		if (opened->fd >= 0)
			kernel_pmus_read(uncore, opened, &delta);
		else if (opened->counter_msr && boxes_read(uncore, opened, &delta, err) < 0)
			return -1;
		if (keep)
			opened->counter.value += delta;
	}
	return 0;
}

int uncore_skip(struct uncore *uncore, struct error *err)
{
	return advance(uncore, false, err);
}

int uncore_read(struct uncore *uncore, struct error *err)
{
	return advance(uncore, true, err);
}

void uncore_clear(struct uncore *uncore)
{
	for (size_t i = 0; i < uncore->count; i++)
		uncore->counters[i].counter.value = 0;
}

const struct uncore_counter *uncore_at(const struct uncore *uncore, size_t index)
{
	return uncore && index < uncore->count ? &uncore->counters[index].counter : NULL;
}

void uncore_close(struct uncore *uncore)
{
	if (!uncore)
		return;
	for (size_t i = 0; i < uncore->count; i++)
		if (uncore->counters[i].fd >= 0)
			uncore->site.perf->ops->close(uncore->site.perf->self,
						      uncore->counters[i].fd);
	boxes_release(uncore);
	free(uncore->counters);
	free(uncore);
}
