/* The sweep on a page: matrices of subjects by experiments, then observed beside documented. */
#include <string.h>

#include "bench/report/experiments.h"
#include "msr/base/text.h"

#define LABEL_SIZE  24
#define LEAST_SHOWN 0.005

#define for_each_subject(subjects, i, subject)                                                     \
	json_array_foreach (subjects, i, subject)                                                  \
		if (!repeats_previous(subjects, i))

/* Experiments by the short headings that fit 80 columns. */
static const char *const request_columns[][2] = {
	{ "request-read", "read" },
	{ "request-rfo", "rfo" },
	{ "stream-store-nt", "nt" },
	{ "stream-load", "loads" },
	{ "stream-load-prefetch", "loads+pf" },
	{ "stream-store", "stores" },
	{ "stream-store-prefetch", "stores+pf" },
	{ NULL, NULL },
};

static const char *const source_columns[][2] = {
	{ "chase-l1", "l1" },
	{ "chase-l2", "l2" },
	{ "chase-llc", "llc" },
	{ "chase-peer-clean", "peer" },
	{ "chase-peer-dirty", "peer-m" },
	{ "chase-local", "local" },
	{ "chase-other-node", "other" },
	{ "chase-remote", "remote" },
	{ "chase-remote-clean", "fwd" },
	{ "chase-remote-dirty", "hitm" },
	{ NULL, NULL },
};

/* Linked bits are counted together, and shown once. */
static bool repeats_previous(const json_t *subjects, size_t index)
{
	return index > 0 && field_is(json_array_get(subjects, index - 1), "event",
				     field_text(json_array_get(subjects, index), "event"));
}

static const json_t *share_of(const json_t *subject, const char *experiment)
{
	return json_object_get(json_object_get(subject, "shares"), experiment);
}

static bool is_shown(const json_t *subject, bool verbose)
{
	return verbose || !field_is(subject, "status", "not-exercised");
}

static bool is_event(const json_t *subject)
{
	return field_is(subject, "field", "event");
}

/* A bit by its number; an event, whose name is too long for a matrix, by its place in the list. */
static const char *label_of(const json_t *subject, size_t index, char label[LABEL_SIZE])
{
	const char *number = strchr(field_text(subject, "event"), ' ');

	if (is_event(subject))
		snprintf(label, LABEL_SIZE, "#%zu", index + 1);
	else
		snprintf(label, LABEL_SIZE, "%s", number ? number + 1 : "");
	return label;
}

/* A row of nothing is left out, unless that nothing is what disagrees. */
static bool has_row(const json_t *subject, const char *const columns[][2], bool verbose)
{
	for (size_t j = 0; columns[j][0]; j++) {
		const json_t *share = share_of(subject, columns[j][0]);

		if (share && (verbose || json_number_value(share) >= LEAST_SHOWN ||
			      field_is(subject, "status", "disagrees")))
			return true;
	}
	return false;
}

/* Bit i: some subject that is shown has a share in column i. */
static uint32_t columns_used(const json_t *subjects, const char *const columns[][2], bool verbose)
{
	const json_t *subject;
	uint32_t used = 0;
	size_t i;

	json_array_foreach (subjects, i, subject)
		for (size_t j = 0; columns[j][0] && has_row(subject, columns, verbose); j++)
			used |= share_of(subject, columns[j][0]) ? BIT(j) : 0;
	return used;
}

static void add_matrix(struct page *page, const json_t *subjects, const char *const columns[][2],
		       const char *caption, bool verbose)
{
	uint32_t used = columns_used(subjects, columns, verbose);
	const json_t *subject;
	size_t i;

	if (!used)
		return;
	page_text(page, "%s", caption);
	page_table(page);
	page_column(page, ALIGN_RIGHT, "%s",
		    is_event(json_array_get(subjects, 0)) ? "event" : "bit");
	for (size_t j = 0; columns[j][0]; j++)
		if (used & BIT(j))
			page_column(page, ALIGN_RIGHT, "%s", columns[j][1]);
	for_each_subject (subjects, i, subject) {
		if (!has_row(subject, columns, verbose))
			continue;
		page_row(page);
		page_cell(page, "%s", label_of(subject, i, (char[LABEL_SIZE]){ 0 }));
		for (size_t j = 0; columns[j][0]; j++) {
			double share = json_number_value(share_of(subject, columns[j][0]));

			if (used & BIT(j))
				page_cell(page, share < LEAST_SHOWN ? "." : "%.0f", 100 * share);
		}
	}
}

static const char *observed_words(const json_t *subject, char *text, size_t size)
{
	const json_t *word;
	size_t i;

	*text = '\0';
	json_array_foreach (json_object_get(subject, "observed"), i, word)
		if (json_is_string(word))
			text_join(text, size, ", ", json_string_value(word));
	return *text ? text : "-";
}

static void add_meanings(struct page *page, const json_t *subjects, bool verbose)
{
	bool events = is_event(json_array_get(subjects, 0));
	char idle[4096] = "", observed[256], label[LABEL_SIZE];
	const json_t *subject;
	size_t i;

	if (!events) {
		page_table(page);
		page_column(page, ALIGN_RIGHT, "bit");
		page_column(page, ALIGN_LEFT, "documented as");
		page_column(page, ALIGN_LEFT, "%s", "");
		page_column(page, ALIGN_LEFT, "observed");
	}
	for_each_subject (subjects, i, subject) {
		const char *name = field_text(subject, "name");

		label_of(subject, i, label);
		observed_words(subject, observed, sizeof(observed));
		if (!is_shown(subject, verbose)) {
			text_join(idle, sizeof(idle), ", ", events ? name : label);
		} else if (events) { /* their names leave a table no room */
			page_item(page, label, "%s [%s]: %s", name, field_text(subject, "status"),
				  observed);
		} else {
			page_row(page);
			page_cell(page, "%s", label);
			page_cell(page, "%s", name);
			page_cell(page, "%s", field_text(subject, "status"));
			page_cell(page, "%s", observed);
		}
	}
	if (*idle)
		page_text(page, "Not exercised, since no experiment here reaches them: %s%s.",
			  events ? "" : "bits ", idle);
}

static void fill(struct page *page, const json_t *record, bool verbose)
{
	const json_t *events = json_object_get(record, "events"), *entry;
	const json_t *subjects = events ? events : json_object_get(record, "bits");
	size_t i;

	if (!columns_used(subjects, request_columns, true) &&
	    !columns_used(subjects, source_columns, true)) {
		add_timings(page, record);
		return;
	}
	add_matrix(page, subjects, request_columns,
		   "By request, as % of the lines: scattered reads and RFOs, non-temporal stores, "
		   "then streams with the prefetchers off and on:",
		   verbose);
	add_matrix(page, subjects, source_columns,
		   "By source, for demand reads: the L3, a peer core's clean and dirty lines, each "
		   "node's memory, the other socket's clean and dirty lines:",
		   verbose);
	add_meanings(page, subjects, verbose);
	json_array_foreach (json_object_get(record, "experiments"), i, entry)
		if (verbose && field_is(entry, "status", "measured"))
			add_experiment_details(page, entry);
	if (verbose)
		page_heading(page, "Findings");
}

const struct view view_sweep = { .command = "sweep", .fill = fill };
