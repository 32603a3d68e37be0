#include "tests/campaign/oracle.h"

#include <assert.h>
#include <fnmatch.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "msr/base/text.h"

/* One event over the windows of one experiment; for the uncore, all that a kind of box counts. */
struct counter_total {
	const char *box;
	uint64_t select, offcore, window;
	double lines, strays, truth, counted;
};

static struct {
	const struct profile *profile;
	bool prefetching;
	char experiment[64];
	struct counter_total totals[256];
	size_t count;
	struct symptoms symptoms;
} oracle;

/* Roles that only bear witness, and those of which only a range is known. */
static const char *const unjudged[] = {
	"*prefetch.*", "llc_references", "page_walks*",	    "branch.mispredicted",
	"l1.*",	       "l2.*",		 "l2_data.l2_miss", NULL
};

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
static const char *role_of(const struct counter_total *counter_total)
{
	const struct profile *profile = oracle.profile;

	for (const struct pmu_event *event = profile->events;
	     event < profile->events + profile->event_count; event++)
		if (counter_total->offcore
			    ? event->offcore == counter_total->offcore
			    : event->kind == EVENT_CORE &&
				      event->code == (counter_total->select & 0xff) &&
				      event->umask == (counter_total->select >> 8 & 0xff))
			return event->role->name;
	return NULL;
}

/* Both ways, since a machine with the erratum counts right again once a fault scales it up. */
static double erratum_share(const char *role)
{
	double share = 0;

	for (size_t i = 0; i < oracle.profile->erratum_count; i++)
		if (role_matches(role_named(role), oracle.profile->errata[i].roles))
			share = fmax(share, oracle.profile->errata[i].low +
						    oracle.profile->errata[i].high);
	return share;
}

static double core_error(const struct counter_total *counter_total, const char *role)
{
	if (!role || matches(unjudged, role))
		return 0;
	return (fabs(counter_total->counted - counter_total->truth) - counter_total->strays) /
		       counter_total->lines -
	       erratum_share(role);
}

/* Other traffic adds to a socket's counts, so only on a quiet one does an excess show. */
static double uncore_error(const struct counter_total *counter_total)
{
	bool stream = matches(streams_of_memory, oracle.experiment);
	bool quiet = !counter_total->strays && (stream || !oracle.prefetching);

	if (!stream && !matches(chases_of_memory, oracle.experiment))
		return 0;
	if (quiet)
		return fabs(counter_total->counted - counter_total->truth) /
		       fmax(counter_total->truth, counter_total->lines);
	return (fmin(counter_total->truth, counter_total->lines) - counter_total->counted) /
	       counter_total->lines;
}

static void weigh(const struct counter_total *counter_total)
{
	const char *name = counter_total->box ? counter_total->box : role_of(counter_total);
	double error =
		counter_total->box ? uncore_error(counter_total) : core_error(counter_total, name);

	if (error <= oracle.symptoms.worst)
		return;
	oracle.symptoms.worst = error;
	*oracle.symptoms.where = '\0';
	text_append(oracle.symptoms.where, sizeof(oracle.symptoms.where), "%s %.2f for %.2f in %s",
		    name, counter_total->counted / counter_total->lines,
		    counter_total->truth / counter_total->lines, oracle.experiment);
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
		weigh(&oracle.totals[i]);
	oracle.count = 0;
	snprintf(oracle.experiment, sizeof(oracle.experiment), "%s", experiment);
}

static struct counter_total *tally_for(const struct sim_reading *reading)
{
	struct counter_total *counter_total = oracle.totals;

	for (; counter_total < oracle.totals + oracle.count; counter_total++)
		if (counter_total->box == reading->box &&
		    (counter_total->box || (counter_total->select == reading->select &&
					    counter_total->offcore == reading->offcore)))
			return counter_total;
	assert(oracle.count < ARRAY_SIZE(oracle.totals));
	oracle.count++;
	*counter_total = (struct counter_total){ reading->box, reading->select, reading->offcore,
						 .window = UINT64_MAX };
	return counter_total;
}

void oracle_observe(void *context, const struct sim_reading *reading)
{
	(void)context;
	oracle.symptoms.miscounted |= fabs(reading->counted - reading->truth) >= 1;
	if (!reading->accesses)
		return;

	struct counter_total *counter_total = tally_for(reading);

	if (counter_total->window != reading->window || !reading->box) {
		counter_total->lines += reading->accesses;
		counter_total->strays += reading->strays;
	}
	counter_total->window = reading->window;
	counter_total->truth += reading->truth;
	counter_total->counted += reading->counted;
}

struct symptoms oracle_close(void)
{
	oracle_begin("");
	return oracle.symptoms;
}
