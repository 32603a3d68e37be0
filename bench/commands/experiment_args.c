#include "bench/commands/experiment_args.h"

#include <string.h>
#include <strings.h>

#include "bench/commands/session_args.h"
#include "bench/judge/audit/own_checks.h"
#include "bench/record/experiment_file.h"

const struct option_spec save_experiment_options[] = {
	{ "save-experiment", 0, "FILE", "write what is run to a file for 'pmuaudit run'" },
	{ 0 },
};

/* The longest that one spelling can add up to. */
#define MOST_PARTS 16

/* One by one, as they were spelt. */
static struct texts events_from_args(struct pool *pool, const struct args *args)
{
	struct texts events = { 0 };
	const char *list;

	for (size_t i = 0; (list = args_nth(args, "event", i)); i++) {
		do {
			list += strspn(list, " \t\n");

			size_t whole = catalog_item_length(list), length = whole;

			while (length && strchr(" \t\n", list[length - 1]))
				length--;
			list_add(pool, events, pool_format(pool, "%.*s", (int)length, list));
			list += whole;
		} while (*list++ == ',');
	}
	return events;
}

/* The profile's own events, so that they are judged. Returns whether one has that name. */
static bool add_roles(struct experiment *experiment, const struct session *session,
		      const char *roles, const char *name)
{
	const struct profile *profile = session->profile;
	bool named = false;

	for (size_t i = 0; i < profile->event_count; i++) {
		if (!role_matches(profile->events[i].role, roles))
			continue;
		list_add(session->run->pool, experiment->resolved, profile->events[i]);
		named |= strcasecmp(profile->events[i].name, name) == 0;
	}
	return named;
}

/* Reports give each event of the settings a table. */
static void add_to_settings(struct run *run, const char *name)
{
	for_each (earlier, run->settings.events)
		if (text_is(earlier, name))
			return;
	list_add(run->pool, run->settings.events, pool_text(run->pool, name));
}

static int resolve_spelling(struct experiment *experiment, struct session *session,
			    struct catalog *catalog, const char *spelling, bool judged,
			    struct error *err)
{
	struct pmu_event events[MOST_PARTS];
	size_t count = 0;

	if (catalog_resolve_list(catalog, spelling, events, &count, MOST_PARTS, err) < 0)
		return -1;
	for (struct pmu_event *event = events; event < events + count; event++) {
		const struct role *role = event->role;

		if (pmu_check_event(&session->pmu, event, err) < 0)
			return -1;
		add_to_settings(session->run, event->name);
		if (judged && role && event->rings == RINGS_USER &&
		    profile_event(session->profile, role) &&
		    (add_roles(experiment, session, role->name, event->name) ||
		     text_is(role->name, event->name)))
			continue;
		/* With its role it would be added to the profile's own count of that role. */
		event->role = NULL;
		list_add(session->run->pool, experiment->resolved, *event);
	}
	return 0;
}

static int resolve(struct experiment *experiment, struct session *session, struct catalog *catalog,
		   enum own_events kind, struct error *err)
{
	struct run *run = session->run;

	add_roles(experiment, session, own_checks_roles(run->pool, experiment), "");
	for_each (spelling, experiment->events) {
		if (resolve_spelling(experiment, session, catalog, spelling, kind != EVENTS_SHOWN,
				     err) == 0)
			continue;
		if (kind != EVENTS_OF_FILE || err->kind != ERROR_USAGE)
			return -1;
		run_add_obstacle(run, experiment->name, CAUSE_UNAVAILABLE, ".events[%zu]: %s; %s.",
				 spelling_index, err->cause, err->remedy);
	}
	return 0;
}

int experiments_resolve_events(const struct experiments *experiments, struct session *session,
			       const struct args *args, enum own_events kind, struct error *err)
{
	struct catalog *catalog;
	int status = 0;

	for_each (experiment, *experiments)
		if (kind != EVENTS_OF_FILE)
			experiment->events = events_from_args(session->run->pool, args);
	/* Without a profile there is nothing to count with, which measuring reports. */
	if (!session->profile)
		return 0;
	if (catalog_from_args(&catalog, args, session->profile, err) < 0)
		return -1;
	for_each (experiment, *experiments)
		if (status == 0)
			status = resolve(experiment, session, catalog, kind, err);
	catalog_close(catalog);
	return status;
}

void experiments_require_prefetch(struct run *run)
{
	for_each (measurement, run->measurements)
		if (measurement->status == STATUS_MEASURED && measurement->experiment->prefetch &&
		    !measurement->conditions->prefetch)
			run_add_obstacle(
				run, measurement->name, CAUSE_UNAVAILABLE,
				"the prefetchers could not be switched, so this is not the "
				"shape that was asked for.");
}

static void write_file(const void *file, FILE *out)
{
	fields_write(&experiment_file_table, file, NULL, out);
}

int experiments_save(const struct invocation *call, const struct experiment_file *file,
		     struct error *err)
{
	const char *path = args_text(call->args, "save-experiment");
	const struct experiment_file saved = { .format = EXPERIMENT_FORMAT,
					       .name = file->name,
					       .summary = file->summary,
					       .experiments = file->experiments };

	if (!path)
		return 0;
	if (experiment_file_check(&saved.experiments, err) < 0)
		return error_set(err, ERROR_USAGE, err->remedy,
				 "--save-experiment would write a file that 'run' refuses: %s",
				 err->cause);
	return call->console->write_file(path, (struct content){ write_file, &saved }, err);
}
