#include "bench/model/run.h"

#include <math.h>
#include <time.h>

#define DATE_FORMAT "%FT%TZ"

const char *const origin_names[] = { "measured", "simulated", "imported", NULL };
const char *const mcdram_mode_names[] = { "", "flat", "hybrid", "cache", NULL };

void run_start(struct run *run, struct pool *pool, const char *command, enum origin origin)
{
	time_t now = time(NULL);
	struct tm utc;
	char date[32];

	strftime(date, sizeof(date), DATE_FORMAT, gmtime_r(&now, &utc));
	*run = (struct run){
		.pool = pool,
		.command = command,
		.tool = { "pmuaudit", PMUAUDIT_VERSION },
		.origin = origin,
		.date = origin == ORIGIN_MEASURED ? pool_text(pool, date) : NULL,
		.began = now,
	};
}

double run_began(const struct run *run)
{
	struct tm utc = { 0 };

	if (run->began)
		return (double)run->began;
	return strptime(or_empty(run->date), DATE_FORMAT, &utc) ? (double)timegm(&utc) : NAN;
}

const struct measurement *run_measurement(const struct run *run, const char *name)
{
	for_each (measurement, run->measurements)
		if (text_is(measurement->name, name))
			return measurement;
	return NULL;
}

void run_add_note(struct run *run, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	const char *text = pool_vformat(run->pool, format, args);
	va_end(args);

	for_each (note, run->notes)
		if (text_is(note, text))
			return;
	list_add(run->pool, run->notes, text);
}

void run_add_obstacle(struct run *run, const char *experiment, const char *cause,
		      const char *format, ...)
{
	va_list args;

	va_start(args, format);
	list_add(run->pool, run->obstacles,
		 (struct obstacle){ experiment, cause,
				    .text = pool_vformat(run->pool, format, args) });
	va_end(args);
}

void run_add_error(struct run *run, const char *experiment, const struct error *err)
{
	static const char *const causes[] = {
		[ERROR_USAGE] = CAUSE_UNAVAILABLE,
		[ERROR_UNAVAILABLE] = CAUSE_UNAVAILABLE,
		[ERROR_PLACEMENT] = CAUSE_PLACEMENT,
		[ERROR_COUNTERS_TAKEN] = CAUSE_COUNTERS_TAKEN,
		[ERROR_WRITE_IGNORED] = CAUSE_WRITE_IGNORED,
		[ERROR_NOISE] = CAUSE_NOISE,
		[ERROR_TIMEOUT] = CAUSE_TIMEOUT,
	};

	run_add_obstacle(run, experiment, causes[err->kind], "%s; %s.", err->cause, err->remedy);
}

const struct profile *run_cpu_profile(const struct run *run)
{
	return run->cpu_profile ? run->cpu_profile : run->profile;
}

static void release_profile(void *profile)
{
	profile_free(profile);
}

struct profile *run_keep_profile(struct run *run, struct profile *profile)
{
	pool_defer(run->pool, release_profile, profile);
	return profile;
}

bool run_is_amd(const struct run *run)
{
	return run->profile && run->profile->family->vendor == VENDOR_AMD;
}

double run_tolerance(const struct run *run)
{
	return run->settings.tolerance > 0 ? run->settings.tolerance : DEFAULT_TOLERANCE;
}
