#include "bench/verdict/reconcile.h"

#include <math.h>
#include <string.h>

#include "bench/verdict/reconcile_case.h"
#include "msr/base/text.h"

#define EXACT_TOLERANCE	 0.03
#define SCALED_TOLERANCE 0.05 /* long multiplexed or sampled runs close to within this */

#define ROTATION_SECONDS 0.004 /* perf hands the counters on at each timer tick */
#define WORST_SCALING	 0.10  /* an estimate with a larger error is not judged */
#define LEAST_RUNNING	 10.0  /* percent, where the length of the run is unknown */

/* Under multiplexing, a place that hardly ran may go uncounted, and the scaling answers for it. */
static json_t *gather_places(const json_t *experiment, const json_t *behind)
{
	json_t *places = json_object();
	const json_t *count;
	size_t i;

	json_array_foreach (json_object_get(experiment, "counts"), i, count) {
		const char *role = field_text(count, "role");
		const json_t *event = json_array_get(json_object_get(behind, role), 0);
		bool shared = field_is(count, "scope", "socket") ||
			      field_is(count, "scope", "shared-cache");

		if (!event || shared || json_object_get(count, "aside") ||
		    !(field_is(count, "status", STATUS_COUNTED) ||
		      json_object_get(event, "running")))
			continue;
		if (!json_object_get(places, role))
			json_object_set_new(places, role, json_object());
		json_object_set_new(json_object_get(places, role), field_text(count, "unit"),
				    json_true());
	}
	return places;
}

struct inquiry inquiry_begin(json_t *record, json_t *experiment, const struct profile *profile)
{
	json_t *behind = json_object(), *event;
	size_t i;

	json_array_foreach (json_object_get(experiment, "events"), i, event) {
		const char *role = field_text(event, "role");

		if (!field_is(event, "status", STATUS_COUNTED) || json_object_get(event, "aside"))
			continue;
		if (!json_object_get(behind, role))
			json_object_set_new(behind, role, json_array());
		json_array_append(json_object_get(behind, role), event);
	}
	return (struct inquiry){
		.record = record,
		.experiment = experiment,
		.behind = behind,
		.places = gather_places(experiment, behind),
		.profile = profile,
		.name = field_text(experiment, "name"),
		.seconds = field_number(experiment, "seconds"),
		.strays = field_flag(experiment, "averages") ? 0 : STRAY_COUNTS,
	};
}

void inquiry_end(struct inquiry *inquiry)
{
	json_decref(inquiry->behind);
	json_decref(inquiry->places);
}

const json_t *inquiry_event(const struct inquiry *inquiry, const char *role)
{
	return json_array_get(json_object_get(inquiry->behind, role), 0);
}

const char *inquiry_label(const struct inquiry *inquiry, const char *role)
{
	const json_t *events = json_object_get(inquiry->behind, role);

	return json_array_size(events) == 1 ? field_text(json_array_get(events, 0), "event") : role;
}

/* Its events' rings, as a set. User and kernel mode together are "", like one event for both. */
static json_t *rings_behind(const struct inquiry *inquiry, const json_t *first)
{
	json_t *rings = json_object();
	const json_t *event;
	size_t i;

	json_array_foreach (json_object_get(inquiry->behind, field_text(first, "role")), i, event)
		json_object_set_new(rings, field_text(event, "rings"), json_true());
	if (json_object_get(rings, "user") && json_object_get(rings, "kernel")) {
		json_object_del(rings, "user");
		json_object_del(rings, "kernel");
		json_object_set_new(rings, "", json_true());
	}
	return rings;
}

static bool same_rings(const struct inquiry *inquiry, const json_t *one, const json_t *other)
{
	json_t *ones = rings_behind(inquiry, one), *others = rings_behind(inquiry, other);
	bool same = json_equal(ones, others);

	json_decref(ones);
	json_decref(others);
	return same;
}

/* Uncore events stand on units of different kinds, so only their number can be compared. */
static bool same_places(const struct inquiry *inquiry, const json_t *one, const json_t *other)
{
	const json_t *ones = json_object_get(inquiry->places, field_text(one, "role"));
	const json_t *others = json_object_get(inquiry->places, field_text(other, "role"));

	return field_number(one, "units") == field_number(other, "units") &&
	       (!ones || !others || json_equal(ones, others));
}

/* The standard error of scaling up from some ticks, if counts vary as much as their mean. */
static double scaling_error(double running, double seconds)
{
	double share = running / 100;

	if (share >= 1)
		return 0;
	if (seconds <= 0 || share <= 0)
		return running < LEAST_RUNNING ? 1 : 0;
	return sqrt((1 - share) * ROTATION_SECONDS / (share * seconds));
}

static const char *difference(const struct inquiry *inquiry, const json_t *one, const json_t *other)
{
	if (!same_rings(inquiry, one, other))
		return "they do not cover the same privilege levels";
	if (field_number(one, "run") != field_number(other, "run"))
		return "they come from different runs or groups";
	if (field_number(one, "intervals") != field_number(other, "intervals"))
		return "they do not cover the same intervals";
	if (!same_places(inquiry, one, other))
		return "they do not cover the same CPUs, threads or cgroups";
	return NULL;
}

void inquiry_trust(const struct inquiry *inquiry, const char *role, struct trust *trust)
{
	const json_t *event = inquiry_event(inquiry, role);
	double running = json_object_get(event, "running") ? field_number(event, "running") : 100;
	double period = field_number(event, "period");
	double error = scaling_error(running, inquiry->seconds);
	double value;

	record_total(inquiry->experiment, role, &value);
	value = fabs(value);

	double share = running < 100 || period ? MAX(SCALED_TOLERANCE, error) : EXACT_TOLERANCE;
	/* Two standard deviations of the number of samples, and one sample for the last period. */
	double sampling = 2 * sqrt(value * period) + period;

	trust->running = trust->slack ? MIN(trust->running, running) : running;
	trust->slack = MAX(MAX(trust->slack, inquiry->strays), MAX(share * value, sampling));
	trust->unjudgeable |= error > WORST_SCALING;
	if (!trust->first)
		trust->first = event;
	else if (event && !trust->unlike)
		trust->unlike = difference(inquiry, trust->first, event);
}

bool inquiry_errata(const struct inquiry *inquiry, const char *role, char ids[WORDS_SIZE])
{
	bool any = false;

	for (size_t i = 0; inquiry->profile && i < inquiry->profile->erratum_count; i++) {
		const struct erratum *erratum = &inquiry->profile->errata[i];

		if (!erratum_applies(erratum, role))
			continue;
		any = true;
		if (!strstr(ids, erratum->id))
			text_join(ids, WORDS_SIZE, ", ", erratum->id);
	}
	return any;
}

bool inquiry_misses_omit_prefetch(const struct inquiry *inquiry)
{
	const struct profile *profile = inquiry->profile;
	const uint64_t l2_data_prefetch = BIT(4); /* in OFFCORE_RSP, from Nehalem on */

	if (!profile)
		return false;
	return profile->family->vendor == VENDOR_AMD ||
	       (profile->llc_misses_requests && !(profile->llc_misses_requests & l2_data_prefetch));
}

void inquiry_suspect(struct inquiry *inquiry, enum weight weight, const char *command,
		     const char *format, ...)
{
	json_t *causes = json_object_get(inquiry->experiment, "causes");
	const json_t *cause;
	size_t i, place = 0;
	va_list args;

	va_start(args, format);
	json_t *text = value_vformat(format, args);
	va_end(args);

	json_array_foreach (causes, i, cause) {
		bool ranks_higher = field_number(cause, "weight") >= weight;

		place += ranks_higher;
		if (!json_equal(json_object_get(cause, "text"), text))
			continue;
		if (ranks_higher) {
			json_decref(text);
			return;
		}
		json_array_remove(causes, i);
		break;
	}
	json_array_insert_new(causes, place,
			      json_pack("{s:o, s:i, s:s}", "text", text, "weight", (int)weight,
					"command", command));
	if (place == 0)
		json_object_set_new(inquiry->experiment, "next", json_string(command));
}

void finding_is_detail(json_t *finding)
{
	json_object_set_new(finding, "detail", json_true());
}

void reconcile(json_t *record, json_t *experiment, const struct profile *profile)
{
	json_object_set_new(experiment, "causes", json_array());
	json_object_set_new(experiment, "next", json_null());
	reconcile_gather_events(experiment);
	sums_compute(experiment);

	struct inquiry inquiry = inquiry_begin(record, experiment, profile);

	reconcile_counts(&inquiry);
	reconcile_sums(&inquiry);
	reconcile_truth(&inquiry);
	inquiry_end(&inquiry);
}
