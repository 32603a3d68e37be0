/* How evenly each variant's reads, and its writes, are spread over the units of its memory. */
#include "bench/judge/audit/traffic.h"
#include "bench/judge/cases/particulars.h"

/* A sum is one variant's reads, or its writes, over the units of the memory's socket. */
struct unit_sums {
	unsigned of_kernel;    /* where the kernel moves each line once */
	unsigned right;	       /* those that come to that */
	unsigned uneven, idle; /* those of the right ones that have an outlier, or idle units */
	unsigned background, uneven_background; /* where it moves none */
	double widest;				/* the greatest imbalance of the kernel's traffic */
};

/* The busiest unit over the quietest that is not idle. */
static double imbalance_of(const struct measurement *measurement, const struct traffic *traffic)
{
	double highest = 0;

	for_each (count, measurement->counts)
		if (count->role == traffic->role && count->passes &&
		    (traffic->socket == ALL_SOCKETS || count->socket == traffic->socket))
			highest = fmax(highest, count->value - count->passes->quietest_idle);
	return traffic->balance.live ? highest / traffic->balance.lowest : NAN;
}

static const char *describe_oddity(struct pool *pool, const char *variant,
				   const struct traffic *traffic)
{
	if (traffic->balance.has_outlier)
		return pool_format(
			pool, "In variant %s, unit %s has %.2f times the %s of its peers.", variant,
			traffic->odd_unit, traffic->odd / traffic->typical, traffic->role->name);
	return pool_format(pool, "In variant %s, %zu of %zu units have next to no %s.", variant,
			   traffic->units - traffic->balance.live, traffic->units,
			   traffic->role->name);
}

/* The first oddity becomes the case's observation. */
static struct traffic add_sum(struct case_judge *judge, struct unit_sums *sums,
			      const struct measurement *measurement, const struct role *role,
			      bool of_kernel)
{
	const struct uncore_conditions *uncore = measurement->uncore;
	struct traffic traffic = traffic_of(measurement, role, uncore->home_socket);
	bool uneven = traffic.balance.has_outlier;
	bool idle = of_kernel && traffic.balance.live > 0 && traffic.balance.live < traffic.units;
	/* Prefetchers and a memory-side cache add to a sum, so the lines are only a lower bound. */
	bool exact =
		measurement->conditions->prefetch == PREFETCH_OFF && !uncore->memory_side_cache;
	const struct check one_a_line = { exactly(traffic.net), 1, exact ? 1 : INFINITY,
					  .slack = run_tolerance(judge->run) };
	bool right = check_evaluate(&one_a_line) == DEVIATION_NONE;

	if (traffic.passes == 0) {
		traffic.net = NAN;
	} else if (of_kernel) {
		sums->of_kernel++;
		sums->right += right;
		sums->uneven += right && uneven;
		sums->idle += right && idle;
		sums->widest = fmax(sums->widest, imbalance_of(measurement, &traffic));
	} else {
		sums->background++;
		sums->uneven_background += uneven;
	}
	if ((uneven || idle) && !judge->observation)
		judge->observation =
			describe_oddity(judge->findings->pool, measurement->name, &traffic);
	return traffic;
}

static void add_variant(struct case_judge *judge, struct unit_sums *sums, struct analysis *variant)
{
	const struct measurement *measurement = variant->measurement;
	enum kernel_kind kernel = measurement->conditions->kernel;
	bool writes_only = kernel == KERNEL_STORE_NT;
	struct traffic reads =
		add_sum(judge, sums, measurement, measurement->uncore->reads_role, !writes_only);
	struct traffic writes = add_sum(judge, sums, measurement, measurement->uncore->writes_role,
					writes_only || kernel == KERNEL_UPDATE);
	const struct traffic *own = writes_only ? &writes : &reads;
	const struct named_number figures[] = {
		{ "reads", reads.net },
		{ "writes", writes.net },
		{ "units", own->passes ? (double)own->units : NAN },
		{ "live_units", own->passes ? (double)own->balance.live : NAN },
		{ "read_imbalance", imbalance_of(measurement, &reads) },
		{ "write_imbalance", imbalance_of(measurement, &writes) },
	};

	for (size_t i = 0; i < ARRAY_SIZE(figures); i++)
		list_add(judge->findings->pool, variant->figures, figures[i]);
}

/* Units that all stay at zero may be frozen, and then a count of none says nothing. */
static double unless_frozen(const struct unit_sums *sums, unsigned count)
{
	return sums->widest > 0 || count ? (double)count : NAN;
}

void judge_uncore_units(struct case_judge *judge)
{
	struct pool *pool = judge->findings->pool;
	struct unit_sums sums = { .widest = 0 };
	bool failed = findings_conclude(judge->findings) == VERDICT_FAIL;

	for_each (variant, judge->variants)
		if (variant->measurement->uncore)
			add_variant(judge, &sums, variant);

	const struct named_number figures[] = {
		{ "has_odd_unit", unless_frozen(&sums, judge->observation != NULL) },
		{ "kernel_sums", sums.of_kernel },
		{ "right_sums", sums.right },
		{ "uneven_sums", unless_frozen(&sums, sums.uneven) },
		{ "idle_sums", unless_frozen(&sums, sums.idle) },
		{ "background_sums", sums.background },
		{ "uneven_background_sums", sums.uneven_background },
		/* A unit that counts wrongly does so for other traffic too. */
		{ "background_is_uneven", unless_frozen(&sums, sums.uneven_background && !failed) },
	};

	for (size_t i = 0; i < ARRAY_SIZE(figures); i++)
		list_add(pool, judge->figures, figures[i]);
	if (failed)
		judge->miscounted = ANSWER_YES;
	else if (!(sums.widest > 0))
		judge->miscounted = ANSWER_UNKNOWN;
	if (!judge->observation)
		judge->observation = pool_format(
			pool,
			"The busiest unit has at most %.2f times the traffic of the quietest.",
			sums.widest);
}
