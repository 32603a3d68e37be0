/* Counts that come unit by unit: their balance, their gaps, and the totals stated for them. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "bench/verdict/balance.h"
#include "bench/verdict/reconcile.h"
#include "bench/verdict/reconcile_case.h"
#include "msr/base/memory.h"

#define UNITS_CASE "pmuaudit reproduce uncore-units"

/* The channels of one role on one socket. */
struct channels {
	const json_t *counted; /* an array of counts */
	size_t unmeasured, zeros;
	struct balance balance;
	char name[WORDS_SIZE];
};

/* Counts for which `key` is true, as an object of arrays: by role, and by socket if asked. */
static json_t *group_counts(const json_t *experiment, const char *key, bool by_socket)
{
	json_t *groups = json_object(), *count;
	char name[ROLE_SIZE + 32];
	size_t i;

	json_array_foreach (json_object_get(experiment, "counts"), i, count) {
		if (!json_is_true(json_object_get(count, key)))
			continue;
		if (by_socket && json_object_get(count, "socket"))
			snprintf(name, sizeof(name), "%s on socket %.0f", field_text(count, "role"),
				 field_number(count, "socket"));
		else
			snprintf(name, sizeof(name), "%s", field_text(count, "role"));
		if (!json_object_get(groups, name))
			json_object_set_new(groups, name, json_array());
		json_array_append(json_object_get(groups, name), count);
	}
	return groups;
}

static void judge_balance(struct inquiry *inquiry, const struct channels *channels)
{
	const struct balance *balance = &channels->balance;
	const json_t *odd = json_array_get(channels->counted, balance->outlier);
	double value = field_number(odd, "value");

	if (!balance->has_outlier) {
		if (balance->live > 1)
			FIND(inquiry, RESULT_PASS, NULL,
			     "%s: %zu live units share %s evenly, for all that ran on their "
			     "socket.",
			     channels->name, balance->live, GROUPED(balance->sum));
		return;
	}

	bool high = value > balance->typical;

	FIND(inquiry, RESULT_KNOWN, CAUSE_UNIT_OUTLIER,
	     "%s: %s counted %s, %.1f times the %s unit; the sum is %s.", channels->name,
	     field_text(odd, "unit"), GROUPED(value),
	     value / (high ? balance->lowest : balance->typical), high ? "lowest" : "typical",
	     GROUPED(balance->sum));
	inquiry_suspect(
		inquiry, WEIGHT_PLAUSIBLE, UNITS_CASE,
		"A few hot lines, or unequal memory modules, load the channels unevenly. If "
		"a known stream shows the same unit, it miscounts.");
}

static void judge_gaps(struct inquiry *inquiry, const struct channels *channels)
{
	const json_t *first = json_array_get(channels->counted, 0);
	size_t counted = json_array_size(channels->counted);

	if (counted && (double)counted < field_number(first, "slots")) {
		FIND(inquiry, RESULT_KNOWN, CAUSE_UNIT_MISSING,
		     "%s: the %s lines are those of %zu of up to %.0f channels, each with its "
		     "reads and writes together, whatever the events are called.",
		     channels->name, GROUPED(channels->balance.sum), counted,
		     field_number(first, "slots"));
		inquiry_suspect(inquiry, WEIGHT_LIKELY, UNITS_CASE,
				"The traffic went through channels or sockets that were not "
				"counted.");
	}
	if (!counted)
		FIND(inquiry, RESULT_SKIP, CAUSE_UNIT_MISSING,
		     "%s: none of its %zu units was measured, which is not the same as 0.",
		     channels->name, channels->unmeasured);
	else if (channels->balance.live && (channels->unmeasured || channels->zeros))
		FIND(inquiry, RESULT_KNOWN, CAUSE_UNIT_MISSING,
		     "%s: %zu units live, %zu at zero (expected of an empty channel) and %zu "
		     "unmeasured (absent or hidden, and not taken as 0).",
		     channels->name, channels->balance.live, channels->zeros, channels->unmeasured);
}

static void judge_channels(struct inquiry *inquiry, const char *name, const json_t *group)
{
	double *values = must_have(calloc(json_array_size(group) + 1, sizeof(*values)));
	json_t *counted = json_array(), *count;
	struct channels channels = { .counted = counted };
	size_t i;

	snprintf(channels.name, sizeof(channels.name), "%s", name);
	json_array_foreach (group, i, count) {
		if (field_is(count, "status", STATUS_COUNTED)) {
			values[json_array_size(counted)] = field_number(count, "value");
			json_array_append(counted, count);
		} else {
			channels.unmeasured++;
			json_object_set_new(count, "zero", json_string("unmeasured"));
		}
	}
	channels.balance = balance_of(values, json_array_size(counted), 0);
	json_array_foreach (counted, i, count) {
		if (field_number(count, "value") != 0)
			continue;
		channels.zeros++;
		json_object_set_new(count, "zero",
				    json_string(channels.balance.live ? "expected" : "suspicious"));
	}
	judge_balance(inquiry, &channels);
	judge_gaps(inquiry, &channels);
	json_decref(counted);
	free(values);
}

static void judge_stated_total(struct inquiry *inquiry, const char *role, const json_t *parts)
{
	struct trust trust = { 0 };
	const json_t *count;
	double stated, sum = 0;
	size_t i;

	record_total(inquiry->experiment, role, &stated);
	inquiry_trust(inquiry, role, &trust);
	json_array_foreach (parts, i, count)
		sum += field_number(count, "value");
	if (fabs(sum - stated) <= trust.slack)
		FIND(inquiry, RESULT_PASS, NULL,
		     "%s: the stated total, %s, repeats the sum of its units and is taken once.",
		     role, GROUPED(stated));
	else if (sum < stated)
		FIND(inquiry, RESULT_KNOWN, CAUSE_UNIT_MISSING,
		     "%s: units that are not listed must hold %s of the stated %s.", role,
		     GROUPED(stated - sum), GROUPED(stated));
	else
		FIND(inquiry, RESULT_FAIL, CAUSE_IMPOSSIBLE,
		     "%s: the units add up to %s, more than their stated total of %s.", role,
		     GROUPED(sum), GROUPED(stated));
}

void reconcile_units(json_t *record, json_t *experiment)
{
	struct inquiry inquiry = inquiry_begin(record, experiment, NULL);
	json_t *channels = group_counts(experiment, "channel", true);
	json_t *parts = group_counts(experiment, "part", false);
	const json_t *group;
	const char *name;

	json_object_foreach (channels, name, group)
		judge_channels(&inquiry, name, group);
	json_object_foreach (parts, name, group)
		judge_stated_total(&inquiry, name, group);
	json_decref(channels);
	json_decref(parts);
	inquiry_end(&inquiry);
}
