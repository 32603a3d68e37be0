#include <stdlib.h>

#include "bench/cli/destination.h"
#include "bench/cli/lab_args.h"
#include "bench/cli/output.h"
#include "bench/suite/doctor.h"
#include "msr/base/text.h"

static const struct option_spec options[] = {
	{ "allowlist", 0, NULL, "print the entries that msr-safe needs on this CPU instead" },
	{ 0 },
};

static void add_checks(struct page *page, const json_t *record)
{
	const json_t *check;
	size_t i;

	page_table(page);
	page_column(page, ALIGN_LEFT, "Check");
	page_column(page, ALIGN_LEFT, "State");
	page_column(page, ALIGN_LEFT, "Found");
	json_array_foreach (json_object_get(record, "checks"), i, check) {
		page_row(page);
		page_cell(page, "%s", field_text(check, "name"));
		page_cell(page, "%s", field_text(check, "status"));
		page_cell(page, "%s", field_text(check, "text"));
	}
}

static void add_fixes(struct page *page, const json_t *record)
{
	const json_t *check;
	size_t i, shown = 0;

	json_array_foreach (json_object_get(record, "checks"), i, check) {
		if (!*field_text(check, "fix"))
			continue;
		if (!shown++)
			page_heading(page, "What to do");
		page_item(page, "fix", "%s: %s", field_text(check, "name"),
			  field_text(check, "fix"));
	}
}

/* One paragraph for each reason, and one for the experiments that have none. */
static void add_experiments(struct page *page, const json_t *record)
{
	json_t *groups = json_object();
	const json_t *item;
	const char *reason;
	size_t i;

	json_array_foreach (json_object_get(record, "experiments"), i, item) {
		char names[1024] = "";

		reason = field_text(item, "reason");
		text_append(names, sizeof(names), "%s", field_text(groups, reason));
		text_join(names, sizeof(names), ", ", field_text(item, "name"));
		json_object_set_new(groups, reason, json_string(names));
	}
	page_heading(page, "Experiments that this machine can host");
	page_text(page, "%s", *field_text(groups, "") ? field_text(groups, "") : "none");
	json_object_foreach (groups, reason, item)
		if (*reason)
			page_item(page, "skip", "%s: %s", json_string_value(item), reason);
	json_decref(groups);
}

static int show_checks(struct lab *lab, const struct output *output)
{
	struct error err;

	if (doctor_examine(lab, &err) < 0)
		return cli_fail(&err);

	struct page *page = page_new();

	if (lab->machine.simulated)
		page_heading(page, "%s", report_origin(lab->record));
	add_checks(page, lab->record);
	add_fixes(page, lab->record);
	add_experiments(page, lab->record);
	page_heading(page, "Summary");
	page_text(page, "%s", field_text(lab->record, "summary"));
	json_object_del(lab->record, "findings");
	json_object_del(lab->record, "verdict");

	int status = output_plain(output, lab->record, page);

	page_free(page);
	if (status == EXIT_PASS && !json_is_true(json_object_get(lab->record, "can_count")))
		return EXIT_UNTESTED;
	return status;
}

static json_t *list_allowed(const struct cpuid *cpuid)
{
	unsigned cpus = allowlist_cpus(cpuid);
	const struct allowed *row;
	json_t *list = json_array();
	uint32_t reg;

	for (size_t i = 0; (row = allowlist_at(i)); i++)
		for (size_t j = 0; row->cpus & cpus && (reg = allowed_register(row, j)); j++)
			json_array_append_new(list, json_pack("{s:o, s:o, s:s}", "register",
							      value_hex(reg), "write_mask",
							      value_hex(allowed_write_mask(row)),
							      "name", row->name));
	return list;
}

struct allowlist_text {
	const struct lab *lab;
	const json_t *list;
};

/* In msr-safe's own syntax, so not as a page, which would indent it. */
static void write_allowlist(const void *data, FILE *out)
{
	const struct allowlist_text *text = data;
	const struct lab *lab = text->lab;
	const json_t *entry;
	size_t i;

	fprintf(out, "# For pmuaudit on %s family 0x%x model 0x%x%s\n",
		vendor_name(lab->pmu.id.vendor), lab->pmu.id.family, lab->pmu.id.model,
		lab->machine.simulated ? " (SIMULATED)" : "");
	json_array_foreach (text->list, i, entry)
		fprintf(out, "0x%08llX 0x%016llX # %s\n",
			strtoull(field_text(entry, "register"), NULL, 16),
			strtoull(field_text(entry, "write_mask"), NULL, 16),
			field_text(entry, "name"));
}

static int show_allowlist(const struct lab *lab, const struct output *output)
{
	json_t *list = list_allowed(&lab->machine.cpuid);
	json_t *document = json_pack("{s:s, s:o}", "origin", field_text(lab->record, "origin"),
				     "allowlist", list);
	const struct content text = { write_allowlist, &(struct allowlist_text){ lab, list } };
	struct error err;
	int status = EXIT_PASS;

	if (!json_array_size(list)) {
		error_set(&err, ERROR_UNAVAILABLE, "use --backend perf",
			  "pmuaudit writes no register of this CPU");
		status = cli_fail(&err);
	} else if (output->format == format_find("json")) {
		status = output_plain(output, document, NULL);
	} else if (output_write(output->path ? output->path : "-", text, &err) < 0) {
		status = cli_fail(&err);
	}
	json_decref(document);
	return status;
}

static int run(const struct args *args)
{
	struct output output;
	struct error err;
	struct lab lab;
	int status;

	if (output_prepare_plain(&output, args, &err) < 0)
		return cli_fail(&err);
	if (lab_from_args(&lab, args, "doctor", &err) < 0)
		status = cli_fail(&err);
	else if (args_has(args, "allowlist"))
		status = show_allowlist(&lab, &output);
	else
		status = show_checks(&lab, &output);
	lab_close(&lab);
	return status;
}

const struct command command_doctor = {
	.name = "doctor",
	.rank = 20,
	.summary = "show what this machine allows, and how to fix the rest",
	.description = "Looks at the CPU, the drivers, the kernel's settings and the topology, and "
		       "says what 'pmuaudit run' with the same options would do. It writes no "
		       "register. Exits 0 if an audit can count, and 3 otherwise.",
	.options = { options, lab_option_specs, plain_output_options },
	.examples = { "sudo pmuaudit doctor", "pmuaudit doctor --format json",
		      "pmuaudit doctor --allowlist > pmuaudit.allowlist" },
	.run = run,
};
