#include "bench/commands/sweep/measure.h"

#include <stdio.h>

#include "bench/judge/audit/audit.h"
#include "bench/judge/check.h"
#include "bench/judge/sweep/probe.h"
#include "bench/measure/measure.h"
#include "pmu/registers.h"

struct sweep {
	struct session *session;
	struct run *run;
	const struct probe_file *probes;
	struct event_list list; /* the anchor, then the subjects in hand */
	const struct measurement *measured[PROBE_KINDS];
};

/* A bit of one response field matches only together with those `beside` it. */
static const struct response_field {
	bool supplier_and_snoop; /* the families that have this field */
	enum subject_field field;
	uint64_t bits, beside;
} response_fields[] = {
	{ false, SUBJECT_RESPONSE, UINT64_MAX, 0 },
	{ true, SUBJECT_ANY, OFFCORE_ANY_RESPONSE, 0 },
	{ true, SUBJECT_SUPPLIER, OFFCORE_SUPPLIERS, OFFCORE_SNOOPS },
	{ true, SUBJECT_SNOOP, OFFCORE_SNOOPS, OFFCORE_SUPPLIERS },
};

static struct sweep *sweep_new(struct session *session, const struct probe_file *probes)
{
	struct sweep *sweep = pool_alloc(session->run->pool, 1, sizeof(*sweep));

	sweep->session = session;
	sweep->run = session->run;
	sweep->probes = probes;
	event_list_add(&sweep->list, &session->profile->events[0]);
	return sweep;
}

/* Those that switch the prefetchers on come last, so that they are switched only once. */
static void run_request_probes(struct sweep *sweep)
{
	struct session *session = sweep->session;
	bool can_switch = session->prefetch == PREFETCH_OFF || session->backend == BACKEND_NONE;

	for (int on = 0; on <= 1; on++)
		for_each (probe, sweep->probes->requests)
			if ((probe.experiment->prefetch == PREFETCH_ON) == on &&
			    (can_switch || !probe.experiment->prefetch))
				sweep->measured[probe_kind(probe.experiment)] =
					measure_experiment(session, probe.experiment, &sweep->list,
							   &(struct measure_options){ 0 });
}

/*
 * The audit's events go along. Retired loads tell where the lines came from, and all of them show
 * whether the counters that the sweep relies on are exact. Caches outside `reach` are left out.
 */
static void run_source_probes(struct sweep *sweep, uint32_t reach)
{
	const struct measure_options options = { .deviates = audit_finds_deviation };
	struct event_list *audited = pool_alloc(sweep->run->pool, 1, sizeof(*audited));
	size_t subjects = sweep->list.count;

	for_each (probe, sweep->probes->sources) {
		if (experiment_cache_source(probe.experiment) & ~reach)
			continue;
		events_choose(audited, sweep->session, probe.experiment);
		for (size_t i = 1; i < audited->count; i++)
			if (audited->events[i].role)
				event_list_add(&sweep->list, &audited->events[i]);
		measure_experiment(sweep->session, probe.experiment, &sweep->list, &options);
		sweep->list.count = subjects;
	}
}

/* Counts `group`, which is one bit or the linked suppliers, together with the bits `beside`. */
static void add_bits(struct sweep *sweep, enum subject_field field, uint64_t group, uint64_t beside)
{
	struct pmu_event event = { .kind = EVENT_OFFCORE, .offcore = group | beside };
	int first = __builtin_ctzll(group), last = 63 - __builtin_clzll(group);
	struct pool *pool = sweep->run->pool;

	snprintf(event.name, sizeof(event.name), first == last ? "bit %d" : "bits %d-%d", first,
		 last);
	event_list_add(&sweep->list, &event);
	for (int number = first; number <= last; number++) {
		const struct offcore_bit *bit = &sweep->session->profile->bits[number];
		struct subject subject = {
			field,	pool_text(pool, event.name), bit->name, bit->sources, bit->maybe,
			number, .offcore = event.offcore
		};

		for (enum quantity each = 0; each < REQUEST_KINDS; each++)
			if (bit->populations & BIT(each))
				subject.documented |= request_kinds[each];
		list_add(pool, sweep->run->subjects, POOL_COPY(pool, subject));
	}
}

static void add_field(struct sweep *sweep, enum subject_field field, uint64_t bits, uint64_t beside)
{
	uint64_t linked = sweep->session->pmu.family->linked_suppliers;

	while (bits) {
		uint64_t lowest = bits & -bits, group = lowest & linked ? linked : lowest;

		add_bits(sweep, field, group, beside);
		bits &= ~group;
	}
}

static uint64_t bits_counting(const struct sweep *sweep, enum probe_kind kind)
{
	uint64_t bits = 0;

	for_each (subject, sweep->run->subjects)
		if (probe_share(sweep->measured[kind], subject) >= SHARE_MOST)
			bits |= BIT(subject->bit);
	return bits;
}

/* The request bit that was seen to count demand reads; 0 if RFOs were counted but reads were not.
 */
static uint64_t find_read_bit(const struct sweep *sweep)
{
	uint64_t documented = sweep->session->profile->requests[QUANTITY_READ].mask;
	uint64_t seen = bits_counting(sweep, PROBE_READS);

	if (seen)
		return seen & documented ? seen & documented : seen & -seen;
	if (bits_counting(sweep, PROBE_RFOS) &&
	    sweep->measured[PROBE_READS]->status == STATUS_MEASURED)
		return 0;
	return documented ? documented : BIT(0);
}

void sweep_bits(struct session *session, const struct probe_file *probes)
{
	const struct pmu_family *family = session->pmu.family;
	struct sweep *sweep = sweep_new(session, probes);
	/* Bit 38 would count cycles. */
	uint64_t responses = family->offcore[0].valid & ~family->request_bits & MSR_BITS(37, 0);

	if (!session->pmu.offcore_count) {
		run_add_obstacle(
			session->run, NULL, CAUSE_UNAVAILABLE,
			"there is no OFFCORE_RSP register to sweep under profile %s; for an "
			"unknown Intel CPU name the nearest with --profile; elsewhere "
			"classify events with --events PATTERN.",
			session->profile->name);
		return;
	}
	add_field(sweep, SUBJECT_REQUEST, family->request_bits, responses);
	run_request_probes(sweep);

	uint64_t reads = find_read_bit(sweep);

	sweep->list.count = 1;
	for (const struct response_field *row = response_fields;
	     row < response_fields + ARRAY_SIZE(response_fields); row++)
		if (row->supplier_and_snoop == family->supplier_and_snoop)
			add_field(sweep, row->field, responses & row->bits,
				  reads | (responses & row->beside));
	if (reads)
		run_source_probes(sweep, SOURCE_L2_MISS);
	else
		run_add_obstacle(session->run, NULL, CAUSE_UNAVAILABLE,
				 "no request bit counts demand reads, so the response bits could "
				 "not be swept.");
}

/* What the event must count: nothing if its role has other events, or an erratum lets it be 0. */
static uint32_t certain_sources(const struct session *session, const struct pmu_event *event)
{
	size_t sharing = 0;

	for (size_t i = 0; i < session->profile->event_count; i++)
		sharing += session->profile->events[i].role == event->role;
	if (!event->role || sharing != 1 ||
	    errata_allowance(session->actual, event->role).low > 1 - SHARE_SILENT)
		return 0;
	return event->role->sources & ~event->maybe;
}

static struct subject *add_event(struct sweep *sweep, const struct pmu_event *event)
{
	struct pool *pool = sweep->run->pool;
	uint32_t certain = certain_sources(sweep->session, event);
	uint32_t sources = (event->role ? event->role->sources : 0) | event->maybe;
	const char *name = pool_text(pool, event->name);
	struct subject *subject =
		POOL_COPY(pool, (struct subject){ SUBJECT_EVENT, name, name, certain,
						  sources & ~certain, -1, .role = event->role });

	/* With its role it would be added to the profile's own count of that role. */
	event_list_add(&sweep->list, event)->role = NULL;
	list_add(pool, sweep->run->subjects, subject);
	return subject;
}

static bool same_encoding(const struct pmu_family *family, const struct pmu_event *one,
			  const struct pmu_event *other)
{
	return one->offcore == other->offcore &&
	       family_select(family, one, 0) == family_select(family, other, 0);
}

void sweep_events(struct session *session, const struct probe_file *probes,
		  const struct event_list *events)
{
	struct sweep *sweep = sweep_new(session, probes);
	struct subject *subjects[MAX_EVENTS];
	struct pool *pool = session->run->pool;

	for (size_t i = 0; i < events->count; i++) {
		const struct pmu_event *event = &events->events[i];
		size_t first = 0;

		while (!same_encoding(session->pmu.family, &events->events[first], event))
			first++;
		subjects[i] = first < i ? subjects[first] : add_event(sweep, event);
		if (first < i)
			list_add(pool, subjects[i]->aliases, pool_text(pool, event->name));
	}
	run_request_probes(sweep);
	run_source_probes(sweep, SOURCE_ANY);
}
