#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "msr/base/text.h"
#include "pmu/uncore/state.h"

bool request_is_per_l3(const struct request *request)
{
	return strcmp(request->stem, "amd_l3") == 0;
}

static bool is_taken(const struct uncore *uncore, const struct uncore_counter *counter)
{
	for (size_t i = uncore->count; i-- > 0;) {
		const struct uncore_counter *other = &uncore->tallies[i].counter;

		if (strcmp(other->unit, counter->unit) == 0 && other->cpu != counter->cpu &&
		    strcmp(other->event, counter->event) == 0)
			return true;
	}
	return false;
}

/* "S1.imc3.sch0", "S0.ch2" or "S0.ccx5". */
static void name_unit(struct uncore_counter *counter, const struct request *request,
		      const struct uncore_cpu *cpu, int box, unsigned part)
{
	const char *kind = strchr(request->stem, '_');
	char *unit = counter->unit;
	size_t size = sizeof(counter->unit);

	snprintf(unit, size, "S%d", cpu->socket);
	if (request_is_per_l3(request))
		text_append(unit, size, ".ccx%d", cpu->l3);
	else if (kind)
		text_append(unit, size, ".%s", kind + 1);
	if (box >= 0)
		text_append(unit, size, "%d", box);
	if (request->row.part)
		text_append(unit, size, ".%s%u", request->row.part, part);
}

struct tally *uncore_add_tally(struct uncore *uncore, const struct request *request,
			       const struct uncore_cpu *cpu, int box, unsigned part)
{
	struct tally *tallies = reallocarray(uncore->tallies, uncore->count + 1, sizeof(*tallies));

	if (!tallies)
		return NULL;
	uncore->tallies = tallies;

	struct uncore_counter counter = {
		.role = request->row.role,
		.scope = request_is_per_l3(request) ? "shared-cache" : "socket",
		.socket = cpu->socket,
		.cpu = cpu->id,
		.bytes = request->row.bytes,
		.approximate = request->row.approximate,
		.slots = request->kind.slots,
	};

	snprintf(counter.event, sizeof(counter.event), "%s", request->row.name);
	name_unit(&counter, request, cpu, box, part);
	if (is_taken(uncore, &counter)) /* the second die of a socket */
		text_append(counter.unit, sizeof(counter.unit), ".cpu%u", cpu->id);
	tallies[uncore->count] = (struct tally){ .counter = counter, .fd = -1 };
	return &tallies[uncore->count++];
}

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

static int advance(struct uncore *uncore, bool keep, struct error *err)
{
	for (size_t i = 0; i < uncore->count; i++) {
		struct tally *tally = &uncore->tallies[i];
		uint64_t delta = 0;

		if (tally->fd >= 0)
			kernel_pmus_read(uncore, tally, &delta);
		else if (tally->counter_msr && boxes_read(uncore, tally, &delta, err) < 0)
			return -1;
		if (keep)
			tally->counter.value += delta;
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
		uncore->tallies[i].counter.value = 0;
}

const struct uncore_counter *uncore_at(const struct uncore *uncore, size_t index)
{
	return uncore && index < uncore->count ? &uncore->tallies[index].counter : NULL;
}

void uncore_close(struct uncore *uncore)
{
	if (!uncore)
		return;
	for (size_t i = 0; i < uncore->count; i++)
		if (uncore->tallies[i].fd >= 0)
			uncore->site.perf->ops->close(uncore->site.perf->self,
						      uncore->tallies[i].fd);
	boxes_release(uncore);
	free(uncore->tallies);
	free(uncore);
}
