#include "bench/commands/fleet/results.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "bench/record/load.h"

static struct fleet_node *add_row(struct fleet_results *results, const char *name)
{
	struct findings *findings = &results->peers.result->findings;

	return list_add(findings->pool, findings->fleet,
			POOL_COPY(findings->pool, (struct fleet_node){ .name = name }));
}

void results_add_absent(struct fleet_results *results, const char *node, enum node_state state,
			const char *format, ...)
{
	struct fleet_node *row = add_row(results, node);
	va_list args;

	va_start(args, format);
	row->state = state;
	row->reason = pool_vformat(results->directory->pool, format, args);
	va_end(args);
	peers_add_absent(&results->peers, node, node_state_names[state]);
}

static const char *reason_in(struct pool *pool, const struct finding *finding)
{
	return finding->experiment
		       ? pool_format(pool, "%s: %s", finding->experiment, or_empty(finding->text))
		       : pool_text(pool, finding->text);
}

static void add_record(struct fleet_results *results, const char *node, const struct record *record)
{
	struct pool *pool = results->directory->pool;
	struct error err;
	size_t count;

	if (!text_is(record->run.command, results->command)) {
		results_add_absent(results, node, NODE_UNUSABLE,
				   "its record is of '%s'; remove it, or give another --dir",
				   record->run.command);
		return;
	}
	if (peers_add(&results->peers, record, node, &err) < 0) {
		results_add_absent(results, node, NODE_UNUSABLE, "%s; %s", err.cause, err.remedy);
		return;
	}

	const struct finding *why = findings_deciding(&record->findings, &count);
	struct fleet_node *row = add_row(results, node);

	/* bench checks nothing, so only its peers can speak against a node. */
	row->verdict = record->run.timing && !why ? VERDICT_PASS : record->findings.verdict;
	row->backend = pool_text(pool, record->run.machine.backend);
	row->reason = why ? reason_in(pool, why) : NULL;
}

bool results_has_file(const struct fleet_results *results, const char *node)
{
	return access(directory_file(results->directory, node, ".json"), F_OK) == 0;
}

static int take_saved(const struct record *record, const char *path, void *context,
		      struct error *err)
{
	struct fleet_results *results = context;
	const char *file = strrchr(path, '/') + 1;
	const char *node = pool_format(results->directory->pool, "%.*s",
				       (int)(strlen(file) - strlen(".json")), file);

	if (record) {
		add_record(results, node, record);
		results->earlier++;
	} else if (rename(path, directory_file(results->directory, node, ".bad")) < 0) {
		results_add_absent(results, node, NODE_UNUSABLE, "%s; remove it", err->cause);
	} else {
		run_add_note(&results->peers.result->run,
			     "A record that could not be read was renamed to NODE.bad, and taken "
			     "as missing.");
	}
	return 0;
}

void results_take_saved(struct fleet_results *results, struct slurm_nodes nodes)
{
	struct record_paths paths = { 0 };
	struct error none; /* no visit fails */

	for_each (node, nodes)
		if (node.state && results_has_file(results, node.name))
			list_add(results->directory->pool, paths,
				 directory_file(results->directory, node.name, ".json"));
	record_load_each(paths, take_saved, results, &none);
}

static void write_bytes(const void *bytes, FILE *out)
{
	fputs(bytes, out);
}

/* Whatever srun exits with, a whole record is the node's answer. */
bool results_take_output(struct fleet_results *results, const char *node)
{
	const struct directory *directory = results->directory;
	struct error err;
	char *bytes;
	struct record *record = directory_read_output(directory, node, &bytes);

	if (record &&
	    results->call->console->write_file(directory_file(directory, node, ".json"),
					       (struct content){ write_bytes, bytes }, &err) < 0) {
		results_add_absent(results, node, NODE_UNUSABLE, "%s; %s", err.cause, err.remedy);
	} else {
		unlink(directory_file(directory, node, ".part"));
		if (record) {
			unlink(directory_file(directory, node, ".srun.log"));
			add_record(results, node, record);
		}
	}
	record_free(record);
	free(bytes);
	return record != NULL;
}

/* A node that passes by itself may still differ from its peers. */
static void apply_comparison(struct findings *findings)
{
	struct groups *by_name = groups_new(findings->pool);

	for_each (node, findings->fleet)
		groups_add(by_name, node->name, node);
	for_each (finding, findings->all) {
		const struct group *named = groups_find(by_name, finding->file);
		struct fleet_node *node = named ? (struct fleet_node *)named->members.at[0] : NULL;
		bool fails = finding->result == RESULT_FAIL;

		if (!node || !(fails || finding_blocks_verdict(finding)))
			continue;
		if (node->verdict == VERDICT_PASS || (fails && node->verdict != VERDICT_FAIL)) {
			node->verdict = fails ? VERDICT_FAIL : VERDICT_UNTESTED;
			node->reason = finding_predicate(finding);
		}
		finding->detail = true; /* the node's row says as much */
	}
}

static int by_name(const void *left, const void *right)
{
	return strverscmp((*(struct fleet_node *const *)left)->name,
			  (*(struct fleet_node *const *)right)->name);
}

void results_conclude(struct fleet_results *results)
{
	struct record *record = results->peers.result;
	struct findings *findings = &record->findings;
	size_t passed = 0;

	peers_conclude(&results->peers);
	apply_comparison(findings);
	qsort(findings->fleet.at, findings->fleet.count, sizeof(struct fleet_node *), by_name);
	for_each (node, findings->fleet)
		passed += node->verdict == VERDICT_PASS;
	/* A node without an equal has been tested all the same. */
	if (passed)
		findings_add(findings, NULL, RESULT_PASS, NULL, "%zu of %zu nodes pass.", passed,
			     findings->fleet.count)
			->detail = true;
	findings_conclude(findings);
	if (results->earlier)
		run_add_note(&record->run,
			     "%zu of the records come from an earlier call; remove a node's record "
			     "to test it again.",
			     results->earlier);
	if (record->run.origin != ORIGIN_MEASURED)
		record->run.date = NULL;
}
