/* The words of an input: numbers, event names and CPU names. */
#include "tests/unit/unit.h"

#include "bench/import/clues.h"
#include "bench/import/names.h"
#include "bench/import/number.h"

static void numbers_read_in_every_locale(void **state)
{
	static const struct {
		const char *text;
		double value;
		char doubt;
	} cases[] = {
		{ "0", 0, 0 },
		{ "1,234,567", 1234567, 0 },
		{ "1.234.567", 1234567, 0 },
		{ "1 234 567", 1234567, 0 },
		{ "1'234'567", 1234567, 0 },
		{ "12,34,567", 1234567, 0 },
		{ "1,024.25", 1024.25, 0 },
		{ "1.024,25", 1024.25, 0 },
		{ "0,125", 0.125, 0 },
		{ "1234.500", 1234.5, 0 },
		{ "3.07254e+08", 307254000, 0 },
		{ "1,500E6", 1500000, 0 },
		{ "0x1f", 31, 0 },
		{ "-5", -5, 0 },
		{ "18446744073709551615", 0x1p64, 0 },
		{ "1,234", 1234, ',' },
		{ "600.000", 600000, '.' },
	};
	static const char *const others[] = { "",    "-",     "1,2,3", "1.234,567.8",  "12x",
					      "nan", "1e999", "12 34", "1,234.567.890" };
	struct number number;

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		if (!number_read(span_of(cases[i].text), &number) ||
		    number.value != cases[i].value || number.doubt != cases[i].doubt)
			fail_msg("\"%s\" read as %g", cases[i].text, number.value);
	for (size_t i = 0; i < ARRAY_SIZE(others); i++)
		if (number_read(span_of(others[i]), &number))
			fail_msg("\"%s\" read as %g", others[i], number.value);
}

static void patterns_fit_whole_spans(void **state)
{
	static const struct {
		const char *text, *patterns;
		bool fits;
	} cases[] = {
		{ "cpu12", "S#|CPU#", true }, { "CPU", "CPU#", false },	 { "CPU1x", "CPU#", false },
		{ "a-b-77", "*-#", true },    { "a-7-b", "*-#", false }, { "ab", "a|b", false },
		{ "a|b", "a|b", false },      { "", "a|*", true },	 { "", "#", false },
		{ "xaab", "*ab*", true },
	};

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		if (span_like(span_of(cases[i].text), cases[i].patterns) != cases[i].fits)
			fail_msg("\"%s\" against \"%s\"", cases[i].text, cases[i].patterns);
}

static void check_role(const char *profile_name, const char *spelling, const char *role)
{
	struct profile *profile = NULL;
	struct catalog *catalog = NULL;
	struct event_name name;
	struct meaning meaning;
	struct error err;

	if (profile_name) {
		assert_ok(profile_load(&profile, profile_name, &err));
		assert_ok(catalog_open(&catalog, profile, NULL, &err));
	}
	name_parse(span_of(spelling), &name);
	meaning_of(&name, name_kind(span_of(spelling)) == NAME_UNCORE,
		   profile ? profile_cpus(profile) : CPUS_X86, catalog, &meaning);
	if (strcmp(meaning.role, role) != 0)
		fail_msg("%s has the role \"%s\", not \"%s\"", spelling, meaning.role, role);
	if (*role && name_kind(span_of(spelling)) == NAME_OTHER)
		fail_msg("%s would not be recognised as an event", spelling);
	catalog_close(catalog);
	profile_free(profile);
}

static void names_give_roles(void **state)
{
	static const char *const cases[][2] = {
		{ "cache-misses:u", "llc_misses" },
		{ "cpu_core/LLC-load-misses:u/", "read.any_miss" },
		{ "cpu/mem_load_retired.l3_miss/upp", "load.any_miss" },
		{ "LLC-stores [cpu_core]", "rfo.l2_miss" },
		{ "node-load-misses", "read.remote_dram" },
		{ "LLC misses", "llc_misses" },
		{ "r53412e", "llc_misses" },
		{ "cpu/event=0x2e,umask=0x41/u", "llc_misses" },
		{ "skx::MEM_LOAD_RETIRED:FB_HIT", "load.fb_hit" },
		{ "MEM_LOAD_UOPS_RETIRED.HIT_LFB_PS:sa=100003", "load.fb_hit" },
		{ "MEM_LOAD_UOPS_LLC_MISS_RETIRED_REMOTE_DRAM", "load.remote_dram" },
		{ "ocr.demand_data_rd.remote_cache.snoop_hitm", "read.remote_hitm" },
		{ "offcore_response_demand_rfo_llc_miss_local_dram_0", "rfo.local_dram" },
		{ "OFFCORE_RESPONSE:request=DEMAND_DATA_RD:response=L3_MISS.ANY_SNOOP",
		  "read.any_miss" },
		{ "ocr.hwpf_l3.l3_miss", "hwpf_l3.any_miss" },
		{ "OFFCORE_RESPONSE_1_REMOTE_DRAM", "all_requests.remote_dram" },
		{ "REMOTE_CACHE_FWD", "read.remote_fwd" },
		{ "ls_dmnd_fills_from_sys.dram_io_far", "fill.remote_dram" },
		{ "read.local_dram+remote_fwd", "read.local_dram+remote_fwd" },
		{ "imc.writes", "imc.writes" },
		{ "uncore_imc/cas_count_read/", "imc.reads" },
		{ "amd_umc/umc_cas_cmd.wr/", "imc.writes" },
		{ "llc_misses.mem_read", "imc.reads" },
		{ "UNC_E_RPQ_INSERTS", "edc.reads" },
		/* Near a name that has a role, but something else. */
		{ "mem_load_retired.l3_miss:c1", "" },
		{ "cpu/event=0x2e,umask=0x41,cmask=1/", "" },
		{ "ocr.demand_data_rd.l3_miss_remote_hop1_dram.snoop_miss", "" },
		{ "OFFCORE_RESPONSE.DEMAND_DATA_RD.ANY_CACHE_DRAM", "" },
		{ "L2_REQUEST_MISS", "" },
		{ "mem-loads", "" },
		{ "uncore_cha/cache-misses/", "" },
	};

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		check_role(NULL, cases[i][0], cases[i][1]);
}

static void the_cpu_changes_roles(void **state)
{
	static const char *const cases[][3] = {
		{ "zen3", "cache-misses", "l2.misses" },
		{ "skylake-sp", "cache-misses", "llc_misses" },
		{ "sandy-bridge-ep", "node-loads", "read.local_dram+remote_dram" },
		{ "ivy-bridge-ep", "node-loads", "read.local_dram+remote_dram" },
		{ "haswell-ep", "node-loads", "read.local_dram" },
		{ "haswell-ep", "r04d3", "load.remote_dram" },
		{ "skylake-sp", "r04d3:u", "load.remote_hitm" },
		{ "nehalem", "cpu/event=0xb7,umask=0x1,offcore_rsp=0x1001/", "read.remote_fwd" },
		{ "westmere-ep", "cpu/event=0xb7,umask=0x1,offcore_rsp=0x1001/",
		  "read.local_dram+remote_fwd" },
		{ "westmere-ep", "OFFCORE_RESPONSE_0.DEMAND_DATA_RD.REMOTE_CACHE_FWD",
		  "read.local_dram+remote_fwd" },
		{ "skylake-sp", "cpu/event=0xb7,umask=0x1,offcore_rsp=0x604000001/",
		  "read.local_dram" },
		{ "skylake-sp", "cpu/event=0xb7,umask=0x1,offcore_rsp=0x604000003/", "" },
	};

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		check_role(cases[i][0], cases[i][1], cases[i][2]);
}

static void cpu_names_give_profiles(void **state)
{
	static const char *const cases[][2] = {
		{ "CPU name:\tIntel(R) Xeon(R) CPU E5-2680 0 @ 2.70GHz", "sandy-bridge-ep" },
		{ "CPU name:\tIntel(R) Xeon(R) CPU E5-2687W v2 @ 3.40GHz", "ivy-bridge-ep" },
		{ "model name : Intel(R) Xeon(R) CPU           X5650  @ 2.67GHz", "westmere-ep" },
		{ "Model name:  Intel(R) Core(TM) i7 CPU         920  @ 2.67GHz", "nehalem" },
		{ "# CPU: Core i7-980X", "westmere-ep" },
		{ "CPU name:,Intel(R) Xeon(R) Gold 6248 CPU @ 2.50GHz,,", "cascade-lake" },
		{ "CPU name: Intel(R) Xeon(R) Platinum 8360Y CPU", "ice-lake-sp" },
		{ "CPU name: Intel(R) Xeon(R) Platinum 8380HL CPU", "cascade-lake" },
		{ "CPU name: INTEL(R) XEON(R) PLATINUM 8592+", "emerald-rapids" },
		{ "CPU name: AMD EPYC 7H12 64-Core Processor", "zen2" },
		{ "CPU name: AMD EPYC 9654P 96-Core Processor", "zen4" },
		{ "CPU type: Intel Xeon Phi (Knights Landing) (Co)Processor", "knights-landing" },
		{ "CPU type: Intel Core 2 45nm processor", "core2" },
		{ "2,Name,Intel(R) Xeon(R) Processor code named Cascadelake", "cascade-lake" },
		{ "Name: Intel(R) Processor code named Skylake", "skylake" },
		{ "Model name: Intel(R) Core(TM) i9-9900K CPU @ 3.60GHz", "skylake" },
		{ "Model name: Intel(R) Core(TM) i7-9700 CPU @ 3.00GHz", "skylake" },
		{ "Using CPUID GenuineIntel-6-55-7", "cascade-lake" },
		{ "Using CPUID AuthenticAMD-25-1-1", "zen3" },
		{ "Using CPUID AuthenticAMD-23-1-2", "zen" },
		{ "CPU name: AMD EPYC 7551 32-Core Processor", "zen" },
		{ "Name: Intel(R) Xeon(R) Processor code named Skylake", "skylake-sp" },
		{ "Using CPUID GenuineIntel-6-4D-8", "architectural" },
		{ "CPU Time: 20.5s", "" },
	};
	struct profile *profile;
	struct error err;

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct cpu_name cpu = { 0 };

		cpu_name_read(&cpu, cases[i][0]);
		assert_ok(profile_for_cpu_name(&profile, &cpu, &err));
		if (strcmp(profile ? profile->name : "", cases[i][1]) != 0)
			fail_msg("%s gives %s", cases[i][0], profile ? profile->name : "none");
		profile_free(profile);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(numbers_read_in_every_locale),
		cmocka_unit_test(patterns_fit_whole_spans),
		cmocka_unit_test(names_give_roles),
		cmocka_unit_test(the_cpu_changes_roles),
		cmocka_unit_test(cpu_names_give_profiles),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
