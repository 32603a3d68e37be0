#include "bench/commands/machine_view.h"

#include <math.h>

#include "bench/model/readers.h"

/* What the report says of one CPU. */
struct cpu_result {
	const struct topology_cpu *cpu;
	const struct reader_cpu *reader; /* NULL if it was not listed */
	struct findings findings;
};

static struct group results_of_cpus(struct pool *pool, const struct record *record)
{
	const struct topology *topology = &record->run.topology;
	struct group all = { 0 };

	for (size_t i = 0; i < MIN(topology->cpu_count, TOPOLOGY_MAX_CPUS); i++) {
		const struct topology_cpu *cpu = &topology->cpus[i];
		struct cpu_result result = { cpu, .reader = reader_on(&record->run, cpu->id) };

		if (result.reader)
			result.findings = findings_of_reader(&record->findings, result.reader);
		list_add(pool, all.members, POOL_COPY(pool, result));
	}
	return all;
}

/* The CPUs by the name of their part of that kind. */
static struct groups *split(struct pool *pool, const struct group *cpus, enum machine_part kind)
{
	struct groups *parts = groups_new(pool);

	for_each (member, cpus->members) {
		int id = part_of_cpu(((const struct cpu_result *)member)->cpu, kind);

		groups_add(parts, id < 0 ? "" : part_name(pool, kind, id), member);
	}
	return parts;
}

static bool is_visit_of(const struct measurement *measurement, enum footprint footprint)
{
	return measurement->visit && measurement->status != STATUS_SKIPPED &&
	       measurement->conditions && measurement->experiment &&
	       measurement->experiment->footprint == footprint &&
	       measurement->conditions->kernel == KERNEL_CHASE &&
	       !measurement->conditions->stage.holder_count;
}

static void add_domain(struct page *page, const struct group *domain)
{
	const struct topology_cpu *first = ((const struct cpu_result *)domain->members.at[0])->cpu;
	struct cpu_ids by_verdict[VERDICT_FAIL + 1] = { 0 };
	double ns = NAN;
	bool listed = false;

	for_each (member, domain->members) {
		const struct cpu_result *result = member;

		if (!result->reader)
			continue;
		listed = true;
		list_add(page->pool, by_verdict[result->findings.verdict], (int)result->cpu->id);
		for_each (analysis, result->findings.analyses)
			if (is_visit_of(analysis->measurement, FOOTPRINT_IN_L3))
				ns = analysis->measurement->conditions->ns_per_access;
	}
	if (!listed)
		return;
	page_row(page);
	page_number(page, 0, first->package);
	page_number(page, 0, first->node);
	page_number(page, 0, first->l3 < 0 ? NAN : (double)first->l3);
	page_number(page, 0, ns);
	page_cell(page, "%s", cpu_ids_ranges(page->pool, &by_verdict[VERDICT_FAIL]));
	page_cell(page, "%s", cpu_ids_ranges(page->pool, &by_verdict[VERDICT_UNTESTED]));
	page_cell(page, "%s", cpu_ids_ranges(page->pool, &by_verdict[VERDICT_PASS]));
}

/* The chases of one node's memory, by their readers' node; and the worst of their results. */
struct memory_result {
	struct groups *readers;
	const char *result;
};

static struct memory_result home_of(struct pool *pool, const struct record *record,
				    const struct groups *results, unsigned node)
{
	struct memory_result home = { groups_new(pool), "untested" };

	for_each (measurement, record->run.measurements) {
		if (!is_visit_of(measurement, FOOTPRINT_MEMORY) ||
		    measurement->conditions->stage.node != node)
			continue;

		const struct topology_cpu *cpu =
			topology_cpu(&record->run.topology, measurement->conditions->stage.cpu);
		const char *result = result_of_experiment(results, measurement->name);

		groups_add(home.readers, pool_format(pool, "%d", cpu ? cpu->node : -1),
			   measurement);
		if (text_is(result, "pass") ||
		    (text_is(result, "fail") && text_is(home.result, "untested")))
			home.result = result;
	}
	return home;
}

static bool is_named(const struct findings *findings, const char *part)
{
	for_each (finding, findings->all)
		if (finding->part && text_is(finding->part, part))
			return true;
	return false;
}

/* One broken reader does not fail the memory that others read correctly. */
static const char *result_of_home(struct pool *pool, const struct record *record,
				  const struct memory_result *home, unsigned node)
{
	return is_named(&record->findings, part_name(pool, PART_HOME, (int)node)) ? "fail"
										  : home->result;
}

static const char *latencies_text(struct pool *pool, const struct memory_result *home)
{
	char text[1024] = "";

	for_each (reader, home->readers->all) {
		LIST(double) ns = { 0 };

		for_each (member, reader->members)
			list_add(pool, ns,
				 ((const struct measurement *)member)->conditions->ns_per_access);
		text_append(text, sizeof(text), "%s%s (%.0f)", *text ? ", " : "", reader->key,
			    summarise(ns.at, ns.count).median);
	}
	return pool_format(pool, "%s", text);
}

static void add_homes(struct page *page, const struct record *record)
{
	const struct topology *topology = &record->run.topology;
	const struct groups *results = results_by_experiment(page->pool, &record->findings);

	PAGE_TABLE(page, "memory of", "", "read from node (ns a line)");
	for (size_t i = 0; i < MIN(topology->node_count, TOPOLOGY_MAX_NODES); i++) {
		const struct topology_node *node = &topology->nodes[i];
		const struct memory_result home = home_of(page->pool, record, results, node->id);

		if (node->bytes || home.readers->all.count)
			PAGE_ROW(page,
				 pool_format(page->pool, "node %u%s", node->id,
					     node->has_cpus ? "" : ", no CPUs"),
				 result_of_home(page->pool, record, &home, node->id),
				 latencies_text(page->pool, &home));
	}
}

void machine_add_tables(struct page *page, const struct record *record)
{
	if (!run_has_visits(&record->run))
		return;

	const struct group all = results_of_cpus(page->pool, record);
	const struct groups *nodes = split(page->pool, &all, PART_NODE);

	page_heading(page, "%zu of %zu CPUs", record->run.readers.count, all.members.count);
	PAGE_TABLE(page, ">package", ">node", ">L3", ">L3 ns", "failed", "untested", "passed");
	for_each (node, nodes->all) {
		const struct groups *domains = split(page->pool, node, PART_L3);

		for_each (domain, domains->all)
			add_domain(page, domain);
	}
	add_homes(page, record);
}

struct drawing {
	const struct record *record;
	struct pool *pool;
	const struct groups *results;
	FILE *out;
};

/* A core is too small for a label, unless it is the one that differs. */
static void open_box(const struct drawing *drawing, const char *name, bool labelled, bool odd)
{
	fprintf(drawing->out, "<div class=\"part%s%s\" title=\"%s\">", labelled ? "" : " core",
		odd ? " odd" : "", name);
	if (*name && (labelled || odd))
		fprintf(drawing->out, "<b>%s%s</b>", name, odd ? " differs" : "");
}

static void draw_memory(const struct drawing *drawing, unsigned node)
{
	const struct memory_result home =
		home_of(drawing->pool, drawing->record, drawing->results, node);

	fprintf(drawing->out, "<span class=\"badge %s\">memory</span>",
		result_of_home(drawing->pool, drawing->record, &home, node));
}

static void draw_cpu(const struct drawing *drawing, const struct cpu_result *result)
{
	const char *verdict = result->reader ? verdict_names[result->findings.verdict] : "unlisted";

	fprintf(drawing->out, "<span class=\"badge %s\" title=\"CPU %u: %s\">%u</span>", verdict,
		result->cpu->id, verdict, result->cpu->id);
}

static void draw_parts(const struct drawing *drawing, const struct group *cpus,
		       enum machine_part kind)
{
	const struct findings *findings = &drawing->record->findings;
	const struct groups *parts = split(drawing->pool, cpus, kind);

	for_each (part, parts->all) {
		const struct cpu_result *first = part->members.at[0];
		int id = part_of_cpu(first->cpu, kind);

		if (kind == PART_CPU) {
			draw_cpu(drawing, first);
			continue;
		}
		open_box(drawing, part->key, kind != PART_CORE,
			 is_named(findings, part->key) ||
				 (kind == PART_L3 &&
				  is_named(findings, part_name(drawing->pool, PART_HOLDER, id))) ||
				 (kind == PART_NODE &&
				  is_named(findings, part_name(drawing->pool, PART_HOME, id))));
		draw_parts(drawing, part, kind - 1);
		if (kind == PART_NODE)
			draw_memory(drawing, id);
		fputs("</div>\n", drawing->out);
	}
}

void machine_draw(const struct record *record, FILE *out)
{
	if (!run_has_visits(&record->run))
		return;

	const struct topology *topology = &record->run.topology;
	struct pool *pool = pool_new();
	const struct drawing drawing = { record, pool,
					 results_by_experiment(pool, &record->findings), out };
	const struct group all = results_of_cpus(pool, record);

	fputs("<h2>The machine</h2>\n<p class=\"caption\">Each number is a CPU, boxed with the "
	      "others of its core: <span class=\"badge pass\">pass</span> <span class=\"badge "
	      "fail\">fail</span> <span class=\"badge untested\">untested</span> <span "
	      "class=\"badge unlisted\">not listed</span></p>\n<div class=\"machine\">\n",
	      out);
	draw_parts(&drawing, &all, PART_PACKAGE);
	for (size_t i = 0; i < MIN(topology->node_count, TOPOLOGY_MAX_NODES); i++) {
		int id = (int)topology->nodes[i].id;

		if (topology->nodes[i].has_cpus)
			continue;
		open_box(&drawing, pool_format(pool, "node %d, no CPUs", id), true,
			 is_named(&record->findings, part_name(pool, PART_HOME, id)));
		draw_memory(&drawing, id);
		fputs("</div>\n", out);
	}
	fputs("</div>\n", out);
	pool_free(pool);
}
