#include "bench/judge/audit/traffic.h"

#include <math.h>
#include <string.h>

#include "msr/base/text.h"

static void find_units(struct traffic *traffic, const struct measurement *measurement,
		       const struct count **units)
{
	for_each (count, measurement->counts) {
		if (count->role != traffic->role ||
		    (traffic->socket != ALL_SOCKETS && count->socket != traffic->socket))
			continue;
		traffic->approximate |= count->approximate;
		if (!count->passes) {
			traffic->absent++;
		} else if (traffic->units < MOST_UNITS) {
			size_t passes = MIN(count->passes->busy.count, count->passes->idle.count);

			traffic->passes = traffic->units ? MIN(traffic->passes, passes) : passes;
			units[traffic->units++] = count;
		}
	}
}

/* Such as S0.imc6.sch0 and S0.imc6.sch1, which one fault can spoil together. */
static bool share_a_channel(const struct count *unit, const struct count *other)
{
	const char *name = or_empty(unit->unit), *sub_channel = strstr(name, ".sch");

	return unit != other && sub_channel &&
	       strncmp(name, or_empty(other->unit), sub_channel - name + 1) == 0;
}

static void add_pass(struct traffic *traffic, const struct count *const *units, size_t pass,
		     double lines, bool quietest)
{
	double nets[MOST_UNITS], idle = 0;

	for (size_t i = 0; i < traffic->units; i++) {
		idle += units[i]->passes->idle.at[pass];
		nets[i] = units[i]->passes->busy.at[pass] - units[i]->passes->idle.at[pass];
	}

	struct balance balance = balance_of(nets, traffic->units, lines);
	double odd = balance.live > 1 ? nets[balance.outlier] : balance.typical;
	double mended = (balance.sum - odd + balance.typical) / lines;

	for (size_t i = 0; balance.live > 2 && i < traffic->units; i++)
		if (share_a_channel(units[balance.outlier], units[i]))
			mended += (balance.typical - nets[i]) / lines;
	traffic->most_gross = fmax(traffic->most_gross, (balance.sum + idle) / lines);
	traffic->least_net = fmin(traffic->least_net, balance.sum / lines);
	traffic->worst_mended = fmax(traffic->worst_mended, fabs(mended - 1));
	if (!quietest)
		return;
	traffic->balance = balance;
	traffic->net = fmax(0, balance.sum / lines);
	traffic->idle = idle / lines;
	traffic->typical = balance.typical / lines;
	traffic->odd = odd / lines;
	if (balance.live > 1)
		traffic->odd_unit = or_empty(units[balance.outlier]->unit);
}

struct traffic traffic_of(const struct measurement *measurement, const struct role *role,
			  int socket)
{
	const struct uncore_conditions *uncore = measurement->uncore;
	struct traffic traffic = { role, socket, .least_net = INFINITY, .odd_unit = "" };
	const struct count *units[MOST_UNITS];

	if (!uncore || !(uncore->lines > 0) || !role)
		return traffic;
	find_units(&traffic, measurement, units);
	for (size_t pass = 0; pass < traffic.passes; pass++)
		add_pass(&traffic, units, pass, uncore->lines, uncore->pass == pass);
	return traffic;
}
