/* What CPUID says of the CPUs that the simulator lacks. */
#include <string.h>

#include "pmu/profile.h"
#include "tests/unit/unit.h"

#define GUEST BIT(31)

struct dump {
	const char *vendor;
	uint32_t signature, features, counters, fixed, core_type;
};

static struct cpuid_leaf query(void *self, uint32_t leaf, uint32_t subleaf)
{
	const struct dump *cpu = self;
	uint32_t name[3];

	memcpy(name, cpu->vendor, sizeof(name));
	switch (leaf) {
	case 0:
		return (struct cpuid_leaf){ 0x23, name[0], name[2], name[1] };
	case 1:
		return (struct cpuid_leaf){ .eax = cpu->signature, .ecx = cpu->features };
	case 7:
		return subleaf ? (struct cpuid_leaf){ .eax = BIT(8) }
			       : (struct cpuid_leaf){ .edx = cpu->counters ? BIT(15) : 0 };
	case 0xa:
		return (struct cpuid_leaf){ .eax = 0x07300805, .edx = 0x8603 };
	case 0x1a:
		return (struct cpuid_leaf){ .eax = cpu->core_type << 24 };
	case 0x23:
		return subleaf ? (struct cpuid_leaf){ .eax = cpu->counters, .ebx = cpu->fixed }
			       : (struct cpuid_leaf){ .eax = 0xb };
	default:
		return (struct cpuid_leaf){ 0 };
	}
}

static void each_gets_its_counters_and_a_profile(void **state)
{
	static const struct {
		struct dump cpu;
		unsigned counters, fixed;
		const char *own, *nearest;
	} rows[] = {
		{ { "GenuineIntel", 0xc0662, 0, 0x3ff, 0xf, 0x40 },
		  10,
		  4,
		  "arrow-lake",
		  "arrow-lake" },
		{ { "GenuineIntel", 0xc0662, 0, 0xff, 0x77, 0x20 },
		  8,
		  3,
		  "arrow-lake-e",
		  "arrow-lake-e" },
		{ { "GenuineIntel", 0xb06e0, .core_type = 0x20 },
		  8,
		  3,
		  "alder-lake-e",
		  "alder-lake-e" },
		{ { "GenuineIntel", 0xf0600, .core_type = 0x20 },
		  8,
		  3,
		  "architectural",
		  "sierra-forest" },
		/* Its host may move it between the kinds of core. */
		{ { "GenuineIntel", 0x90672, .features = GUEST },
		  8,
		  3,
		  "architectural",
		  "alder-lake" },
		{ { "AuthenticAMD", .signature = 0x100f91 }, 4, 0, "", "amd-before-zen" },
		{ { "AuthenticAMD", 0x100f91, .features = GUEST }, 0, 0, "", "amd-before-zen" },
		{ { "HygonGenuine", .signature = 0x900f01 }, 4, 0, "", "zen" },
	};

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		struct dump cpu = rows[i].cpu;
		struct profile *profile;
		struct error err;
		struct cpu_id id;

		cpu_identify(&id, &(struct cpuid){ query, &cpu });
		assert_int_equal(id.counters, rows[i].counters);
		assert_int_equal(id.fixed_counters, rows[i].fixed);
		assert_string_equal(profile_for_cpu(&profile, &id, &err) < 0 ? "" : profile->name,
				    rows[i].own);
		assert_string_equal(profile_nearest(&id), rows[i].nearest);
		profile_free(profile);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = { cmocka_unit_test(
		each_gets_its_counters_and_a_profile) };

	return cmocka_run_group_tests(tests, NULL, NULL);
}
