#include "bench/commands/reproduce/reproduce.h"

#include <stdio.h>

#include "bench/judge/audit/uncore.h"
#include "bench/measure/measure.h"
#include "bench/measure/preflight.h"
#include "bench/measure/stage.h"

static void refuse(struct run *run, const char *lack)
{
	run_add_obstacle(run, NULL, CAUSE_UNAVAILABLE,
			 "this machine cannot host %s: %s; see it on a model with '--simulate %s'.",
			 run->forum_case->file.name, lack, run->forum_case->machine);
}

static bool has_offcore(const struct pmu_family *family, enum offcore_need need)
{
	return need == OFFCORE_NOT_NEEDED ||
	       (family->offcore_count &&
		(need == OFFCORE_ANY_LAYOUT || !family->supplier_and_snoop));
}

static bool meets(const struct session *session, const struct case_requirement *requirement)
{
	for_each (role, requirement->roles)
		if (!profile_event(session->profile, role))
			return false;
	return has_offcore(session->pmu.family, requirement->cpu_offcore) &&
	       has_offcore(session->profile->family, requirement->profile_offcore);
}

/* NULL, or what the machine lacks, as far as can be told without touching a register. */
static const char *find_lack(const struct session *session, const struct forum_case *forum_case)
{
	const char *lack = NULL;
	struct stage stage;
	struct error err;

	/* A missing PMU comes first, and preflight() reports it. */
	if (session->options.backend != BACKEND_NONE && session_check_pmu(session, &err) < 0)
		return NULL;
	for_each (requirement, forum_case->requirements)
		if (!meets(session, &requirement))
			return requirement.lack;
	for_each (variant, forum_case->file.experiments)
		if (!lack && !variant->optional)
			lack = stage_experiment(&stage, session, variant);
	return lack;
}

/* False if the case cannot go on. Otherwise *meter may still be NULL. */
static bool open_uncore(struct uncore_meter **meter, struct session *session,
			const struct forum_case *forum_case)
{
	bool wanted = false;
	struct error err;

	for_each (variant, forum_case->file.experiments)
		wanted |= variant->uncore;
	if (!wanted || session->backend == BACKEND_NONE)
		return true;
	if (forum_case->uncore == UNCORE_ANY) {
		*meter = uncore_meter_try(session, uncore_in_doubt);
		return true;
	}
	*meter = uncore_meter_open(session, forum_case->uncore, uncore_in_doubt, &err);
	if (*meter)
		return true;
	/* The event's name was ours, so this means a family without it. */
	if (err.kind == ERROR_USAGE) {
		refuse(session->run,
		       "no counters of reads and writes are known for its memory channels");
		return false;
	}
	error_set(&err, err.kind, err.remedy, "%s needs the uncore: %s", forum_case->file.name,
		  err.cause);
	run_add_error(session->run, NULL, &err);
	return false;
}

static void add_response_bits(struct event_list *list, const struct profile *profile, uint64_t bits)
{
	for (; bits; bits &= bits - 1) {
		unsigned bit = __builtin_ctzll(bits);
		struct pmu_event event = {
			.kind = EVENT_OFFCORE,
			.offcore = profile->requests[QUANTITY_READ].mask | BIT(bit),
		};

		snprintf(event.name, sizeof(event.name), RESPONSE_BIT_EVENT, bit);
		event_list_add(list, &event);
	}
}

static void measure_variants(struct session *session, const struct forum_case *forum_case,
			     struct uncore_meter *meter)
{
	struct event_list *list = pool_alloc(session->run->pool, 1, sizeof(*list));

	for_each (variant, forum_case->file.experiments) {
		const struct measure_options options = { .uncore = variant->uncore ? meter : NULL };

		events_choose(list, session, variant);
		if (!session->architectural_only)
			add_response_bits(list, session->profile, forum_case->response_bits);
		measure_experiment(session, variant, list, &options)->summary = variant->summary;
	}
}

void reproduce_measure(struct session *session, const struct forum_case *forum_case)
{
	const char *lack = find_lack(session, forum_case);
	struct uncore_meter *meter = NULL;

	session->run->forum_case = forum_case;
	if (lack)
		refuse(session->run, lack);
	else if (preflight(session, PREFETCH_OFF) && open_uncore(&meter, session, forum_case))
		measure_variants(session, forum_case, meter);
	uncore_meter_close(meter);
	session_release(session);
}
