/*
 * LIKWID leaves the whole uncore of a socket frozen, and Linux never lifts that. It shows as units
 * whose clocks stand still.
 */
#include "pmu/uncore/state.h"

#define PROBE_NS 1e6

/* Only a unit that really counted can show a freeze. Sockets past the 64th are not examined. */
static int find_silent_sockets(const struct uncore_site *site, const struct request *all,
			       size_t count, uint64_t *silent, struct error *err)
{
	const struct uncore_counter *counter;
	uint64_t counting = 0, alive = 0;
	struct uncore *uncore;

	if (uncore_open_requests(&uncore, site, all, count, err) < 0)
		return -1;
	site->wait(site->context, PROBE_NS);

	int status = uncore_read(uncore, err);

	for (size_t i = 0; (counter = uncore_at(uncore, i)); i++) {
		uint64_t socket = (unsigned)counter->socket < 64 ? BIT(counter->socket) : 0;

		/* A raw counter takes a freeze that it can read for a disturbance. */
		if (counter->state == UNCORE_COUNTING || uncore->counters[i].counter_msr)
			counting |= socket;
		alive |= counter->value ? socket : 0;
	}
	uncore_close(uncore);
	*silent = counting & ~alive;
	return status;
}

/* The clock is counted on units that the requests use anyway, so it needs no further access. */
static int find_frozen_sockets(const struct uncore_site *site, const struct freeze *freeze,
			       const struct request *all, size_t count, uint64_t *frozen,
			       struct error *err)
{
	const struct request *known = all;
	uint64_t silent;

	*frozen = 0;
	while (known < all + count && !known->kind.pmu)
		known++;
	if (known == all + count)
		return 0;

	struct request clock = *known;

	clock.row = (struct uncore_row){ .name = known->row.name, .configs = { freeze->clock } };
	clock.config2 = 0;
	if (find_silent_sockets(site, all, count, &silent, err) < 0 ||
	    (silent && find_silent_sockets(site, &clock, 1, frozen, err) < 0))
		return -1;
	*frozen &= silent;
	return 0;
}

static unsigned first_cpu(const struct uncore_site *site, int socket)
{
	const struct uncore_cpu *cpu = site->cpus;

	while (cpu->socket != socket)
		cpu++;
	return cpu->id;
}

/* Not read back: these bits are commands. The session freezes the socket again when it ends. */
static int lift(const struct uncore_site *site, const struct freeze *freeze, int socket,
		struct error *err)
{
	unsigned cpu = first_cpu(site, socket);
	uint64_t value;

	if (msr_read(site->session, cpu, freeze->reg, &value, err) < 0)
		return -1;
	return msr_write(site->session, cpu, freeze->reg, (value & ~freeze->clear) | freeze->set,
			 err);
}

int freeze_check(const struct uncore_site *site, const struct request *all, size_t count,
		 struct error *err)
{
	const struct uncore_family *family = uncore_family_find(site->family);
	uint64_t frozen, still;

	if (!site->wait || !family || !family->freeze.reg)
		return 0;
	if (find_frozen_sockets(site, &family->freeze, all, count, &frozen, err) < 0)
		return -1;
	for (; frozen; frozen &= frozen - 1) {
		int socket = __builtin_ctzll(frozen);

		if (!site->thawed || !site->session)
			return error_set(
				err, ERROR_COUNTERS_TAKEN,
				"lift that for one run with '--backend msr --force', or for "
				"good by starting pcm",
				"the uncore of socket %d is frozen, as LIKWID leaves it", socket);
		if (lift(site, &family->freeze, socket, err) < 0 ||
		    find_frozen_sockets(site, &family->freeze, all, count, &still, err) < 0)
			return -1;
		if (still & BIT(socket)) {
			msr_leave_as_is(site->session, first_cpu(site, socket), family->freeze.reg);
			return error_set(
				err, ERROR_UNAVAILABLE,
				"check that the firmware allows uncore monitoring",
				"the uncore of socket %d counts no clock ticks, even after a "
				"write to MSR 0x%x that ends a freeze",
				socket, family->freeze.reg);
		}
		site->thawed(site->context, socket);
	}
	return 0;
}
