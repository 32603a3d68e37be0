#include "bench/commands/doctor/allowlist.h"
#include "bench/commands/doctor/checks.h"
#include "bench/commands/session_args.h"
#include "bench/record/tables.h"

static const struct option_spec options[] = {
	{ "allowlist", 0, NULL, "print the entries that msr-safe needs on this CPU instead" },
	{ 0 },
};

static const char *const status_names[] = { "ok", "note", "problem", NULL };

/* clang-format off */
#define STRUCT struct host_check
static TABLE(check_table,
	FIELD("name", name, ALWAYS),
	WORD("status", status, status_names, ALWAYS),
	FIELD("text", text, ALWAYS),
	FIELD("fix", fix, ALWAYS));
#undef STRUCT

#define STRUCT struct planned_experiment
static TABLE(planned_table,
	FIELD("name", name, ALWAYS),
	FIELD("can_run", can_run, ALWAYS),
	FIELD("reason", reason, ALWAYS));
#undef STRUCT

#define STRUCT struct checkup
static TABLE(machine_and_backend_table,
	INLINE("", run.machine, machine_table, FLAT),
	FIELD("backend", backend, ALWAYS));

static TABLE(checkup_table,
	FIELD("format", format, ALWAYS),
	WORD("origin", run.origin, origin_names, ALWAYS),
	FIELD("command", run.command, ALWAYS),
	FIELD("date", run.date, 0),
	INLINE("tool", run.tool, tool_table, ALWAYS),
	ROW("machine", TYPE_STRUCT, ALWAYS, .table = &machine_and_backend_table),
	STRUCTS("experiments", experiments, planned_table, ALWAYS),
	VALUES("notes", run.notes, ALWAYS),
	INLINE("settings", run.settings, settings_table, ALWAYS),
	STRUCTS("checks", checks, check_table, ALWAYS),
	FIELD("can_count", can_count, ALWAYS),
	FIELD("summary", summary, ALWAYS));
#undef STRUCT
/* clang-format on */

static void add_checks(struct page *page, const struct checkup *checkup)
{
	size_t fixes = 0;

	PAGE_TABLE(page, "Check", "State", "Found");
	for_each (check, checkup->checks)
		PAGE_ROW(page, check.name, status_names[check.status], check.text);
	for_each (check, checkup->checks) {
		if (check.fix && !fixes++)
			page_heading(page, "What to do");
		if (check.fix)
			page_item(page, "fix", "%s: %s", check.name, check.fix);
	}
}

static const char *names_in(struct pool *pool, const struct group *group)
{
	char names[1024] = "";

	for_each (name, group->members)
		text_join(names, sizeof(names), ", ", name);
	return pool_text(pool, names);
}

/* One paragraph for the experiments that can run, and one for each reason why others cannot. */
static void add_experiments(struct page *page, const struct checkup *checkup)
{
	struct groups *reasons = groups_new(page->pool);

	for_each (experiment, checkup->experiments)
		groups_add(reasons, experiment.reason, experiment.name);

	const struct group *hosted = groups_find(reasons, "");

	page_heading(page, "Experiments that this machine can host");
	page_text(page, "%s", hosted ? names_in(page->pool, hosted) : "none");
	for_each (group, reasons->all)
		if (group != hosted)
			page_item(page, "skip", "%s: %s", names_in(page->pool, group), group->key);
}

static int show_checks(const struct invocation *call, struct session *session, struct error *err)
{
	struct checkup checkup = { .format = RECORD_FORMAT };

	if (doctor_examine(&checkup, session, err) < 0)
		return -1;

	struct page *page = page_new();

	if (session->machine.simulated)
		page_heading(page, "%s", report_origin(call->record));
	add_checks(page, &checkup);
	add_experiments(page, &checkup);
	page_heading(page, "Summary");
	page_text(page, "%s", checkup.summary);
	if (command_list(call, &checkup_table, &checkup, page, err) < 0)
		return -1;
	return checkup.can_count ? EXIT_PASS : EXIT_UNTESTED;
}

static int run(struct invocation *call, struct error *err)
{
	struct session session;
	int status = session_from_args(&session, call, err);

	if (status == 0)
		status = args_has(call->args, "allowlist") ? show_allowlist(call, &session, err)
							   : show_checks(call, &session, err);
	session_close(&session);
	return status;
}

const struct command command_doctor = {
	.name = "doctor",
	.rank = 20,
	.summary = "show what this machine allows, and how to fix the rest",
	.description = "Looks at the CPU, the drivers, the kernel's settings and the topology, and "
		       "says what 'pmuaudit run' with the same options would do. It writes no "
		       "register. Exits 0 if an audit can count, and 3 otherwise.",
	.options = { options, session_option_specs, listing_output_options },
	.examples = { "sudo pmuaudit doctor", "pmuaudit doctor --format json",
		      "pmuaudit doctor --allowlist > pmuaudit.allowlist" },
	.run = run,
};
