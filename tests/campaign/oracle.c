#include "tests/campaign/oracle.h"

#include <assert.h>
#include <fnmatch.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "msr/base/text.h"

/* One event over the windows of one experiment; for the uncore, all that a kind of box counts. */
struct tally {
	const char *box;
	uint64_t select, offcore, window;
	double lines, strays, truth, counted;
};

static struct {
	const struct profile *profile;
	bool prefetching;
	char experiment[64];
	struct tally tallies[256];
	size_t count;
	struct symptoms symptoms;
} oracle;

/* Roles that only bear witness: no kernel has a known number of them. */
static const char *const witnesses[] = { "*prefetch.*", ROLE_LLC_REFERENCES, ROLE_PAGE_WALKS,
					 ROLE_L2_DATA_MISSES, NULL };

/* Where memory must read each line once. The first skip lines, which a prefetcher may fetch. */
static const char *const chases_of_memory[] = { "chase-local", "chase-other-node", "chase-remote",
						NULL };
static const char *const streams_of_memory[] = { "stream-load*", NULL };

static bool matches(const char *const *patterns, const char *name)
{
	while (*patterns && fnmatch(*patterns, name, 0) != 0)
		patterns++;
	return *patterns;
}

/* NULL for an event that the profile makes no claim about. */
static const char *role_of(const struct tally *tally)
{
	const struct profile *profile = oracle.profile;

	for (const struct pmu_event *event = profile->events;
	     event < profile->events + profile->event_count; event++)
		if (tally->offcore
			    ? event->offcore == tally->offcore
			    : event->kind == EVENT_CORE && event->code == (tally->select & 0xff) &&
				      event->umask == (tally->select >> 8 & 0xff))
			return event->role;
	return NULL;
}

/* Both ways, since a machine with the erratum counts right again once a fault scales it up. */
static double erratum_share(const char *role)
{
	double share = 0;

	for (size_t i = 0; i < oracle.profile->erratum_count; i++)
		if (erratum_applies(&oracle.profile->errata[i], role))
			share = fmax(share, oracle.profile->errata[i].low +
						    oracle.profile->errata[i].high);
	return share;
}

static double core_error(const struct tally *tally, const char *role)
{
	if (!role || matches(witnesses, role))
		return 0;
	return (fabs(tally->counted - tally->truth) - tally->strays) / tally->lines -
	       erratum_share(role);
}

/* Other traffic adds to a socket's counts, so only on a quiet one does an excess show. */
static double uncore_error(const struct tally *tally)
{
	bool stream = matches(streams_of_memory, oracle.experiment);
	bool quiet = !tally->strays && (stream || !oracle.prefetching);

	if (!stream && !matches(chases_of_memory, oracle.experiment))
		return 0;
	if (quiet)
		return fabs(tally->counted - tally->truth) / fmax(tally->truth, tally->lines);
	return (fmin(tally->truth, tally->lines) - tally->counted) / tally->lines;
}

static void weigh(const struct tally *tally)
{
	const char *name = tally->box ? tally->box : role_of(tally);
	double error = tally->box ? uncore_error(tally) : core_error(tally, name);

	if (error <= oracle.symptoms.worst)
		return;
	oracle.symptoms.worst = error;
	*oracle.symptoms.where = '\0';
	text_append(oracle.symptoms.where, sizeof(oracle.symptoms.where), "%s %.2f for %.2f in %s",
		    name, tally->counted / tally->lines, tally->truth / tally->lines,
		    oracle.experiment);
}

void oracle_open(const struct profile *profile, bool prefetching)
{
	memset(&oracle, 0, sizeof(oracle));
	oracle.profile = profile;
	oracle.prefetching = prefetching;
	strcpy(oracle.symptoms.where, "-");
}

void oracle_begin(const char *experiment)
{
	for (size_t i = 0; i < oracle.count; i++)
		weigh(&oracle.tallies[i]);
	oracle.count = 0;
	snprintf(oracle.experiment, sizeof(oracle.experiment), "%s", experiment);
}

static struct tally *tally_for(const struct sim_reading *reading)
{
	struct tally *tally = oracle.tallies;

	for (; tally < oracle.tallies + oracle.count; tally++)
		if (tally->box == reading->box &&
		    (tally->box ||
		     (tally->select == reading->select && tally->offcore == reading->offcore)))
			return tally;
	assert(oracle.count < ARRAY_SIZE(oracle.tallies));
	oracle.count++;
	*tally = (struct tally){ reading->box, reading->select, reading->offcore,
				 .window = UINT64_MAX };
	return tally;
}

void oracle_observe(void *context, const struct sim_reading *reading)
{
	(void)context;
	oracle.symptoms.miscounted |= fabs(reading->counted - reading->truth) >= 1;
	if (!reading->accesses)
		return;

	struct tally *tally = tally_for(reading);

	if (tally->window != reading->window || !reading->box) {
		tally->lines += reading->accesses;
		tally->strays += reading->strays;
	}
	tally->window = reading->window;
	tally->truth += reading->truth;
	tally->counted += reading->counted;
}

struct symptoms oracle_close(void)
{
	oracle_begin("");
	return oracle.symptoms;
}
