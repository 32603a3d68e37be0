/* The one event syntax, with no download: the profiles and libpfm4 alone. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "msr/base/rng.h"
#include "msr/base/text.h"
#include "tests/unit/support_tables.h"
#include "tests/unit/unit.h"

static const struct {
	const char *profile, *spelling;
	uint64_t select, offcore;
	const char *role;
} spellings[] = {
	{ "haswell-ep", "LLC_MISSES", 0x41412e, 0, "llc_misses" },
	{ "haswell-ep", "longest_lat_cache.miss", 0x41412e, 0, "llc_misses" },
	{ "haswell-ep", "LONGEST_LAT_CACHE:MISS", 0x41412e, 0, "llc_misses" },
	{ "haswell-ep", "hsw_ep::LONGEST_LAT_CACHE:MISS:k=0:u=1:e=0:i=0:c=0:t=0:intx=0:intxcp=0",
	  0x41412e, 0, "llc_misses" },
	{ "haswell-ep", "LONGEST_LAT_CACHE_MISS:PMC0", 0x41412e, 0, "llc_misses" },
	{ "haswell-ep", "cache-misses", 0x41412e, 0, "llc_misses" },
	{ "haswell-ep", "LLC-misses", 0x4101b7, 0x3fb8400001, "" },
	{ "zen3", "dTLB-loads:k", 0x42ff45, 0, "" },
	{ "haswell-ep", "r412e", 0x41412e, 0, "llc_misses" },
	{ "haswell-ep", "R53412E:k", 0x42412e, 0, "llc_misses" },
	{ "haswell-ep", "cpu/event=0x2e,umask=0x41/", 0x41412e, 0, "llc_misses" },
	{ "haswell-ep", "CPU/EVENT=46, UMASK=65/uk", 0x43412e, 0, "llc_misses" },
	{ "haswell-ep", "cpu/config=0x412e/k", 0x42412e, 0, "llc_misses" },
	{ "haswell-ep", "cpu_core/r412e,period=1000/", 0x41412e, 0, "llc_misses" },
	{ "haswell-ep", "cpu/llc_misses,cmask=2,inv,edge=1,any/", 0x2e5412e, 0, "" },
	{ "haswell-ep", "LLC_MISSES:c2:i1:e1:SUP", 0x2c6412e, 0, "" },
	{ "haswell-ep", "LLC_MISSES:PMC1:THRESHOLD=0x2:INVERT:EDGEDETECT:KERNEL", 0x2c7412e, 0,
	  "" },
	{ "haswell-ep", "LONGEST_LAT_CACHE:MISS:c=2:i:e:u:k", 0x2c7412e, 0, "" },
	{ "haswell-ep", "mem_load_uops_retired.l3_miss:upp", 0x4120d1, 0, "load.any_miss" },
	{ "haswell-ep", "L2_LINES_IN:E", 0x4104f1, 0, "" },
	{ "skylake-sp", "SW_PREFETCH:T0:k", 0x420232, 0, "sw_prefetch.t0" },
	{ "haswell-ep", "INSTR_RETIRED_ANY:FIXC0", 0x4100c0, 0, "retired_instructions" },
	{ "haswell-ep", "cycles:uk", 0x43003c, 0, "" },
	{ "ice-lake-sp", "INST_RETIRED.ANY", 0x4100c0, 0, "" },

	/* The profile's name has its wide mask, and Intel's name Intel's. */
	{ "haswell-ep", "read.local_dram", 0x4101b7, 0x780400001, "read.local_dram" },
	{ "haswell-ep", "demand_data_rd.llc_miss.local_dram", 0x4101b7, 0x780400001,
	  "read.local_dram" },
	{ "haswell-ep", "OFFCORE_RESPONSE.DEMAND_DATA_RD.LLC_MISS.LOCAL_DRAM", 0x4101b7,
	  0x600400001, "" },
	{ "haswell-ep", "OFFCORE_RESPONSE_1:DMND_RFO:L3_HIT", 0x4101b7, 0x3f803c0002,
	  "rfo.llc_hit" },
	{ "haswell-ep", "OFFCORE_RESPONSE_0_OPTIONS:PMC0:MATCH0=0x1:MATCH1=0x78040", 0x4101b7,
	  0x780400001, "read.local_dram" },
	{ "haswell-ep", "OFFCORE_RESPONSE:ocr_msr_val=0x10001", 0x4101b7, 0x10001, "" },
	{ "nehalem", "OFFCORE_RESPONSE_0_OPTIONS:PMC2:MATCH0=0x1:MATCH1=0x40", 0x4101b7, 0x4001,
	  "read.local_dram" },
	{ "nehalem", "cpu/event=0xb7,umask=0x01,offcore_rsp=0x1001/", 0x4101b7, 0x1001,
	  "read.remote_fwd" },
	{ "nehalem", "OFFCORE_RESPONSE_0:0x1001", 0x4101b7, 0x1001, "read.remote_fwd" },
	{ "westmere-ep", "cpu/config=0x1bb,config1=0x2001/", 0x4101b7, 0x2001, "read.remote_dram" },
	{ "knights-landing", "cpu/event=0xb7,umask=2,offcore_rsp=0x10100/", 0x4101b7, 0x10100, "" },
	{ "sapphire-rapids", "ocr.demand_data_rd.remote_dram", 0x41012a, 0x730000001,
	  "read.remote_dram" },
	{ "sapphire-rapids", "OFFCORE_RESPONSE_1:READS_TO_CORE_L3_MISS", 0x41012a, 0x3f3fc04477,
	  "all.any_miss" },

	/* One process, and one name with three meanings. */
	{ "nehalem", "OFFCORE_RESPONSE_0:DMND_DATA_RD:LOCAL_DRAM", 0x4101b7, 0x4001,
	  "read.local_dram" },
	{ "westmere", "OFFCORE_RESPONSE_0:DMND_DATA_RD:LOCAL_DRAM", 0x4101b7, 0x2001,
	  "read.local_dram" },
	{ "nehalem", "OFFCORE_RESPONSE_0:LOCAL_DRAM", 0x4101b7, 0x40ff, "" },

	{ "zen3", "LLC_MISSES", 0x415c43, 0, "llc_misses" },
	{ "zen3", "cache-misses", 0x410964, 0, "" },
	{ "zen3", "ls_dmnd_fills_from_sys.mem_io_local", 0x410843, 0, "fill.local_dram" },
	{ "zen5", "cpu/event=0x165,umask=0x08/", 0x100410865, 0, "" },
	{ "zen5", "r100000865", 0x100410865, 0, "" },
	{ "architectural", "r412e", 0x41412e, 0, "llc_misses" },
};

static void every_spelling_gives_its_encoding(void **state)
{
	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(spellings); i++) {
		struct opened opened = opened_new(spellings[i].profile, NULL);
		struct pmu_event event;
		struct error err;

		assert_ok(catalog_resolve(opened.catalog, spellings[i].spelling, &event, &err));

		uint64_t select = family_select(opened.profile->family, &event, 0);

		if (select != spellings[i].select || event.offcore != spellings[i].offcore ||
		    strcmp(role_name(event.role), spellings[i].role) != 0)
			fail_msg("%s gives 0x%" PRIx64 ", mask 0x%" PRIx64 ", role '%s'",
				 spellings[i].spelling, select, event.offcore,
				 role_name(event.role));
		assert_string_equal(event.name, spellings[i].spelling);
		opened_free(&opened);
	}
}

static const struct {
	const char *profile, *spelling, *message;
} refusals[] = {
	{ "haswell-ep", "LLC_MISES", "did you mean LLC_MISSES" },
	{ "haswell-ep", "mem_load_retired.l3_mis", "did you mean MEM_LOAD_UOPS_RETIRED.L3_MISS" },
	{ "haswell-ep", "page-fault5", "did you mean page-faults" },
	{ "haswell-ep", "", "unknown event" },
	{ "haswell-ep", "read", "unknown event" },
	{ "haswell-ep", "LLC_MISSES:z", "unknown event" },
	{ "haswell-ep", "LONGEST_LAT_CACHE:MISS,junk", "unknown event" },
	{ "haswell-ep", "LLC_MISSES:c=256", "up to 0xff" },
	{ "haswell-ep", "LLC-prefetches", "has no event in Linux on this CPU" },
	{ "haswell-ep", "load.llc_hit", "sum of several events" },
	{ "haswell-ep", "UNC_M_CAS_COUNT.RD", "is an uncore event" },
	{ "haswell-ep", "uncore_imc/cas_count_read/", "not the core's PMU" },
	{ "haswell-ep", "UNHALTED_REFERENCE_CYCLES", "fixed counter" },
	{ "haswell-ep", "MEM_TRANS_RETIRED:LOAD_LATENCY:ldlat=4", "precise sampling" },
	{ "haswell-ep", "LONGEST_LAT_CACHE:MISS:intx=1", "upper half" },
	{ "haswell-ep", "skx::LONGEST_LAT_CACHE:MISS", "core PMU of haswell-ep is hsw_ep" },
	{ "haswell-ep", "r01b7", "no mask" },
	{ "haswell-ep", "OFFCORE_RESPONSE_0", "no mask" },
	{ "haswell-ep", "r10000412e", "never sets bits 0x100000000" },
	{ "haswell-ep", "cpu/event=0x2e,umask=0x41", "no closing" },
	{ "haswell-ep", "cpu/event=0x2e/x", "unknown modifier 'x'" },
	{ "haswell-ep", "cpu/umask=0x41/", "no term 'event='" },
	{ "haswell-ep", "cpu/event=2e/", "write hexadecimal with 0x" },
	{ "haswell-ep", "cpu/event=0x2e,umask=0x141/", "umask takes a number up to 0xff" },
	{ "haswell-ep", "cpu/event=0x12e/", "more than 8 bits" },
	{ "haswell-ep", "cpu/event=0x2e,colour=3/", "unknown term 'colour=3'" },
	{ "haswell-ep", "task-clock:c=1", "only :u and :k" },
	{ "sapphire-rapids", "cpu/event=0xb7,umask=0x01,offcore_rsp=0x10001/",
	  "write event=0x2a,umask=0x01" },
	{ "zen3", "cpu/event=0xb7,umask=0x01,offcore_rsp=0x10001/", "no OFFCORE_RSP" },
	{ "zen3", "cpu/event=0x43,any/", "AMD has no" },
	{ "sandy-bridge", "OFFCORE_RESPONSE_0:DMND_DATA_RD:REMOTE_CACHE_FWD", "unknown event" },
};

static void each_mistake_is_named(void **state)
{
	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(refusals); i++) {
		struct opened opened = opened_new(refusals[i].profile, NULL);
		struct pmu_event event;
		struct error err;
		char message[sizeof(err) + 2];

		if (catalog_resolve(opened.catalog, refusals[i].spelling, &event, &err) == 0)
			fail_msg("%s was accepted", refusals[i].spelling);
		snprintf(message, sizeof(message), "%s; %s", err.cause, err.remedy);
		assert_contains(message, refusals[i].message);
		assert_int_equal(err.kind, ERROR_USAGE);
		opened_free(&opened);
	}
}

static void a_list_splits_outside_slashes_and_expands_sums(void **state)
{
	struct opened opened = opened_new("nehalem", NULL);
	struct pmu_event events[6];
	struct error err;
	size_t count = 0;

	(void)state;
	assert_ok(catalog_resolve_list(
		opened.catalog, " cpu/event=0x2e,umask=0x4f,name=refs/ , load.llc_hit:k,faults,cs",
		events, &count, ARRAY_SIZE(events), &err));
	assert_int_equal(count, 5);
	assert_string_equal(events[0].name, "refs");
	assert_string_equal(events[0].role->name, "llc_references");
	assert_true(events[1].umask == 0x04 && events[2].umask == 0x08 &&
		    events[2].rings == RINGS_KERNEL);
	assert_true(events[3].kind == EVENT_SOFTWARE && events[3].rings == RINGS_USER);
	assert_true(events[4].kind == EVENT_SOFTWARE && events[4].rings == RINGS_BOTH);
	assert_int_equal(catalog_resolve_list(opened.catalog, "r412e,r4f2e", events, &count,
					      ARRAY_SIZE(events), &err),
			 -1);
	assert_contains(err.cause, "more than 6 events");
	count = 0;
	assert_int_equal(catalog_resolve_list(opened.catalog, "r412e,,r4f2e", events, &count,
					      ARRAY_SIZE(events), &err),
			 -1);
	assert_contains(err.cause, "empty item");
	opened_free(&opened);
}

static void a_pattern_matches_only_countable_events(void **state)
{
	struct opened opened = opened_new("skylake-sp", NULL);
	struct pmu_event events[8];
	struct error err;
	size_t count = 0;

	(void)state;
	assert_ok(
		catalog_match(opened.catalog, "mem_load_retired.l?_miss", events, &count, 8, &err));
	assert_int_equal(count, 3);
	assert_int_equal(catalog_match(opened.catalog, "MEM_LOAD", events, &count, 8, &err), -1);
	assert_contains(err.cause, "there is room for 5");
	count = 0;
	assert_int_equal(catalog_match(opened.catalog, "FRONTEND_RETIRED", events, &count, 8, &err),
			 -1);
	assert_contains(err.cause, "matches no event");
	opened_free(&opened);
}

/* No name may be mistaken for a modifier, for numbers or for a namesake. */
static void every_listed_name_means_what_is_listed(void **state)
{
	(void)state;
	for (size_t i = 0; profile_name(i); i++) {
		struct opened opened = opened_new(profile_name(i), NULL);
		struct catalog_cursor cursor = { .scope = SCOPE_CORE };
		struct catalog_entry listed, found;
		struct error err;
		int status;

		while ((status = catalog_next(opened.catalog, &cursor, &listed, &err)) > 0)
			if (catalog_parse(opened.catalog, listed.event.name, &found, &err) != 1 ||
			    !entry_same_encoding(&found, &listed))
				fail_msg("%s on %s", listed.event.name, profile_name(i));
		assert_int_equal(status, 0);
		opened_free(&opened);
	}
}

static void random_spellings_are_resolved_or_refused(void **state)
{
	static const char *const pieces[] = { "cpu/",
					      "/",
					      ",",
					      ":",
					      "::",
					      "=",
					      ".",
					      "r",
					      "412e",
					      "0x",
					      "b7",
					      "1",
					      "event=",
					      "umask=",
					      "offcore_rsp=",
					      "name=",
					      "u",
					      "k",
					      "c",
					      "nhm",
					      "LLC_MISSES",
					      "load.llc_hit",
					      "OFFCORE_RESPONSE_0",
					      "MATCH1=",
					      " ",
					      "\xff",
					      "99999999999999999999" };
	struct opened opened = opened_new("nehalem", NULL);
	uint64_t seed = 1;
	size_t accepted = 0;

	(void)state;
	for (size_t round = 0; round < 600; round++) {
		struct pmu_event events[4];
		struct error err = { .cause = "" };
		char text[300] = "";
		size_t count = 0;

		for (size_t left = 1 + rng_next(&seed) % (round % 8 ? 4 : 40); left > 0; left--)
			text_append(text, sizeof(text), "%s",
				    pieces[rng_next(&seed) % ARRAY_SIZE(pieces)]);
		if (catalog_resolve_list(opened.catalog, text, events, &count, 4, &err) < 0)
			assert_true(err.kind == ERROR_USAGE && *err.cause && *err.remedy);
		else
			accepted += count > 0;
	}
	assert_true(accepted > 0);
	opened_free(&opened);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_spelling_gives_its_encoding),
		cmocka_unit_test(each_mistake_is_named),
		cmocka_unit_test(a_list_splits_outside_slashes_and_expands_sums),
		cmocka_unit_test(a_pattern_matches_only_countable_events),
		cmocka_unit_test(every_listed_name_means_what_is_listed),
		cmocka_unit_test(random_spellings_are_resolved_or_refused),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
