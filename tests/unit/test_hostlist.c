#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

#include "msr/base/hostlist.h"

static void names_fold(void **state)
{
	static const struct {
		const char *folded, *names[6];
	} cases[] = {
		{ "", { NULL } },
		{ "n1", { "n1", "n1" } },
		{ "n[001-003,200]", { "n200", "n002", "n001", "n003" } },
		{ "n[9-11]", { "n10", "n9", "n11" } },
		{ "n[9,010]", { "n010", "n9" } },
		{ "n[1,01]", { "n01", "n1" } },
		{ "login,n,n[0-1]", { "n", "n1", "login", "n0" } },
		{ "r2n[1-2].ib,r10n1.ib", { "r10n1.ib", "r2n1.ib", "r2n2.ib" } },
		{ "n99[999999999999999998-999999999999999999]",
		  { "n99999999999999999998", "n99999999999999999999" } },
	};
	struct pool *pool = pool_new();

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		size_t count = 0;

		while (cases[i].names[count])
			count++;
		assert_string_equal(hostlist_fold(pool, cases[i].names, count), cases[i].folded);
	}
	pool_free(pool);
}

int main(void)
{
	const struct CMUnitTest tests[] = { cmocka_unit_test(names_fold) };

	return cmocka_run_group_tests(tests, NULL, NULL);
}
