/* From the names in formulas to events, and from those to measurements. */
#include <string.h>

#include "bench/commands/trust/survey.h"
#include "bench/judge/audit/uncore.h"
#include "bench/measure/countable.h"
#include "bench/measure/measure.h"
#include "bench/measure/preflight.h"
#include "bench/measure/scan.h"
#include "pmu/catalog/browse.h"
#include "pmu/pattern.h"

/* As PAPI does, whatever Intel's list says. One unit mask at a time, since all may be too long. */
static bool find_in_libpfm(const struct survey *survey, const char *name, struct pmu_event *event)
{
	const struct profile *profile = survey->session->profile;
	int base = (int)strcspn(name, ":");
	struct catalog_entry entry = { 0 };
	uint8_t umask = 0;

	if (strlen(name) < EVENT_NAME_SIZE && !libpfm_parse(&entry, profile, name))
		return false;
	for (const char *at = name + base; strlen(name) >= EVENT_NAME_SIZE && *at;) {
		int length = 1 + (int)strcspn(at + 1, ":");

		if (!libpfm_parse(&entry, profile,
				  pool_format(survey->pool, "%.*s%.*s", base, name, length, at)) ||
		    entry.event.kind != EVENT_CORE)
			return false;
		umask |= entry.event.umask;
		at += length;
	}
	*event = entry.event;
	event->umask |= umask;
	catalog_give_role(survey->catalog, event);
	return *event->name && !entry_obstacle(&entry);
}

/* With any options that follow the name. */
static const char *likwid_spelling(const struct survey *survey, const char *name)
{
	size_t length = strcspn(name, ":");

	for_each (row, survey->claims.likwid_events)
		if (strlen(row.name) == length && strncmp(row.name, name, length) == 0 &&
		    pattern_matches(row.folders, or_empty(survey_likwid_folder(survey))))
			return pool_format(survey->pool, "%s%s", row.means, name + length);
	return name;
}

/* These two return why it cannot be counted, as a sentence; or NULL. */
static const char *find_event(const struct survey *survey, enum tool_kind tool, const char *name,
			      struct pmu_event *event)
{
	const char *spelling = tool == TOOL_LIKWID ? likwid_spelling(survey, name) : name;
	struct pool *pool = survey->pool;
	struct catalog_entry entry;
	struct error err;

	if (tool == TOOL_PAPI && find_in_libpfm(survey, name, event))
		return NULL;
	if (catalog_parse(survey->catalog, spelling, &entry, &err) <= 0)
		return pool_format(
			pool,
			pattern_matches("UNC_*|*/UNC_*|uncore_*", name)
				? "It needs %s, but of the uncore only memory channels are counted."
				: "The encoding of %s is not known.",
			name);
	/* The catalog went by what the name should mean, which is the very question. */
	if (entry.borrowed && tool != TOOL_EVENT)
		return pool_format(pool, "The encoding that its tool has for %s is not known.",
				   name);
	if (catalog_resolve(survey->catalog, spelling, event, &err) < 0)
		return pool_format(pool, "%s.", err.cause);
	return NULL;
}

static const char *resolve(const struct survey *survey, enum tool_kind tool, const char *name,
			   struct pmu_event *event)
{
	const char *obstacle = find_event(survey, tool, name, event);
	const struct session *session = survey->session;
	struct pool *pool = survey->pool;
	struct error err;

	if (obstacle)
		return obstacle;
	*event->name = '\0';
	text_append(event->name, sizeof(event->name), "%s", name);
	if (pmu_check_event(&session->pmu, event, &err) < 0)
		return pool_format(pool, "%s.", err.cause);
	if (event->rings == RINGS_KERNEL)
		return pool_format(pool, "%s counts in the kernel, where no experiment runs.",
				   name);
	if (session->architectural_only && !event->generic.type &&
	    !role_is(event->role, QUANTITY_LLC_MISSES))
		return pool_format(pool, "The hypervisor filters %s.", name);

	enum count_status status = session_can_count(session, event);

	if (status == COUNTED)
		return NULL;
	return pool_format(pool,
			   status == NOT_MODELLED ? "%s is not modelled by the simulator."
						  : "This backend cannot count %s here.",
			   name);
}

/* Returns the name of its counts, or NULL if the list is full. */
static const char *enlist(struct survey *survey, const struct pmu_event *event)
{
	struct event_list *list = survey->events;
	struct pmu_event *listed = NULL;
	bool name_taken = false;

	for (struct pmu_event *each = list->events; each < list->events + list->count && !listed;
	     each++) {
		if (each->role)
			continue;
		name_taken |= strcmp(each->name, event->name) == 0;
		if (event_same_encoding(each, event) && each->rings == event->rings &&
		    each->generic.type == event->generic.type &&
		    each->generic.config == event->generic.config)
			listed = each;
	}
	if (listed || !(listed = event_list_add(list, event)))
		return listed ? listed->name : NULL;
	if (name_taken) {
		listed->name[sizeof(listed->name) - sizeof(" #9999")] = '\0';
		text_append(listed->name, sizeof(listed->name), " #%zu", list->count);
	}
	/* With its role it would be taken for the profile's own count of that role. */
	listed->role = NULL;
	return listed->name;
}

static void bind_terms(struct survey *survey, struct candidate *candidate)
{
	struct pmu_event *events =
		pool_alloc(survey->pool, candidate->terms.count, sizeof(*events));

	for_each (term, candidate->terms) {
		if (term->kind != TERM_EVENT || candidate->obstacle)
			continue;
		term->role = survey_channel_role(survey, term->event);
		if (term->role)
			term->kind = TERM_CHANNELS;
		else if (term->channel >= 0)
			candidate_obstruct(survey->pool, candidate,
					   "The encoding of %s is not known.", term->event);
		else
			candidate->obstacle =
				resolve(survey, candidate->tool, term->event, &events[term_index]);
	}
	for_each (term, candidate->terms) {
		survey->needs_channels |= term->kind == TERM_CHANNELS && !candidate->obstacle;
		if (term->kind != TERM_EVENT || candidate->obstacle)
			continue;
		term->role = events[term_index].role;
		term->event = enlist(survey, &events[term_index]);
		if (!term->event)
			candidate->obstacle = "There are too many events to count at once.";
	}
}

/* One of them may be the better event for a name. */
static void enlist_profile(struct survey *survey)
{
	const struct profile *profile = survey->session->profile;
	struct pmu_event event;

	for (size_t i = 0; i < profile->event_count; i++)
		if (role_is_judged(profile->events[i].role) &&
		    !resolve(survey, TOOL_EVENT, profile->events[i].name, &event))
			enlist(survey, &event);
}

static void choose_scanned(struct survey *survey)
{
	struct event_list *all = pool_alloc(survey->pool, 1, sizeof(*all));

	events_scan(all, survey->session);
	for (size_t i = 0; i < all->count; i++)
		survey_find_claim(survey, survey_add_event(survey, &survey->chosen, TOOL_EVENT,
							   all->events[i].name));
	if (survey->session->machine.simulated)
		run_add_note(survey->session->run,
			     "The scan leaves out the codes that are not modelled.");
}

static void lose_channels(struct survey *survey, const struct error *err)
{
	for_each (candidate, survey->chosen)
		for_each (term, candidate->terms)
			if (term->kind == TERM_CHANNELS)
				candidate_obstruct(survey->pool, candidate,
						   "The memory controllers cannot be counted: %s.",
						   err->cause);
}

static void measure_all(struct survey *survey, const struct experiments *experiments)
{
	struct session *session = survey->session;
	void (*progress)(const char *text) = session->options.progress;
	struct measure_options options = { 0 };
	struct error err;

	if (survey->needs_channels &&
	    !(options.uncore = uncore_meter_open(session, UNCORE_CHANNELS, uncore_in_doubt, &err)))
		lose_channels(survey, &err);
	session->options.progress = NULL;
	for_each (experiment, *experiments) {
		/* Where they cannot be switched, every experiment has the prefetchers on. */
		if (experiment->prefetch && !session->usual_prefetch &&
		    session->backend != BACKEND_NONE)
			continue;
		if (progress)
			progress(pool_format(survey->pool, "%zu of %zu: %s, %zu events",
					     experiment_index + 1, experiments->count,
					     experiment->name, survey->events->count - 1));
		measure_experiment(session, experiment, survey->events, &options);
	}
	session->options.progress = progress;
	uncore_meter_close(options.uncore);
}

static void measure_chosen(struct survey *survey, const struct experiments *experiments)
{
	const struct args *args = survey->args;
	const struct profile *profile = survey->session->profile;

	event_list_add(survey->events, &profile->events[0]);
	event_list_add(survey->events, profile_event(profile, ROLE_FROM(L3_PREFETCH, ANY_MISS)));
	if (args_has(args, "scan") ||
	    (args_has(args, "emit-profile") && !args_has(args, "all") && !args->operand_count))
		choose_scanned(survey);
	enlist_profile(survey);
	for_each (candidate, survey->chosen)
		bind_terms(survey, candidate);
	for_each (candidate, survey->chosen) {
		if (!candidate->obstacle) {
			measure_all(survey, experiments);
			return;
		}
	}
}

void survey_measure(struct survey *survey, const struct experiments *experiments)
{
	struct session *session = survey->session;
	const struct topology_cpu *other = session_other_kind(session);

	if (other)
		run_add_note(session->run,
			     "These ratings hold for the %ss alone; --cpu %u rates the %ss.",
			     core_kind_name(session->reader), other->id, core_kind_name(other));
	if (preflight(session, PREFETCH_OFF) && survey->catalog)
		measure_chosen(survey, experiments);
	/* One experiment switches the prefetchers on, but the run is in the state of the others. */
	session->run->machine.prefetch = NULL;
	session_release(session);
	for_each (candidate, survey->chosen)
		list_add(survey->pool, session->run->candidates, candidate);
}
