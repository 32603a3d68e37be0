/* One role's traffic on one socket, from the uncore's passes over an experiment. */
#pragma once

#include "bench/judge/balance.h"
#include "bench/model/measurement.h"

#define MOST_UNITS  512
#define ALL_SOCKETS (-1)

/* Every figure is for one line of the kernel's, so 1 is what a line that is read once gives. */
struct traffic {
	const struct role *role;
	int socket;
	size_t passes;
	size_t units, absent; /* counted; listed by the kernel, but not there */
	bool approximate;

	/* Over all passes. Gross counts take in the background, net counts have it subtracted. */
	double most_gross, least_net;
	double worst_mended; /* how far from 1 the net is, at most, with the odd unit set right */

	/* In the quietest pass. `balance` is in counts; the rest is for one line. */
	double net, idle, typical, odd;
	struct balance balance;
	const char *odd_unit; /* the furthest from its peers; "" if it has none */
};

/* `role` may be NULL, which has no passes. */
struct traffic traffic_of(const struct measurement *measurement, const struct role *role,
			  int socket);
