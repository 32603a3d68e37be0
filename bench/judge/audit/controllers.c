#include "bench/judge/audit/controllers.h"

#include <math.h>
#include <stdio.h>

#include "bench/kernels/kernel.h"

bool controllers_read(struct controllers *seen, const struct measurement *measurement,
		      double tolerance)
{
	const struct uncore_conditions *uncore = measurement->uncore;
	const struct conditions *conditions = measurement->conditions;

	if (!uncore)
		return false;

	bool non_temporal = kernel_does(conditions->kernel, ACCESS_STORE_NT);
	bool stores = kernel_does(conditions->kernel, ACCESS_STORE);
	bool forwarded = conditions->stage.source & SOURCE_REMOTE_FWD;
	/* A kernel that touches every line leaves a prefetcher none to fetch in vain. */
	bool in_vain =
		conditions->prefetch != PREFETCH_OFF && conditions->stage.stride > LINE_BYTES;

	*seen = (struct controllers){
		.measurement = measurement,
		.uncore = uncore,
		.home = uncore->home_socket,
		.reader = uncore->reader_socket,
		.tolerance =
			fmax(tolerance, non_temporal ? NON_TEMPORAL_TOLERANCE : CHANNEL_TOLERANCE),
		.lower_bound = in_vain || uncore->memory_side_cache,
		.forwarded = forwarded,
		.reads_each_line =
			!non_temporal && !(stores && uncore->stores_may_skip_read) && !forwarded,
		.writes_each_line =
			stores || non_temporal || kernel_does(conditions->kernel, ACCESS_UPDATE),
		.reads = traffic_of(measurement, uncore->reads_role, uncore->home_socket),
		.writes = traffic_of(measurement, uncore->writes_role, uncore->home_socket),
	};
	return seen->reads.passes > 0;
}

bool is_uncore_finding(const struct finding *finding)
{
	return text_is(finding->witness, "uncore");
}

struct finding *controllers_report(const struct controllers *seen, enum result result,
				   const char *cause, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	struct finding *news =
		findings_vadd(seen->findings, seen->measurement->name, result, cause, format, args);
	va_end(args);

	for_each (finding, seen->findings->all)
		news->detail |= is_uncore_finding(finding) && !finding->detail &&
				finding->result == result && text_is(finding->cause, cause);
	news->witness = "uncore";
	return news;
}

const char *traffic_subject(const struct traffic *traffic, char *text)
{
	snprintf(text, SUBJECT_SIZE, "%.32s", role_name(traffic->role));
	if (traffic->socket != ALL_SOCKETS)
		text_append(text, SUBJECT_SIZE, " on socket %d", traffic->socket);
	text_append(text, SUBJECT_SIZE, " is %.2f a line", traffic->net);
	return text;
}

enum deviation traffic_deviation(const struct controllers *seen, const struct traffic *traffic)
{
	const struct check check = { { traffic->least_net, traffic->net, traffic->most_gross },
				     1,
				     1,
				     .slack = seen->tolerance };

	return check_evaluate(&check);
}

bool traffic_is_short(const struct controllers *seen, const struct traffic *traffic)
{
	return traffic_deviation(seen, traffic) == DEVIATION_SHORT;
}

/* Among few channels, one that is only a little off can spoil the sum: it must explain most of it.
 */
bool has_odd_unit(const struct traffic *traffic)
{
	return traffic->balance.has_outlier ||
	       (traffic->balance.live > 1 && traffic->worst_mended <= fabs(traffic->net - 1) / 4);
}

bool outlier_accounts(const struct controllers *seen, const struct traffic *traffic)
{
	return has_odd_unit(traffic) && traffic->worst_mended <= seen->tolerance;
}
