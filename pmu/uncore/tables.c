/* From Linux's arch/x86/events/{intel,amd}/uncore*.c, Intel's event lists, LIKWID and PCM. */
#include "pmu/uncore/tables.h"

#include <string.h>

#include "pmu/registers.h"

#define CODE(event, umask) ((uint64_t)(event) | (uint64_t)(umask) << 8)
#define UPPER(value)	   ((uint64_t)(value) << 32) /* an extended umask, or the second filter */

/* An event that counts 64-byte lines. */
#define LINES(name, role, kind, ...) name, role, kind, LINE_BYTES, .configs = { __VA_ARGS__ }

static uint32_t nehalem_base(unsigned box)
{
	(void)box;
	return 0x3b0;
}

static uint32_t skylake_base(unsigned box)
{
	return 0xe00 + 0x10 * box;
}

static uint32_t ice_lake_base(unsigned box)
{
	if (box >= 34)
		return 0xb60 + 0x0e * (box - 34);
	return 0xe00 + 0x0e * (box >= 18 ? box + 1 : box);
}

static uint32_t sapphire_rapids_base(unsigned box)
{
	return 0x2000 + 0x10 * box;
}

static uint32_t zen_base(unsigned box)
{
	(void)box;
	return 0xc0010230;
}

static const struct box_layout nehalem_box = {
	.base = nehalem_base,
	.select = 0x10,
	.step = 1,
	.enable = EVTSEL_EN,
	.global_control = 0x391,
	.fixed_control = 0x395,
};

#define SKYLAKE_STYLE                                                                              \
	.select = 1, .counter = 8, .step = 1, .enable = EVTSEL_EN, .enable_first = true,           \
	.frozen = BIT(8), .count_register = 0x702, .count_mask = MSR_BITS(5, 0)
static const struct box_layout skylake_cha = { skylake_base, SKYLAKE_STYLE, .filter = 6 };
static const struct box_layout ice_lake_cha = { ice_lake_base, SKYLAKE_STYLE };

#define RAPIDS_STYLE sapphire_rapids_base, .select = 2, .counter = 8, .step = 1, .frozen = BIT(0)
static const struct box_layout sapphire_rapids_cha = {
	RAPIDS_STYLE,
	.socket_freeze = 0x2ff0,
	.count_register = 0x2ffe,
	.count_mask = MSR_BITS(31, 0),
};
static const struct box_layout granite_rapids_cha = {
	RAPIDS_STYLE,
	.count_register = 0x3fed,
	.count_mask = MSR_BITS(8, 0),
};

/* The masks select every slice, core and thread. The kernel adds them by itself. */
#define ZEN_STYLE zen_base, .counter = 1, .step = 2, .enable = EVTSEL_EN
static const struct box_layout zen2_l3 = { ZEN_STYLE, .required = 0xff0f000000000000 };
static const struct box_layout zen3_l3 = { ZEN_STYLE, .required = 0x0300c00000000000 };

/* A umask bit for each channel. The kernel's aliases use 0x0f, which takes in partial writes. */
#define CHANNELS(event) CODE(event, 0x01), CODE(event, 0x02), CODE(event, 0x04)
static const struct uncore_row nehalem_events[] = {
	{ LINES("UNC_QMC_NORMAL_READS.ANY", "imc.reads", KIND_MEMORY, CHANNELS(0x2c)),
	  .part = "ch" },
	{ LINES("UNC_QMC_WRITES.FULL.ANY", "imc.writes", KIND_MEMORY, CHANNELS(0x2f)),
	  .part = "ch" },
	{ LINES("UNC_QHL_REQUESTS.LOCAL_READS", "home.reads_local", KIND_MEMORY,
		CODE(0x20, 0x10)) },
	{ LINES("UNC_QHL_REQUESTS.REMOTE_READS", "home.reads_remote", KIND_MEMORY,
		CODE(0x20, 0x04)) },
	{ LINES("UNC_QHL_REQUESTS.LOCAL_WRITES", NULL, KIND_MEMORY, CODE(0x20, 0x20)) },
	{ LINES("UNC_QHL_REQUESTS.REMOTE_WRITES", NULL, KIND_MEMORY, CODE(0x20, 0x08)) },
	{ LINES("UNC_L3_MISS.ANY", "l3.misses", KIND_MEMORY, CODE(0x09, 0x03)) },
	{ LINES("UNC_L3_MISS.READ", NULL, KIND_MEMORY, CODE(0x09, 0x01)) },
	{ LINES("UNC_L3_MISS.WRITE", NULL, KIND_MEMORY, CODE(0x09, 0x02)) },
	{ 0 },
};

/* No source says how many bytes one of these commands moves. */
static const struct uncore_row nehalem_ex_events[] = {
	{ "bbox_cmds_read", "imc.reads", .alias = "bbox_cmds_read", .approximate = true },
	{ "bbox_cmds_write", "imc.writes", .alias = "bbox_cmds_write", .approximate = true },
	{ 0 },
};

/* A desktop's controllers run free. From Tiger Lake on, the kernel lists them by another name. */
static const struct uncore_row client_events[] = {
	{ "data_reads", "imc.reads", KIND_MEMORY, .alias = "data_reads" },
	{ "data_writes", "imc.writes", KIND_MEMORY, .alias = "data_writes" },
	{ "data_read", "imc.reads", KIND_FREE_RUNNING, .alias = "data_read" },
	{ "data_write", "imc.writes", KIND_FREE_RUNNING, .alias = "data_write" },
	{ 0 },
};

#define CAS_READS(...)	LINES("UNC_M_CAS_COUNT.RD", "imc.reads", KIND_MEMORY, __VA_ARGS__)
#define CAS_WRITES(...) LINES("UNC_M_CAS_COUNT.WR", "imc.writes", KIND_MEMORY, __VA_ARGS__)

static const struct uncore_row sandy_bridge_cas[] = {
	{ CAS_READS(CODE(0x04, 0x03)) },
	{ CAS_WRITES(CODE(0x04, 0x0c)) },
	{ 0 },
};

static const struct uncore_row ice_lake_cas[] = {
	{ CAS_READS(CODE(0x04, 0x0f)) },
	{ CAS_WRITES(CODE(0x04, 0x30)) },
	{ 0 },
};

static const struct uncore_row sapphire_rapids_cas[] = {
	{ CAS_READS(CODE(0x05, 0xcf)) },
	{ CAS_WRITES(CODE(0x05, 0xf0)) },
	{ 0 },
};

static const struct uncore_row granite_rapids_cas[] = {
	{ CAS_READS(CODE(0x05, 0xcf), CODE(0x06, 0xcf)), .part = "sch" },
	{ CAS_WRITES(CODE(0x05, 0xf0), CODE(0x06, 0xf0)), .part = "sch" },
	{ 0 },
};

#define EDC_ACCESS(what, umask)                                                                    \
	LINES("UNC_E_EDC_ACCESS." what, NULL, KIND_MCDRAM_TAGS, CODE(0x02, umask))
static const struct uncore_row knights_landing_events[] = {
	{ CAS_READS(CODE(0x03, 0x01)) },
	{ CAS_WRITES(CODE(0x03, 0x02)) },
	{ LINES("UNC_E_RPQ_INSERTS", "edc.reads", KIND_MCDRAM, CODE(0x01, 0x01)) },
	{ LINES("UNC_E_WPQ_INSERTS", "edc.writes", KIND_MCDRAM, CODE(0x02, 0x01)) },
	{ EDC_ACCESS("HIT_CLEAN", 0x01) },
	{ EDC_ACCESS("HIT_DIRTY", 0x02) },
	{ EDC_ACCESS("MISS_CLEAN", 0x04) },
	{ EDC_ACCESS("MISS_DIRTY", 0x08) },
	{ EDC_ACCESS("MISS_INVALID", 0x10) },
	{ 0 },
};

/* The filter holds the opcode of a data read, 0x182. */
#define CBO_MISSES LINES("UNC_C_TOR_INSERTS.MISS_OPCODE", "l3.misses", KIND_CACHE, CODE(0x35, 0x03))
static const struct uncore_row sandy_bridge_cbo[] = {
	{ CBO_MISSES, .config1 = UINT64_C(0x182) << 23 },
	{ 0 },
};

static const struct uncore_row ivy_bridge_cbo[] = {
	{ CBO_MISSES, .config1 = UPPER(0x182 << 20) },
	{ 0 },
};

static const struct uncore_row home_agent_events[] = {
	{ LINES("UNC_H_REQUESTS.READS_LOCAL", "home.reads_local", KIND_HOME, CODE(0x01, 0x01)) },
	{ LINES("UNC_H_REQUESTS.READS_REMOTE", "home.reads_remote", KIND_HOME, CODE(0x01, 0x02)) },
	{ LINES("UNC_H_REQUESTS.WRITES_LOCAL", NULL, KIND_HOME, CODE(0x01, 0x04)) },
	{ LINES("UNC_H_REQUESTS.WRITES_REMOTE", NULL, KIND_HOME, CODE(0x01, 0x08)) },
	{ 0 },
};

#define CHA(name, role, config) LINES("UNC_CHA_" name, role, KIND_CACHE, config)
static const struct uncore_row cha_requests[] = {
	{ CHA("REQUESTS.READS_LOCAL", "home.reads_local", CODE(0x50, 0x01)) },
	{ CHA("REQUESTS.READS_REMOTE", "home.reads_remote", CODE(0x50, 0x02)) },
	{ CHA("REQUESTS.WRITES_LOCAL", NULL, CODE(0x50, 0x04)) },
	{ CHA("REQUESTS.WRITES_REMOTE", NULL, CODE(0x50, 0x08)) },
	{ 0 },
};

/* What a CHA sends on to the controllers: the nearest that an MSR gets to their own counts. */
static const struct uncore_row cha_stand_ins[] = {
	{ CHA("IMC_READS_COUNT.NORMAL", "imc.reads", CODE(0x59, 0x01)), .approximate = true },
	{ CHA("IMC_WRITES_COUNT.FULL", "imc.writes", CODE(0x5b, 0x01)), .approximate = true },
	{ 0 },
};

#define TOR(suffix, role, config) CHA("TOR_INSERTS.IA_MISS_DRD" suffix, role, config)
static const struct uncore_row skylake_tor[] = {
	{ TOR("", "l3.misses", CODE(0x35, 0x21)), .config1 = UPPER(0x40433) },
	{ TOR("_LOCAL", NULL, CODE(0x35, 0x21)), .config1 = UPPER(0x40432) },
	{ TOR("_REMOTE", NULL, CODE(0x35, 0x21)), .config1 = UPPER(0x40431) },
	{ 0 },
};

static const struct uncore_row ice_lake_tor[] = {
	{ TOR("", "l3.misses", CODE(0x35, 0x01) | UPPER(0xc817fe)) },
	{ TOR("_LOCAL", NULL, CODE(0x35, 0x01) | UPPER(0xc816fe)) },
	{ TOR("_REMOTE", NULL, CODE(0x35, 0x01) | UPPER(0xc8177e)) },
	{ 0 },
};

/* These include requests that only change a line's state, and so move no data. */
static const struct uncore_row zen_l3_events[] = {
	{ "l3_lookup_state.l3_miss", "l3.misses", KIND_CACHE, .configs = { CODE(0x04, 0x01) } },
	{ "l3_lookup_state.all", NULL, KIND_CACHE, .configs = { CODE(0x04, 0xff) } },
	{ 0 },
};

static const struct uncore_row zen1_l3_events[] = {
	{ "l3_comb_clstr_state.request_miss", "l3.misses", KIND_CACHE,
	  .configs = { CODE(0x06, 0x01) } },
	{ "l3_lookup_state.all", NULL, KIND_CACHE, .configs = { CODE(0x04, 0xff) } },
	{ 0 },
};

/* Reads and writes together. Event bits above 7 go to the upper half. */
#define FABRIC(c)                                                                                  \
	LINES("dram_channel_data_controller_" #c, NULL, KIND_HOME,                                 \
	      CODE(0x07 + 0x40 * ((c) % 4), 0x38) | UPPER((c) / 4)),                               \
		.approximate = true
static const struct uncore_row zen2_fabric[] = {
	{ FABRIC(0) }, { FABRIC(1) }, { FABRIC(2) }, { FABRIC(3) }, { FABRIC(4) },
	{ FABRIC(5) }, { FABRIC(6) }, { FABRIC(7) }, { 0 },
};

static const struct uncore_row zen4_cas[] = {
	{ LINES("umc_cas_cmd.rd", "imc.reads", KIND_MEMORY, CODE(0x0a, 1)) },
	{ LINES("umc_cas_cmd.wr", "imc.writes", KIND_MEMORY, CODE(0x0a, 2)) },
	{ 0 },
};

#define IMC(slots) [KIND_MEMORY] = { "uncore_imc", 4, slots, NULL }
#define CBO_AND_HA                                                                                 \
	[KIND_CACHE] = { "uncore_cbox", 4, 0, NULL }, [KIND_HOME] = { "uncore_ha", 4, 0, NULL }
#define CHAS(slots, layout) [KIND_CACHE] = { "uncore_cha", 4, slots, &(layout) }
#define ZEN(layout, fabrics)                                                                       \
	[KIND_CACHE] = { "amd_l3", 6, 0, &(layout) }, [KIND_HOME] = { "amd_df", fabrics, 0, NULL }
#define CLIENT_IMC                                                                                 \
	[KIND_MEMORY] = { "uncore_imc", 2, 0, NULL }, [KIND_FREE_RUNNING] = {                      \
		"uncore_imc_free_running", 3, 0, NULL                                              \
	}
#define UMC [KIND_MEMORY] = { "amd_umc", 4, 0, NULL }
#define FREEZE(reg, freeze, unfreeze)                                                              \
	{                                                                                          \
		reg, BIT(freeze), BIT(unfreeze), CODE(0x00, 0x00)                                  \
	}

static const struct uncore_family families[] = {
	{ "nehalem",
	  { [KIND_MEMORY] = { "uncore", 8, 0, &nehalem_box } },
	  { nehalem_events },
	  .freeze = { 0 } },
	{ "nehalem-ex",
	  { [KIND_MEMORY] = { "uncore_mbox", 6, 2, NULL } },
	  { nehalem_ex_events },
	  .freeze = { 0 } },
	{ "sandy-bridge-ep",
	  { IMC(4), CBO_AND_HA },
	  { sandy_bridge_cas, sandy_bridge_cbo },
	  .freeze = { 0 } },
	{ "ivy-bridge-ep",
	  { IMC(8), CBO_AND_HA },
	  { sandy_bridge_cas, ivy_bridge_cbo, home_agent_events },
	  .freeze = FREEZE(0xc00, 31, 29) },
	{ "haswell-ep",
	  { IMC(8), CBO_AND_HA },
	  { sandy_bridge_cas, ivy_bridge_cbo, home_agent_events },
	  .freeze = FREEZE(0x700, 31, 29) },
	{ "knights-landing",
	  { IMC(6), [KIND_MCDRAM] = { "uncore_edc_eclk", 4, 8, NULL },
	    [KIND_MCDRAM_TAGS] = { "uncore_edc_uclk", 4, 8, NULL } },
	  { knights_landing_events },
	  .freeze = FREEZE(0x700, 63, 61) },
	{ "skylake-sp",
	  { IMC(6), CHAS(28, skylake_cha) },
	  { sandy_bridge_cas, cha_requests, cha_stand_ins, skylake_tor },
	  .freeze = FREEZE(0x700, 63, 61) },
	{ "ice-lake-sp",
	  { IMC(12), CHAS(40, ice_lake_cha) },
	  { ice_lake_cas, cha_requests, cha_stand_ins, ice_lake_tor },
	  .freeze = FREEZE(0x700, 63, 61) },
	{ "sapphire-rapids",
	  { IMC(0), CHAS(64, sapphire_rapids_cha) },
	  { sapphire_rapids_cas, cha_requests, cha_stand_ins, ice_lake_tor },
	  .freeze = { 0x2ff0, BIT(0), 0, CODE(0x01, 0x00) } },
	{ "granite-rapids",
	  { IMC(0), CHAS(128, granite_rapids_cha) },
	  { granite_rapids_cas, cha_requests, ice_lake_tor },
	  .freeze = { 0 } },
	{ "sierra-forest",
	  { IMC(0), CHAS(128, granite_rapids_cha) },
	  { granite_rapids_cas, cha_requests },
	  .freeze = { 0 } },
	{ "client", { CLIENT_IMC }, { client_events }, .freeze = { 0 } },
	{ "client-with-cache", { CLIENT_IMC }, { client_events }, .may_hide_a_cache = true },
	{ "zen", { ZEN(zen2_l3, 4) }, { zen1_l3_events }, .freeze = { 0 } },
	{ "zen2", { ZEN(zen2_l3, 4) }, { zen_l3_events, zen2_fabric }, .freeze = { 0 } },
	{ "zen3", { ZEN(zen3_l3, 4) }, { zen_l3_events, zen2_fabric }, .freeze = { 0 } },
	{ "zen4", { ZEN(zen3_l3, 16), UMC }, { zen_l3_events, zen4_cas }, .freeze = { 0 } },
	{ "zen5", { ZEN(zen3_l3, 16), UMC }, { zen_l3_events, zen4_cas }, .freeze = { 0 } },
};

const struct uncore_family *uncore_family_at(size_t index)
{
	return index < ARRAY_SIZE(families) ? &families[index] : NULL;
}

const struct uncore_family *uncore_family_find(const char *name)
{
	for (size_t i = 0; name && i < ARRAY_SIZE(families); i++)
		if (strcmp(families[i].name, name) == 0)
			return &families[i];
	return NULL;
}

const struct uncore_row *uncore_row_at(const struct uncore_family *family, size_t index)
{
	for (size_t i = 0; family && i < ARRAY_SIZE(family->tables); i++)
		for (const struct uncore_row *row = family->tables[i]; row && row->name; row++)
			if (index-- == 0)
				return row;
	return NULL;
}
