#include "bench/record/experiment_file.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "bench/judge/audit/own_checks.h"
#include "bench/measure/shape.h"
#include "pmu/datafile.h"

#define LONGEST_NAME   64
#define LONGEST_TEXT   512
#define MOST_TOLERANCE 0.25
#define REMEDY	       "correct the file; experiment.schema.json describes its keys"

/* Puts a key in front of the cause. */
static int within(const char *key, struct error *err)
{
	return error_set(err, ERROR_USAGE, err->remedy, "%s%s", key, err->cause);
}

static int check_text(const char *key, const char *text, size_t longest, struct error *err)
{
	if (strlen(or_empty(text)) > longest)
		return error_set(err, ERROR_USAGE, "shorten it", "%s is longer than %zu bytes", key,
				 longest);
	return 0;
}

/* --only takes it for a glob, and reports for a label. */
static int check_name(const char *name, struct error *err)
{
	bool plain = isalnum((unsigned char)*name) && strlen(name) <= LONGEST_NAME;

	for (const char *at = name; *at; at++)
		plain &= isalnum((unsigned char)*at) || strchr("-_.=+", *at);
	if (plain)
		return 0;
	return error_set(err, ERROR_USAGE, "put other text in its summary",
			 ".name must be 1 to %d letters, digits and - _ . = +, and start with a "
			 "letter or a digit",
			 LONGEST_NAME);
}

static int check_memory(const char *what, double bytes, struct error *err)
{
	if (bytes <= MOST_EXPERIMENT_BYTES)
		return 0;
	return error_set(err, ERROR_USAGE, "give a smaller set",
			 "%s asks for %.4g GiB of memory, and a file's limit is %d GiB", what,
			 bytes / GIB, (int)(MOST_EXPERIMENT_BYTES / GIB));
}

int experiment_file_check_staged(const struct session *session, const struct experiment *experiment,
				 struct error *err)
{
	struct stage stage;

	if (stage_experiment(&stage, session, experiment))
		return 0;

	/* Each thread's set takes whole pages. */
	size_t each =
		roundup(stage.bytes, experiment->pages == PAGES_GIGANTIC ? GIB : HUGE_PAGE_BYTES);

	return check_memory(
		"it", (double)each * (experiment_threads(experiment) + experiment->copies), err);
}

static int check_expression(struct pool *pool, const struct experiment *experiment, const char *key,
			    const char *text, struct error *err)
{
	struct expression expression;

	if (!text)
		return 0;
	if (check_text(key, text, LONGEST_TEXT, err) < 0)
		return -1;
	if (own_check_parse(&expression, pool, text, experiment, err) == 0)
		return 0;
	return error_set(err, ERROR_USAGE,
			 "use roles, the names in the experiment's \"events\", and known.NAME; "
			 "docs/experiments.md has the syntax",
			 "%s: %s", key, err->cause);
}

static int check_own_check(struct pool *pool, const struct experiment *experiment,
			   const struct own_check *own, struct error *err)
{
	if (!own->equals == !(own->at_least || own->at_most))
		return error_set(err, ERROR_USAGE, REMEDY,
				 " needs either \"equals\", or \"at_least\" or \"at_most\"");
	if (own->tolerance < 0 || own->tolerance > MOST_TOLERANCE)
		return error_set(err, ERROR_USAGE, "write 3% as 0.03",
				 ".tolerance must be from 0 to %g", MOST_TOLERANCE);
	if (check_text(".summary", own->summary, LONGEST_TEXT, err) < 0 ||
	    check_expression(pool, experiment, ".count", own->count, err) < 0 ||
	    check_expression(pool, experiment, ".equals", own->equals, err) < 0 ||
	    check_expression(pool, experiment, ".at_least", own->at_least, err) < 0)
		return -1;
	return check_expression(pool, experiment, ".at_most", own->at_most, err);
}

static int check_length(const char *key, size_t count, size_t most, struct error *err)
{
	if (count <= most)
		return 0;
	return error_set(err, ERROR_USAGE, "give fewer", "%s has more than %zu items", key, most);
}

static int check_experiment(struct pool *pool, const struct experiment *experiment,
			    struct error *err)
{
	if (check_name(experiment->name, err) < 0 ||
	    check_text(".summary", experiment->summary, LONGEST_TEXT, err) < 0 ||
	    check_text(".roles", experiment->roles, LONGEST_TEXT, err) < 0 ||
	    check_length(".events", experiment->events.count, MOST_OWN_EVENTS, err) < 0 ||
	    check_length(".expect", experiment->checks.count, MOST_OWN_CHECKS, err) < 0 ||
	    check_memory(".bytes", (double)experiment->bytes * (1.0 + experiment->copies), err) < 0)
		return -1;
	if (experiment->copies > MAX_NEIGHBOURS)
		return error_set(err, ERROR_USAGE, "give fewer", ".copies is more than %d",
				 MAX_NEIGHBOURS);
	if (shape_check(experiment, err) < 0)
		return within(".", err);
	for_each (event, experiment->events)
		if (check_text(pool_format(pool, ".events[%zu]", event_index), event,
			       EVENT_NAME_SIZE - 1, err) < 0)
			return -1;
	for_each (own, experiment->checks)
		if (check_own_check(pool, experiment, &own, err) < 0)
			return within(pool_format(pool, ".expect[%zu]", own_index), err);
	return 0;
}

/* `all` has those of earlier files. */
static int add_checked(struct pool *pool, const struct experiments *experiments,
		       struct experiments *all, struct error *err)
{
	if (experiments->count == 0)
		return error_set(err, ERROR_USAGE, "add an experiment", ".experiments is empty");
	if (all->count + experiments->count > MOST_EXPERIMENTS)
		return error_set(err, ERROR_USAGE, "split them over several runs",
				 ".experiments makes more than %d in one run", MOST_EXPERIMENTS);
	for_each (experiment, *experiments) {
		int status = check_experiment(pool, experiment, err);

		if (status == 0 && experiment_named(all, experiment->name))
			status = error_set(err, ERROR_USAGE, "rename one of them",
					   ".name: another experiment is called '%s'",
					   experiment->name);
		if (status < 0)
			return within(pool_format(pool, ".experiments[%zu]", experiment_index),
				      err);
		list_add(pool, *all, experiment);
	}
	return 0;
}

int experiment_file_check(const struct experiments *experiments, struct error *err)
{
	struct pool *pool = pool_new();
	int status = add_checked(pool, experiments, &(struct experiments){ 0 }, err);

	pool_free(pool);
	return status;
}

int experiment_file_parse(struct pool *pool, const char *text, const char *name,
			  struct experiments *all, struct error *err)
{
	struct experiment_file file = { 0 };

	if (experiments_parse(pool, &experiment_file_table, &file, text, name, err) < 0)
		return -1;
	if (add_checked(pool, &file.experiments, all, err) < 0)
		return within(pool_format(pool, "%s: ", name), err);
	return 0;
}

int experiment_file_load(struct pool *pool, const char *path, struct experiments *all,
			 struct error *err)
{
	bool piped = text_is(path, "-");
	char *text = datafile_read(piped ? "/dev/stdin" : path, EXPERIMENT_FILE_BYTES,
				   "the experiment file", err);
	int status =
		text ? experiment_file_parse(pool, text, piped ? "standard input" : path, all, err)
		     : -1;

	free(text);
	return status;
}
