/*
 * For node_exporter's textfile collector, which drops a file that repeats a series or gives one a
 * time. Every series names its command and origin, so that the files of several commands can lie
 * side by side, and a simulation is never taken for a measurement.
 */
#include <math.h>
#include <stdlib.h>

#include "bench/model/fleet.h"
#include "bench/model/trust.h"
#include "bench/report/report.h"

struct exposition {
	struct pool *pool;
	FILE *out;
	const char *common; /* labels */
	const char *name, *help;
	struct groups *series; /* of that metric, by their labels */
};

static const char *escape_label(const char *text, const char *at)
{
	(void)text;
	if (*at == '"')
		return "\\\"";
	return *at == '\\' ? "\\\\" : NULL;
}

/* `labels`, which may be "", and one more. */
static const char *with_label(struct pool *pool, const char *labels, const char *key,
			      const char *value)
{
	char *text = NULL;
	size_t size;
	FILE *out = must_have(open_memstream(&text, &size));

	fprintf(out, "%s%s%s=\"", labels, *labels ? "," : "", key);
	write_escaped(or_empty(value), escape_label, out);
	fputc('"', out);
	pool_defer(pool, free, must_have(ferror(out) | fclose(out) ? NULL : text));
	return text;
}

static const char *labelled(const struct exposition *to, const char *key, const char *value)
{
	return with_label(to->pool, to->common, key, value);
}

static void start_gauge(struct exposition *to, const char *name, const char *help)
{
	to->name = name;
	to->help = help;
	to->series = groups_new(to->pool);
}

/* A gauge without a value is left out. */
static void write_sample(const struct exposition *to, const char *labels, double value)
{
	if (!isfinite(value) || groups_find(to->series, labels))
		return;
	if (!to->series->all.count)
		fprintf(to->out, "# HELP pmuaudit_%s %s\n# TYPE pmuaudit_%s gauge\n", to->name,
			to->help, to->name);
	groups_add(to->series, labels, NULL);
	fprintf(to->out, "pmuaudit_%s{%s} %.10g\n", to->name, labels, value);
}

/* 1 for the present state and 0 for each other, so that no series comes or goes with a result. */
static void write_states(const struct exposition *to, const char *labels, const char *key,
			 const char *const *states, const char *present)
{
	for (; *states; states++)
		write_sample(to, with_label(to->pool, labels, key, *states),
			     text_is(*states, present));
}

static void write_run(struct exposition *to, const struct report *report)
{
	const struct run *run = &report->record->run;
	const char *about = labelled(to, "version", run->tool.version);

	about = with_label(to->pool, about, "profile", run->machine.profile);
	start_gauge(to, "info", "What was run, and with which backend.");
	write_sample(to, with_label(to->pool, about, "backend", run->machine.backend), 1);
	start_gauge(to, "last_run_timestamp_seconds", "When the run began.");
	write_sample(to, to->common, run_began(run));
	start_gauge(to, "verdict", "1 for the verdict of the run.");
	if (report_verdict(report))
		write_states(to, to->common, "verdict", verdict_names,
			     verdict_names[report->record->findings.verdict]);
}

static void write_checks(struct exposition *to, const struct findings *findings)
{
	const struct groups *results = results_by_experiment(to->pool, findings);

	start_gauge(to, "check_result", "1 for the result of a check.");
	/* A rating has a finding too, but a gauge of its own. */
	for_each (check, results->all)
		if (*or_empty(check->key) &&
		    (!findings->ratings.count || findings_analysis(findings, check->key)))
			write_states(to, labelled(to, "check", check->key), "result", result_names,
				     result_of_experiment(results, check->key));
	start_gauge(to, "check_deviation_ratio",
		    "How far the worst count lay outside its bounds, over the true count.");
	for_each (analysis, findings->analyses)
		write_sample(to, labelled(to, "check", analysis->measurement->name),
			     analysis->deviation);
}

static void write_ratings(struct exposition *to, const struct findings *findings)
{
	start_gauge(to, "trust_status", "1 for the rating of another tool's event or formula.");
	for_each (rating, findings->ratings) {
		const struct candidate *rated = rating->candidate;
		const char *labels = labelled(to, "tool", tool_names[rated->tool]);

		labels = with_label(to->pool, labels, "group", rated->group);
		write_states(to, with_label(to->pool, labels, "name", rated->name), "status",
			     trust_status_names, trust_status_names[rating->status]);
	}
}

static void write_nodes(struct exposition *to, const struct findings *findings)
{
	start_gauge(to, "node_verdict", "1 for the verdict of a node of the fleet.");
	for_each (node, findings->fleet)
		write_states(to, labelled(to, "node", node->name), "verdict", verdict_names,
			     verdict_names[node->verdict]);
}

static void write_prometheus(const struct report *report, FILE *out)
{
	const struct record *record = report->record;
	struct pool *pool = pool_new();
	const char *command = with_label(pool, "", "command", record->run.command);
	struct exposition to = { pool, out,
				 .common = with_label(pool, command, "origin",
						      origin_names[record->run.origin]) };

	fprintf(out, "# %s\n", report_origin(record));
	write_run(&to, report);
	write_checks(&to, &record->findings);
	write_ratings(&to, &record->findings);
	write_nodes(&to, &record->findings);
	pool_free(pool);
}

const struct format format_prometheus = { "prometheus", write_prometheus };
