#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#include <cmocka.h>

#include "bench/judge/compare/speed.h"
#include "bench/measure/facts.h"
#include "msr/base/rng.h"

#define RACKS 200

static double normal(uint64_t *rng)
{
	double radius = sqrt(-2 * log(1 - rng_unit(rng)));

	return radius * cos(2 * M_PI * rng_unit(rng));
}

/* Machines that each ran `bench` in memory, and spread by 2.5%. The first takes `factor` as long.
 */
static struct members judge_rack(struct pool *pool, uint64_t *rng, size_t size, double factor)
{
	struct members rack = { 0 };

	for (size_t i = 0; i < size; i++) {
		float ns = (float)(90 * exp(0.025 * normal(rng)) * (i ? 1 : factor));
		struct timed timed = { "chase", "", "chase", ns, ns, .healthy_ratio = 1.15F };
		struct digest digest = { .command = "bench",
					 .timings = { POOL_COPY(pool, timed), 1 } };
		struct member member = { .digest = POOL_COPY(pool, digest) };

		list_add(pool, rack, POOL_COPY(pool, member));
	}
	speed_judge(pool, rack, 0);
	return rack;
}

static void only_the_slow_machine_stands_out(void **state)
{
	static const size_t sizes[] = { 2, 3, 4, 9, 100 };
	uint64_t rng = 1;

	(void)state;
	for (size_t i = 0; i < RACKS * ARRAY_SIZE(sizes); i++) {
		struct pool *pool = pool_new();
		size_t size = sizes[i % ARRAY_SIZE(sizes)];
		struct members healthy = judge_rack(pool, &rng, size, 1);
		struct members one_slow = judge_rack(pool, &rng, size, 1.5);

		for_each (member, healthy)
			assert_int_equal(member->speed, GRAVITY_NONE);
		for_each (member, one_slow)
			assert_int_equal(member->speed,
					 member_index ? GRAVITY_NONE : GRAVITY_REGRESSION);
		pool_free(pool);
	}
}

static void remove_path(void *path)
{
	assert_int_equal(remove(path), 0);
}

static const char *make_directory(struct pool *pool, const char *parent, const char *name)
{
	const char *path = pool_format(pool, "%s/%s", parent, name);

	if (mkdir(path, 0700) == 0)
		pool_defer(pool, remove_path, (void *)path);
	return path;
}

static void channels_are_counted_once_each(void **state)
{
	static const char *const dimms[][3] = {
		{ "mc0", "dimm0", "channel 0 slot 0 " },  { "mc0", "dimm1", "channel 0 slot 1 " },
		{ "mc0", "dimm2", "channel 1 slot 0 " },  { "mc1", "rank0", "csrow 0 channel 1 " },
		{ "mc1", "rank8", "csrow 1 channel 1 " }, { "mc2", "dimm0", "memory 0 " },
	};
	struct pool *pool = pool_new();
	char edac[] = "/tmp/pmuaudit-edac-XXXXXX";

	(void)state;
	assert_non_null(mkdtemp(edac));
	pool_defer(pool, remove_path, edac);
	assert_int_equal(facts_count_channels(edac), 0);
	for (size_t i = 0; i < ARRAY_SIZE(dimms); i++) {
		const char *controller = make_directory(pool, edac, dimms[i][0]);
		const char *path = pool_format(pool, "%s/dimm_location",
					       make_directory(pool, controller, dimms[i][1]));
		FILE *file = fopen(path, "we");

		assert_non_null(file);
		fputs(dimms[i][2], file);
		fclose(file);
		pool_defer(pool, remove_path, (void *)path);
	}
	assert_int_equal(facts_count_channels(edac), 3);
	pool_free(pool);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(only_the_slow_machine_stands_out),
		cmocka_unit_test(channels_are_counted_once_each),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
