#include "bench/cli/run_list.h"

#include "bench/cli/output.h"
#include "bench/report/report.h"
#include "bench/suite/experiment.h"
#include "msr/base/size.h"
#include "msr/base/text.h"

static json_t *row_of(const struct lab *lab, const struct experiment *experiment,
		      const struct stage *stage, const char *obstacle)
{
	json_t *row = json_pack("{s:s, s:s, s:s?, s:n, s:n, s:[], s:n}", "name", experiment->name,
				"summary", experiment->summary, "skipped", obstacle, "cpu", "node",
				"holders", "bytes");

	if (obstacle)
		return row;
	json_object_update_new(row, json_pack("{s:i, s:i, s:I}", "cpu", lab->reader->id, "node",
					      stage->node, "bytes", (json_int_t)stage->bytes));
	for (size_t i = 0; i < stage->holder_count; i++)
		json_array_append_new(json_object_get(row, "holders"),
				      json_integer(stage->holders[i]));
	return row;
}

static void add_row(json_t *rows, struct page *page, const struct lab *lab,
		    const struct experiment *experiment)
{
	struct stage stage;
	const char *obstacle = stage_experiment(&stage, lab, experiment);
	char holders[32] = "";

	json_array_append_new(rows, row_of(lab, experiment, &stage, obstacle));
	page_row(page);
	page_cell(page, "%s", experiment->name);
	if (obstacle) {
		for (int column = 0; column < 4; column++)
			page_cell(page, "-");
		page_cell(page, "%s (not here: %s)", experiment->summary, obstacle);
		return;
	}
	for (size_t i = 0; i < stage.holder_count; i++)
		text_append(holders, sizeof(holders), i ? ",%u" : "%u", stage.holders[i]);
	page_cell(page, "%u", lab->reader->id);
	page_cell(page, "%u", stage.node);
	page_cell(page, "%s", *holders ? holders : "-");
	page_cell(page, "%s", SIZE_TEXT(stage.bytes));
	page_cell(page, "%s", experiment->summary);
}

static json_t *describe_machine(struct page *page, const struct lab *lab)
{
	const struct topology *topology = &lab->machine.topology;
	const char *profile = lab->profile ? lab->profile->name : NULL;
	/* Without CPUID or a profile of its own, the number would be a guess. */
	bool known = lab->pmu.id.pmu_version || lab->pmu.family != family_find("architectural");
	int counters = __builtin_popcount(lab->pmu.counters);
	char usable[32] = "";

	if (known)
		text_append(usable, sizeof(usable), ", usable counters: %d", counters);
	page_text(page, "Packages: %u, nodes: %zu, CPUs: %zu, profile: %s%s", topology->packages,
		  topology->node_count, topology->cpu_count, profile ? profile : "none", usable);
	return json_pack("{s:o, s:i, s:i, s:i, s:o, s:s?}", "profile", value_text(profile),
			 "packages", topology->packages, "nodes", (int)topology->node_count, "cpus",
			 (int)topology->cpu_count, "counters",
			 known ? json_integer(counters) : json_null(), "mcdram", lab->mcdram);
}

int run_list(const struct lab *lab, uint64_t chosen, const struct args *args)
{
	static const char *const numbers[] = { "cpu", "node", "holders", "bytes" };
	struct page *page = page_new();
	json_t *machine = describe_machine(page, lab), *rows = json_array();
	struct further_home further;

	page_table(page);
	page_column(page, ALIGN_LEFT, "experiment");
	for (size_t i = 0; i < ARRAY_SIZE(numbers); i++)
		page_column(page, ALIGN_RIGHT, "%s", numbers[i]);
	page_column(page, ALIGN_LEFT, "what it does");
	for (size_t i = 0; experiment_at(i); i++) {
		if (!(chosen & BIT(i)))
			continue;
		add_row(rows, page, lab, experiment_at(i));
		for (size_t n = 0; stage_further_home(&further, lab, experiment_at(i), n); n++)
			add_row(rows, page, lab, &further.experiment);
	}
	report_add_notes(page, lab->record);
	return output_listing(args,
			      json_pack("{s:o, s:o, s:O*}", "machine", machine, "experiments", rows,
					"notes", json_object_get(lab->record, "notes")),
			      page);
}
