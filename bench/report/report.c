#include "bench/report/report.h"

#include <string.h>

#include "bench/model/parts.h"
#include "bench/report/machines.h"

#define MOST_NAMED 30 /* experiments, of one finding on many CPUs */
/* Of one result, before the rest are only named. */
#define MACHINE_FINDINGS_SHOWN 20

const char *report_origin(const struct record *record)
{
	if (record->run.origin == ORIGIN_SIMULATED)
		return "SIMULATED: these figures come from a model, not from hardware";
	if (record->run.origin == ORIGIN_IMPORTED)
		return "IMPORTED: these counts were read from another tool's output";
	if (text_is(record->run.machine.backend, "none"))
		return "MEASURED on the machine itself, without counters";
	return "MEASURED on the machine itself";
}

static void append_fact(char *line, size_t size, const char *before, const char *text)
{
	if (text)
		text_append(line, size, "%s%s%s", *line ? ", " : "", before, text);
}

void report_add_machine_line(struct page *page, const struct record *record)
{
	const struct machine_facts *machine = &record->run.machine;
	char line[512] = "";

	append_fact(line, sizeof(line), "", machine->cpu);
	append_fact(line, sizeof(line), machine->borrowed ? "BORROWED profile " : "profile ",
		    machine->profile);
	append_fact(line, sizeof(line), "backend ", machine->backend);
	append_fact(line, sizeof(line), "prefetchers ", machine->prefetch);
	if (machine->hardware)
		for_each (fault, machine->hardware->faults)
			append_fact(line, sizeof(line), "fault ", fault);
	if (*line)
		page_text(page, "%s", line);
}

void report_add_origin(struct page *page, const struct record *record)
{
	page_heading(page, "%s", report_origin(record));
	report_add_machine_line(page, record);
}

void report_add_body(struct page *page, const struct report *report)
{
	if (report->view)
		report->view->fill(page, report->record, report->verbose);
}

/* That an experiment passed or could not run is the same news from every reader. */
static const char *cpus_of(struct pool *pool, const struct group *alike)
{
	const struct finding *first = alike->members.at[0];
	struct cpu_ids cpus = { 0 };

	for_each (member, alike->members) {
		const struct finding *finding = member;
		bool routine = finding->experiment && !finding_blocks_verdict(finding) &&
			       (finding->result == RESULT_PASS || finding->result == RESULT_SKIP);

		/* A behaviour that many CPUs are known for belongs to none of them. */
		if (finding->result == RESULT_KNOWN && finding->detail && !first->detail &&
		    finding->cpu != first->cpu)
			return "";
		if (finding->cpu >= 0 && !finding->part && !routine)
			list_add(pool, cpus, finding->cpu);
	}
	return cpus.count ? pool_format(pool, "on %s, ", cpu_ids_text(pool, &cpus)) : "";
}

/* Findings that say the same of several experiments are shown once. */
static void add_alike(struct page *page, const struct group *alike, bool verbose)
{
	const struct finding *first = alike->members.at[0];
	size_t count = alike->members.count, named = verbose ? count : MIN(count, 2);
	char subject[1024] = "";

	if (first->detail && !verbose)
		return;
	if (first->cpu >= 0)
		named = MIN(named, MOST_NAMED);
	for (size_t i = 0; i < named; i++) {
		const struct finding *finding = alike->members.at[i];

		text_join(subject, sizeof(subject), ", ", or_empty(finding->experiment));
	}
	if (named < count && *subject)
		text_append(subject, sizeof(subject), " and %zu more", count - named);
	if (first->cause)
		text_append(subject, sizeof(subject), "%s[%s]", *subject ? " " : "", first->cause);
	page_item(page, result_names[first->result], "%s%s%s%s", subject, *subject ? ": " : "",
		  cpus_of(page->pool, alike), alike->key);
}

struct machines {
	struct names files, hosts;
};

static void add_machine(struct pool *pool, struct machines *machines, const struct finding *finding)
{
	list_add(pool, machines->files, finding->file);
	if (finding->host)
		list_add(pool, machines->hosts, finding->host);
}

/* Findings that say the same of several machines are shown once. */
static void add_about_machines(struct page *page, const struct record *record,
			       const struct group *alike)
{
	const struct finding *first = alike->members.at[0];
	struct machines machines = { 0 };
	const char *subject = first->file;

	for_each (finding, alike->members)
		add_machine(page->pool, &machines, finding);
	if (machines.files.count > 1)
		subject = pool_format(
			page->pool, "each of %s",
			machines_folded(page->pool, record, machines.files, machines.hosts));
	else if (first->host && !strstr(first->file, first->host) &&
		 text_is(record->run.command, "compare"))
		subject = pool_format(page->pool, "%s (%s)", first->file, first->host);
	page_item(page, result_names[first->result], "[%s]: %s %s", or_empty(first->cause), subject,
		  alike->key);
}

static void add_machines(struct page *page, const struct report *report, enum result result)
{
	struct groups *by_text = groups_new(page->pool);
	struct machines rest = { 0 };

	for_each (finding, report->record->findings.all)
		if (finding->result == result && finding_predicate(finding) &&
		    (report->verbose || !finding->detail))
			groups_add(by_text, finding_predicate(finding), finding);
	for_each (alike, by_text->all)
		if (report->verbose || alike_index < MACHINE_FINDINGS_SHOWN)
			add_about_machines(page, report->record, alike);
		else
			for_each (finding, alike->members)
				add_machine(page->pool, &rest, finding);
	if (rest.files.count)
		page_item(page, result_names[result], "-v shows %zu more, about %s.",
			  rest.files.count,
			  machines_folded(page->pool, report->record, rest.files, rest.hosts));
}

void report_add_notes(struct page *page, const struct record *record)
{
	for_each (note, record->run.notes)
		page_item(page, "note", "%s", or_empty(note));
}

void report_add_findings(struct page *page, const struct report *report)
{
	static const enum result order[] = { RESULT_FAIL, RESULT_KNOWN, RESULT_SKIP, RESULT_PASS };

	for (size_t i = 0; i < ARRAY_SIZE(order); i++) {
		struct groups *by_text = groups_new(page->pool);

		add_machines(page, report, order[i]);
		for_each (finding, report->record->findings.all)
			if (finding->result == order[i] && !finding_predicate(finding))
				groups_add(by_text, finding->text, finding);
		for_each (alike, by_text->all)
			add_alike(page, alike, report->verbose);
	}
	report_add_notes(page, report->record);
}

/* A failure that --allow accepts must not read as a pass; any other known behaviour may. */
static int precedence(const struct finding *finding)
{
	if (finding->result == RESULT_KNOWN)
		return finding->allowed ? 2 : 0;
	return finding->result == RESULT_FAIL ? 3 : 1;
}

/* Each group's first member decides. */
struct groups *results_by_experiment(struct pool *pool, const struct findings *findings)
{
	struct groups *results = groups_new(pool);

	for_each (finding, findings->all) {
		struct group *own = groups_add(results, finding->experiment, finding);

		if (precedence(finding) > precedence(own->members.at[0]))
			own->members.at[0] = finding;
	}
	return results;
}

const char *result_of_experiment(const struct groups *results, const char *name)
{
	const struct group *own = groups_find(results, name);

	return own ? result_names[((const struct finding *)own->members.at[0])->result] : "";
}

/* Whether nothing failed but a comparison with another record. */
static bool only_differs(const struct findings *findings)
{
	bool differs = false;

	for_each (finding, findings->all) {
		if (finding->result == RESULT_FAIL && !finding->gate)
			return false;
		differs |= finding->result == RESULT_FAIL;
	}
	return differs;
}

const char *report_verdict(const struct report *report)
{
	const struct findings *findings = &report->record->findings;
	const struct view *view = report->view;
	const char *own = view && view->verdict ? view->verdict(report->record) : NULL;

	if (own || (view && view->checks_nothing) || report->record->run.timing)
		return own;
	if (findings->verdict == VERDICT_UNTESTED)
		return "UNTESTED, could not test";
	if (findings->verdict == VERDICT_PASS)
		return "PASS, nothing that was checked failed";
	return only_differs(findings) ? "FAIL, something regressed"
				      : "FAIL, a count contradicts its claim";
}

struct page *report_page(const struct report *report)
{
	const char *verdict = report_verdict(report);
	struct page *page = page_new();

	report_add_origin(page, report->record);
	report_add_body(page, report);
	report_add_findings(page, report);
	if (page->count > 1 && page->blocks[page->count - 1].kind == BLOCK_HEADING)
		page->count--; /* a view's heading for findings, of which there were none */
	if (verdict)
		page_heading(page, "Verdict: %s%s", verdict,
			     report->record->run.origin == ORIGIN_SIMULATED ? " (simulated)" : "");
	return page;
}

void report_write_line(const struct report *report, FILE *out)
{
	const char *verdict = report_verdict(report);
	size_t count;
	const struct finding *first = findings_deciding(&report->record->findings, &count);

	write_escaped(verdict ? verdict : "DONE, this command checks nothing", NULL, out);
	if (report->record->run.origin == ORIGIN_SIMULATED)
		fputs(" (simulated)", out);
	if (first) {
		fputs(": ", out);
		write_escaped(or_empty(first->experiment), NULL, out);
		fputs(first->experiment ? ": " : "", out);
		write_escaped(or_empty(first->text), NULL, out);
	}
	if (count > 1)
		fprintf(out, " (%zu more)", count - 1);
	fputc('\n', out);
}
