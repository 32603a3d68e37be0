/*
 * Every event of every profile against Linux's valid masks, libpfm4 and Intel's lists. The facts
 * are in tests/profiles, so that a new generation needs no change here.
 */
#include <fnmatch.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "msr/base/text.h"
#include "pmu/catalog/counterpart.h"
#include "tests/unit/support_tables.h"
#include "tests/unit/unit.h"

enum {
	CPU_PROFILE,
	CPU_VENDOR,
	CPU_FAMILY,
	CPU_MODELS,
	CPU_STEPPINGS,
	CPU_MASKS,
	CPU_COLUMNS
};
enum {
	ROW_PROFILES,
	ROW_SOURCE,
	ROW_EVENTS,
	ROW_THEIRS,
	ROW_REASON,
	ROW_COLUMNS
};

#define CPUS	    "tests/profiles/cpus.txt"
#define DIFFERENCES "tests/profiles/differences.txt"

static void check_chosen(const struct text_row *row, const struct cpu_id *id)
{
	struct profile *profile;
	struct error err;
	char name[64];

	if (profile_for_cpu(&profile, id, &err) == 0)
		snprintf(name, sizeof(name), "%s", profile->name);
	else
		snprintf(name, sizeof(name), "(%s)", or_empty(profile_nearest(id)));
	if (strcmp(name, row->cells[CPU_PROFILE]) != 0)
		fail_msg("line %u: model 0x%x, stepping %u gets %s", row->line, id->model,
			 id->stepping, name);
	profile_free(profile);
}

static void each_cpu_gets_its_profile(void **state)
{
	struct table_file table;

	(void)state;
	table_file_read(&table, CPUS, CPU_COLUMNS);
	for (const struct text_row *row = table.rows; row < table.rows + table.count; row++) {
		struct cpu_id id = { .family = strtoul(row->cells[CPU_FAMILY], NULL, 16) };
		uint64_t model, stepping;

		id.efficiency_core = text_is(row->cells[CPU_VENDOR], "atom");
		id.vendor = id.efficiency_core ? VENDOR_INTEL : VENDOR_OTHER;
		for (enum vendor each = VENDOR_OTHER; each <= VENDOR_AMD; each++)
			if (strcmp(row->cells[CPU_VENDOR], vendor_name(each)) == 0)
				id.vendor = each;
		for (const char *models = row->cells[CPU_MODELS];
		     table_next_hex(&models, &model);) {
			for (const char *at = row->cells[CPU_STEPPINGS];
			     table_next_hex(&at, &stepping);) {
				id.model = model;
				id.stepping = stepping;
				check_chosen(row, &id);
			}
		}
	}
	free(table.text);
}

static void check_masks(const struct profile *profile, const char *cell)
{
	uint64_t valid[OFFCORE_REGISTERS] = { 0 };
	unsigned count = 0;

	while (count < OFFCORE_REGISTERS && table_next_hex(&cell, &valid[count]))
		count++;
	assert_true(profile->family->offcore_count <= count);
	/* Where Linux allows bits past those that the allowlist has, a family keeps to the usual.
	 */
	for (unsigned i = 0; i < profile->family->offcore_count; i++)
		assert_int_equal(profile->family->offcore[i].valid,
				 valid[i] & (valid[i] >> 39 ? MSR_BITS(37, 0) : UINT64_MAX));
	for (size_t i = 0; i < profile->event_count; i++)
		if (profile->events[i].offcore & ~valid[0] &&
		    profile->events[i].offcore & ~valid[1])
			fail_msg("Linux refuses %s of %s", profile->events[i].name, profile->name);
	for (unsigned bit = 0; bit < ARRAY_SIZE(profile->bits); bit++)
		if (profile->bits[bit].name && !(BIT(bit) & (valid[0] | valid[1])))
			fail_msg("%s names bit %u, which Linux refuses", profile->name, bit);
}

static void every_mask_is_one_that_linux_accepts(void **state)
{
	struct table_file table;

	(void)state;
	table_file_read(&table, CPUS, CPU_COLUMNS);
	for (size_t i = 0; profile_name(i); i++) {
		struct opened opened = opened_new(profile_name(i), NULL);
		size_t rows = 0;

		assert_string_equal(opened.profile->name, profile_name(i));
		for (const struct text_row *row = table.rows; row < table.rows + table.count;
		     row++) {
			if (strcmp(row->cells[CPU_PROFILE], profile_name(i)) == 0) {
				check_masks(opened.profile, row->cells[CPU_MASKS]);
				rows++;
			}
		}
		if (!rows && (opened.profile->cpus.count || !opened.profile->cpus.lends_from))
			fail_msg("%s has no row in " CPUS, profile_name(i));
		opened_free(&opened);
	}
	free(table.text);
}

struct comparison {
	struct table_file table;
	bool applies[TABLE_ROWS], used[TABLE_ROWS];
	enum catalog_source source;
	struct opened opened;
	const struct entry_list *list;
	size_t same, listed, unlisted;
};

static bool is_matched(const char *name, const char *globs)
{
	char copy[256] = "", *rest = copy;

	text_append(copy, sizeof(copy), "%s", globs);
	while (rest)
		if (fnmatch(strsep(&rest, " "), name, 0) == 0)
			return true;
	return false;
}

static bool has_part(const char *name, const char *part, bool at_end)
{
	char bare[KEY_SIZE], wanted[KEY_SIZE], glob[KEY_SIZE + 8];

	snprintf(glob, sizeof(glob), at_end ? "*_%s" : "%s_*", name_fold(part, wanted));
	return fnmatch(glob, name_bare(name, bare), 0) == 0;
}

/*
 * A source lists only some pairs of request and response. For another pair, the response is taken
 * from the source's first demand read, or else any event, that has it.
 */
static bool borrow_response(const struct comparison *comparison, const struct pmu_event *event,
			    struct catalog_entry *theirs)
{
	const struct profile *profile = comparison->opened.profile;
	const uint64_t requests = profile->family->request_bits;
	const char *response = strchr(event->name, '.') + 1;
	struct catalog_entry read = { .event = *event };
	struct error err;

	snprintf(read.event.name, sizeof(read.event.name), "DEMAND_DATA_RD.%s", response);

	bool found = catalog_counterpart(comparison->opened.catalog, &read, comparison->source,
					 theirs, &err) > 0;

	for (size_t i = 0; !found && i < comparison->list->count; i++) {
		*theirs = comparison->list->entries[i];
		found = theirs->event.offcore && has_part(theirs->event.name, "ALL_READS", false) &&
			has_part(theirs->event.name, response, true);
	}
	if (found)
		theirs->event.offcore = profile_offcore(profile, event->offcore & requests,
							theirs->event.offcore & ~requests);
	return found;
}

/* As the table of differences writes it. */
static void describe(const struct pmu_event *event, const struct pmu_family *family,
		     uint64_t own_mask, char *text, size_t size)
{
	/* With the same request bits, as is usual, the response bits say it all. */
	uint64_t hidden =
		(event->offcore ^ own_mask) & family->request_bits ? 0 : family->request_bits;

	if (event->kind == EVENT_OFFCORE)
		snprintf(text, size, "0x%" PRIx64, event->offcore & ~hidden);
	else
		snprintf(text, size, "%02x/%02x", event->code, event->umask);
	if (event->cmask)
		text_append(text, size, " cmask=%u", event->cmask);
}

/* "as NAME NAME...": the unit masks or the responses of these events of the source add up to it. */
static bool has_other_names(const struct comparison *comparison, const char *cell,
			    const struct pmu_event *event)
{
	const struct profile *profile = comparison->opened.profile;
	const uint64_t requests = profile->family->request_bits;
	char names[512] = "", *rest = names;
	struct pmu_event sum = { .kind = EVENT_SOFTWARE };

	text_append(names, sizeof(names), "%s", cell);
	if (strcmp(strsep(&rest, " "), "as") != 0)
		return false;
	for (bool first = true; rest; first = false) {
		const char *name = strsep(&rest, " ");
		const struct catalog_entry *part = entry_list_find(comparison->list, name);
		struct catalog_entry parsed;

		if (!part && comparison->source == FROM_LIBPFM &&
		    libpfm_parse(&parsed, profile, name))
			part = &parsed;
		if (!part || (!first && part->event.code != sum.code))
			return false;
		if (first)
			sum = part->event;
		sum.umask |= part->event.umask;
		sum.offcore |= part->event.offcore;
	}
	sum.offcore = profile_offcore(profile, event->offcore & requests, sum.offcore & ~requests);
	return event_same_encoding(&sum, event);
}

static bool is_listed(struct comparison *comparison, const struct pmu_event *event,
		      const char *theirs)
{
	for (size_t i = 0; i < comparison->table.count; i++) {
		const char *const *cells = comparison->table.rows[i].cells;

		if (!is_matched(comparison->opened.profile->name, cells[ROW_PROFILES]) ||
		    !is_matched(catalog_source_name(comparison->source), cells[ROW_SOURCE]) ||
		    !(is_matched(role_name(event->role), cells[ROW_EVENTS]) ||
		      is_matched(event->name, cells[ROW_EVENTS])))
			continue;
		if (strcmp(cells[ROW_THEIRS], theirs) == 0 ||
		    (strcmp(theirs, "absent") == 0 &&
		     has_other_names(comparison, cells[ROW_THEIRS], event))) {
			assert_true(*cells[ROW_REASON]);
			comparison->used[i] = true;
			return true;
		}
	}
	return false;
}

static void compare_event(struct comparison *comparison, const struct pmu_event *event)
{
	const struct profile *profile = comparison->opened.profile;
	struct catalog_entry ours = { .event = *event }, theirs;
	struct error err;
	char text[64] = "absent";
	bool found = catalog_counterpart(comparison->opened.catalog, &ours, comparison->source,
					 &theirs, &err) > 0 ||
		     (event->kind == EVENT_OFFCORE && borrow_response(comparison, event, &theirs));

	if (found && event_same_encoding(event, &theirs.event)) {
		comparison->same++;
		return;
	}
	if (found)
		describe(&theirs.event, profile->family, event->offcore, text, sizeof(text));
	if (is_listed(comparison, event, text)) {
		comparison->listed++;
		return;
	}
	print_error("not in " DIFFERENCES ": %s | %s | %s | %s | (%s)\n", profile->name,
		    catalog_source_name(comparison->source), role_name(event->role), text,
		    event->name);
	comparison->unlisted++;
}

/* No source names the profile's sets of prefetches, but each must know every bit of them. */
static void compare_request_bits(const struct comparison *comparison)
{
	const struct profile *profile = comparison->opened.profile;
	uint64_t known = 0, used = 0;

	for (size_t i = 0; i < comparison->list->count; i++)
		known |= comparison->list->entries[i].event.offcore;
	for (size_t i = 0; i < profile->event_count; i++)
		used |= profile->events[i].offcore & profile->family->request_bits;
	/* Their lists have no prefetch into the L3, though the cores can make them. */
	if (is_matched(profile->name, "granite-rapids alder-lake meteor-lake"))
		used &= ~profile_event(profile, role_named("l3_prefetch.any_miss"))->offcore;
	/* Their lists have no code reads, but Meteor Lake's, for the same core, does. */
	if (is_matched(profile->name, "sierra-forest grand-ridge"))
		used &= ~profile->requests[QUANTITY_CODE].mask;
	if (known && used & ~known)
		fail_msg("%s uses request bits 0x%" PRIx64 ", which %s does not", profile->name,
			 used & ~known, catalog_source_name(comparison->source));
}

static void compare_profile(struct comparison *comparison)
{
	const struct profile *profile = comparison->opened.profile;
	struct error err;

	comparison->list =
		catalog_list(comparison->opened.catalog, comparison->source, SCOPE_CORE, &err);
	if (!comparison->list || !comparison->list->count) {
		fail_msg("no events for %s", profile->name);
		return;
	}
	for (size_t i = 0; i < profile->event_count; i++)
		compare_event(comparison, &profile->events[i]);
	compare_request_bits(comparison);
	for (size_t i = 0; i < comparison->table.count; i++)
		comparison->applies[i] |=
			is_matched(profile->name, comparison->table.rows[i].cells[ROW_PROFILES]);
}

/* libpfm4 4.13, whose differences are listed, has none for Alder Lake. */
static bool has_libpfm_table(const struct profile *profile)
{
	return profile->libpfm_core && !is_matched(profile->name, "alder-lake*");
}

static void compare_with(enum catalog_source source)
{
	struct comparison comparison = { .source = source };
	char path[PATH_MAX];

	table_file_read(&comparison.table, DIFFERENCES, ROW_COLUMNS);
	for (size_t i = 0; profile_name(i); i++) {
		comparison.opened = opened_new(profile_name(i), intel_event_dir());
		if (source == FROM_INTEL
			    ? intel_core_list(comparison.opened.profile, path, sizeof(path))
			    : has_libpfm_table(comparison.opened.profile))
			compare_profile(&comparison);
		opened_free(&comparison.opened);
	}
	for (size_t i = 0; i < comparison.table.count; i++) {
		const struct text_row *row = &comparison.table.rows[i];

		if (comparison.applies[i] && !comparison.used[i] &&
		    is_matched(catalog_source_name(source), row->cells[ROW_SOURCE])) {
			print_error(DIFFERENCES ", line %u: %s has no such difference\n", row->line,
				    catalog_source_name(source));
			comparison.unlisted++;
		}
	}
	free(comparison.table.text);
	print_message("# %s: %zu events are the same, and %zu are listed as differences\n",
		      catalog_source_name(source), comparison.same, comparison.listed);
	assert_int_equal(comparison.unlisted, 0);
	assert_true(comparison.same > 0);
}

static void every_event_agrees_with_libpfm4(void **state)
{
	(void)state;
	compare_with(FROM_LIBPFM);
}

static void every_event_agrees_with_intels_lists(void **state)
{
	(void)state;
	if (!intel_event_dir())
		skip();
	compare_with(FROM_INTEL);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_cpu_gets_its_profile),
		cmocka_unit_test(every_mask_is_one_that_linux_accepts),
		cmocka_unit_test(every_event_agrees_with_libpfm4),
		cmocka_unit_test(every_event_agrees_with_intels_lists),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
