#include "bench/verdict/traffic.h"

#include <math.h>
#include <string.h>

double pass_value(const json_t *count, const char *key, size_t pass)
{
	return json_number_value(json_array_get(json_object_get(count, key), pass));
}

static void find_units(struct traffic *traffic, const json_t *experiment, const json_t **units)
{
	const json_t *count;
	size_t i;

	json_array_foreach (json_object_get(experiment, "counts"), i, count) {
		if (!field_is(count, "role", traffic->role) ||
		    (traffic->socket != ALL_SOCKETS &&
		     field_number(count, "socket") != traffic->socket))
			continue;
		traffic->approximate |= json_is_true(json_object_get(count, "approximate"));
		if (!field_is(count, "status", STATUS_COUNTED))
			traffic->absent++;
		else if (traffic->units < MOST_UNITS)
			units[traffic->units++] = count;
	}
	if (traffic->units > 0)
		traffic->passes = json_array_size(json_object_get(units[0], "passes"));
}

/* Such as S0.imc6.sch0 and S0.imc6.sch1, which one fault can spoil together. */
static bool share_a_channel(const json_t *unit, const json_t *other)
{
	const char *name = field_text(unit, "unit"), *sub_channel = strstr(name, ".sch");

	return unit != other && sub_channel &&
	       strncmp(name, field_text(other, "unit"), sub_channel - name + 1) == 0;
}

static void add_pass(struct traffic *traffic, const json_t *const *units, size_t pass, double lines,
		     bool quietest)
{
	double nets[MOST_UNITS], idle = 0;

	for (size_t i = 0; i < traffic->units; i++) {
		idle += pass_value(units[i], "idle_passes", pass);
		nets[i] = pass_value(units[i], "passes", pass) -
			  pass_value(units[i], "idle_passes", pass);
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
		traffic->odd_unit = field_text(units[balance.outlier], "unit");
}

struct traffic traffic_of(const json_t *experiment, const char *role, int socket)
{
	const json_t *uncore = json_object_get(experiment, "uncore"), *units[MOST_UNITS];
	struct traffic traffic = { role, socket, .least_net = INFINITY, .odd_unit = "" };
	double lines = field_number(uncore, "lines");

	if (lines > 0 && *role)
		find_units(&traffic, experiment, units);
	for (size_t pass = 0; pass < traffic.passes; pass++)
		add_pass(&traffic, units, pass, lines, field_number(uncore, "pass") == pass);
	return traffic;
}
