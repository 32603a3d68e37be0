/* The uncore boxes: registers, events and sysfs files. Sources: Linux's drivers, Intel's lists. */
#include "msr/sim/model.h"

/* Rows name only the columns that they need. */
#pragma GCC diagnostic ignored "-Wmissing-field-initializers"

#define READ	(BIT(TRANSFER_LOCAL_READ) | BIT(TRANSFER_REMOTE_READ))
#define WRITE	BIT(TRANSFER_WRITE)
#define PARTIAL BIT(TRANSFER_PARTIAL_WRITE)
#define ENABLE	BIT(22)

/* Event, unit mask, edge, enable, invert and threshold. */
#define PLAIN_SELECT (MSR_BITS(15, 0) | BIT(18) | MSR_BITS(31, 22))

/* clang-format off */
#define CHANNEL(event, umask, transfers, number)                                                   \
	{ event, umask, transfers, .viewpoint = AT_CHANNEL, .channel = (number) }

#define HOME_REQUESTS(event)                                                                       \
	{ event, 0x01, HOME_READS, LLC_MISS, LOCAL, AT_HOME },                                     \
	{ event, 0x02, HOME_READS, LLC_MISS, REMOTE, AT_HOME },                                    \
	{ event, 0x04, WRITES, DRAM, LOCAL, AT_HOME },                                             \
	{ event, 0x08, WRITES, DRAM, REMOTE, AT_HOME }

#define CHA_RULES                                                                                  \
	HOME_REQUESTS(0x50),                                                                       \
	{ 0x54, 0x01, BIT(DIRECTORY_UPDATE), .viewpoint = AT_HOME },                               \
	{ 0x59, 0x01, HOME_READS, DRAM, .viewpoint = AT_CONTROLLER },                              \
	{ 0x5b, 0x01, WRITES, DRAM, .viewpoint = AT_CONTROLLER }

/* TOR_INSERTS: the filter names an opcode, and has one bit for each home. */
#define TOR_MISSES(umask, kinds, field, opcode, local, remote)                                     \
	{ 0x35, umask, kinds, LLC_MISS, LOCAL,                                                     \
	  .filter_mask = (field) | (local), .filter = (opcode) | (local) },                        \
	{ 0x35, umask, kinds, LLC_MISS, REMOTE,                                                    \
	  .filter_mask = (field) | (remote), .filter = (opcode) | (remote) }

#define PLAIN_FORMATS                                                                              \
	{ "event", "config:0-7" }, { "edge", "config:18" }, { "inv", "config:23" }

#define CAS_ALIAS(name, terms)                                                                     \
	{ name, terms }, { name ".scale", "6.103515625e-5" }, { name ".unit", "MiB" }

static const struct sysfs_file no_files[] = { { 0 } };

static const struct sysfs_file plain_formats[] = {
	PLAIN_FORMATS, { "umask", "config:8-15" }, { "thresh", "config:24-31" }, { 0 },
};

static const struct rule clock_only[] = { { 0x00, 0x00, BIT(CYCLE) }, { 0 } };

/* Nehalem and Westmere */

static const struct rule nehalem_rules[] = {
	{ 0x06, 0x04, FETCHES & ~RFOS, FAR_CACHE, REMOTE, AT_FORWARDER },
	{ 0x06, 0x08, RFOS, FAR_CACHE, REMOTE, AT_FORWARDER },
	{ 0x07, 0x04, FETCHES & ~RFOS, FAR_CACHE, LOCAL, AT_FORWARDER },
	{ 0x07, 0x08, RFOS, FAR_CACHE, LOCAL, AT_FORWARDER },
	{ 0x08, 0x01, FETCHES & ~RFOS, L3_HIT },
	{ 0x08, 0x02, RFOS, L3_HIT },
	{ 0x09, 0x01, FETCHES & ~RFOS, LLC_MISS },
	{ 0x09, 0x02, RFOS, LLC_MISS },
	{ 0x20, 0x04, FETCHES, LLC_MISS, REMOTE, AT_HOME },
	{ 0x20, 0x08, WRITES, DRAM, REMOTE, AT_HOME },
	{ 0x20, 0x10, FETCHES, LLC_MISS, LOCAL, AT_HOME },
	{ 0x20, 0x20, WRITES, DRAM, LOCAL, AT_HOME },
	CHANNEL(0x2c, 0x01, READ, 0), CHANNEL(0x2f, 0x01, WRITE, 0), CHANNEL(0x2f, 0x08, PARTIAL, 0),
	CHANNEL(0x2c, 0x02, READ, 1), CHANNEL(0x2f, 0x02, WRITE, 1), CHANNEL(0x2f, 0x10, PARTIAL, 1),
	CHANNEL(0x2c, 0x04, READ, 2), CHANNEL(0x2f, 0x04, WRITE, 2), CHANNEL(0x2f, 0x20, PARTIAL, 2),
	{ 0 },
};

static const struct sysfs_file nehalem_formats[] = {
	PLAIN_FORMATS, { "umask", "config:8-15" }, { "cmask", "config:24-31" }, { 0 },
};

static const struct sysfs_file nehalem_events[] = {
	{ "qmc_normal_reads_any", "event=0x2c,umask=0x0f" },
	{ "qmc_writes_full_any", "event=0x2f,umask=0x0f" },
	{ "qhl_request_local_reads", "event=0x20,umask=0x10" },
	{ "qhl_request_local_writes", "event=0x20,umask=0x20" },
	{ "qhl_request_remote_reads", "event=0x20,umask=0x04" },
	{ "qhl_request_remote_writes", "event=0x20,umask=0x08" },
	{ 0 },
};

const struct box_type sim_nehalem_uncore = {
	"uncore", BOX_PACKAGE, .counters = 8,
	.select_valid = PLAIN_SELECT | BIT(17) | BIT(20), .enable = ENABLE,
	.msrs = { .select = 0x3c0, .counter = 0x3b0, .counter_step = 1,
		  .global = 0x391, .global_enables = true },
	.rules = nehalem_rules, .formats = nehalem_formats, .events = nehalem_events,
};

/* Haswell-EP to Cascade Lake */

/* A partial write costs an underfill read. */
static const struct rule cas_rules[] = {
	{ 0x00, 0x00, BIT(CYCLE) },
	CHANNEL(0x04, 0x01, READ, 0),
	CHANNEL(0x04, 0x02, PARTIAL, 0),
	CHANNEL(0x04, 0x04, WRITE | PARTIAL, 0),
	{ 0 },
};

static const struct sysfs_file cas_events[] = {
	{ "clockticks", "event=0x00,umask=0x00" },
	CAS_ALIAS("cas_count_read", "event=0x04,umask=0x03"),
	CAS_ALIAS("cas_count_write", "event=0x04,umask=0x0c"),
	{ 0 },
};

const struct box_type sim_haswell_imc = {
	"uncore_imc", BOX_CHANNEL, 4, .counters = 4, .select_valid = PLAIN_SELECT, .enable = ENABLE,
	.rules = cas_rules, .formats = plain_formats, .events = cas_events,
};

static const struct rule home_agent_rules[] = {
	{ 0x00, 0x00, BIT(CYCLE) },
	HOME_REQUESTS(0x01),
	{ 0 },
};

const struct box_type sim_haswell_ha = {
	"uncore_ha", BOX_SLICE, 1, .counters = 4, .select_valid = PLAIN_SELECT, .enable = ENABLE,
	.rules = home_agent_rules, .formats = plain_formats, .events = no_files,
};

/* The second filter holds the opcode. Without its local or remote bit, a unit mask means both. */
#define CBO_MISSES(kinds, opcode)                                                                  \
	{ 0x35, 0x03, kinds, LLC_MISS, LOCAL, .filter_mask = 0x1ff00000, .filter = (opcode) << 20, \
	  .unless = 0x80 },                                                                        \
	{ 0x35, 0x03, kinds, LLC_MISS, REMOTE, .filter_mask = 0x1ff00000,                          \
	  .filter = (opcode) << 20, .unless = 0x20 }

static const struct rule haswell_cbo_rules[] = {
	{ 0x00, 0x00, BIT(CYCLE) },
	CBO_MISSES(L1_READS | BIT(L2_PREFETCH), 0x182),
	CBO_MISSES(RFOS, 0x180),
	{ 0 },
};

static const struct sysfs_file haswell_cbo_formats[] = {
	PLAIN_FORMATS, { "umask", "config:8-15" }, { "thresh", "config:24-31" },
	{ "filter_opc", "config1:52-60" },
	{ 0 },
};

const struct box_type sim_haswell_cbo = {
	"uncore_cbox", BOX_SLICE, 8, .counters = 4,
	.select_valid = PLAIN_SELECT | BIT(17) | BIT(19), .enable = ENABLE,
	.msrs = { .control = 0xe00, .select = 0xe01, .filter = 0xe05, .filters = 2,
		  .counter = 0xe08, .counter_step = 1, .box_step = 0x10,
		  .control_valid = 0x30103, .freeze = BIT(8),
		  .clear_selects = BIT(0), .clear_counters = BIT(1),
		  .global = 0x700, .global_freeze = BIT(31), .global_unfreeze = BIT(29) },
	.rules = haswell_cbo_rules, .formats = haswell_cbo_formats, .events = no_files,
};

const struct box_type sim_skylake_imc = {
	"uncore_imc", BOX_CHANNEL, 6, .counters = 4, .select_valid = PLAIN_SELECT, .enable = ENABLE,
	.rules = cas_rules, .formats = plain_formats, .events = cas_events,
};

static const struct rule skylake_cha_rules[] = {
	{ 0x00, 0x00, BIT(CYCLE) },
	CHA_RULES,
	TOR_MISSES(0x21, L1_READS | BIT(L2_PREFETCH), 0x7fe30, 0x40430, 0x2, 0x1),
	TOR_MISSES(0x21, RFOS, 0x7fe30, 0x40030, 0x2, 0x1),
	{ 0 },
};

static const struct sysfs_file skylake_cha_formats[] = {
	PLAIN_FORMATS, { "umask", "config:8-15" }, { "thresh", "config:24-31" },
	{ "filter_rem", "config1:32" }, { "filter_loc", "config1:33" },
	{ "filter_nm", "config1:36" }, { "filter_not_nm", "config1:37" },
	{ "filter_opc0", "config1:41-50" },
	{ 0 },
};

const struct box_type sim_skylake_cha = {
	"uncore_cha", BOX_SLICE, 18, .counters = 4,
	.select_valid = PLAIN_SELECT | BIT(17) | BIT(19) | BIT(20), .enable = ENABLE,
	.msrs = { .control = 0xe00, .select = 0xe01, .filter = 0xe05, .filters = 2,
		  .counter = 0xe08, .counter_step = 1, .box_step = 0x10,
		  .control_valid = 0x30103, .freeze = BIT(8),
		  .clear_selects = BIT(0), .clear_counters = BIT(1),
		  .global = 0x700, .global_freeze = BIT(63), .global_unfreeze = BIT(61),
		  .box_count = 0x702 },
	.rules = skylake_cha_rules, .formats = skylake_cha_formats, .events = no_files,
};

/* Sapphire Rapids, whose selects have no enable bit */

static const struct rule sapphire_cas_rules[] = {
	{ 0x01, 0x00, BIT(CYCLE) },
	{ 0x01, 0x01, BIT(CYCLE) },
	CHANNEL(0x05, 0xc1, READ, 0),
	CHANNEL(0x05, 0xc4, PARTIAL, 0),
	CHANNEL(0x05, 0xf0, WRITE | PARTIAL, 0),
	{ 0 },
};

static const struct sysfs_file sapphire_cas_events[] = {
	{ "clockticks", "event=0x01,umask=0x00" },
	CAS_ALIAS("cas_count_read", "event=0x05,umask=0xcf"),
	CAS_ALIAS("cas_count_write", "event=0x05,umask=0xf0"),
	{ 0 },
};

const struct box_type sim_sapphire_imc = {
	"uncore_imc", BOX_CHANNEL, 8, .counters = 4, .select_valid = PLAIN_SELECT & ~ENABLE,
	.rules = sapphire_cas_rules, .formats = plain_formats, .events = sapphire_cas_events,
};

static const struct rule free_running_rules[] = { { 0xff, 0x10, BIT(CYCLE) }, { 0 } };
static const struct sysfs_file free_running_events[] = {
	{ "dclk", "event=0xff,umask=0x10" },
	{ 0 },
};

const struct box_type sim_sapphire_free_running = {
	"uncore_imc_free_running", BOX_PACKAGE, 4, .counters = 1, .select_valid = MSR_BITS(15, 0),
	.rules = free_running_rules, .formats = plain_formats, .events = free_running_events,
};

/* Alder Lake: the kernel has aliases only for the counters that run free. */
static const struct rule alder_cas_rules[] = {
	CHANNEL(0x22, 0x00, READ, 0), CHANNEL(0x23, 0x00, WRITE | PARTIAL, 0), { 0 },
};

const struct box_type sim_alder_imc = {
	"uncore_imc", BOX_CHANNEL, 2, .counters = 5, .select_valid = MSR_BITS(11, 0) | BIT(18),
	.rules = alder_cas_rules, .formats = plain_formats, .events = no_files,
};

static const struct rule alder_free_rules[] = {
	CHANNEL(0xff, 0x20, READ, 0), CHANNEL(0xff, 0x30, WRITE | PARTIAL, 0), { 0 },
};

static const struct sysfs_file alder_free_events[] = {
	CAS_ALIAS("data_read", "event=0xff,umask=0x20"),
	CAS_ALIAS("data_write", "event=0xff,umask=0x30"),
	{ 0 },
};

const struct box_type sim_alder_free_running = {
	"uncore_imc_free_running", BOX_CHANNEL, 2, .counters = 3, .select_valid = MSR_BITS(15, 0),
	.rules = alder_free_rules, .formats = plain_formats, .events = alder_free_events,
	.numbered_umasks = true,
};

static const struct rule sapphire_cha_rules[] = {
	{ 0x01, 0x00, BIT(CYCLE) },
	CHA_RULES,
	TOR_MISSES(0x01, L1_READS, 0xfffe7f, 0xc8167e, 0x80, 0x100),
	TOR_MISSES(0x01, BIT(L2_PREFETCH), 0xfffe7f, 0xc8967e, 0x80, 0x100),
	TOR_MISSES(0x01, BIT(STORE), 0xfffe7f, 0xc8067e, 0x80, 0x100),
	TOR_MISSES(0x01, BIT(STORE_ITOM), 0xfffe7f, 0xcc467e, 0x80, 0x100),
	TOR_MISSES(0x01, BIT(L3_PREFETCH), 0xfffe7f, 0xccd67e, 0x80, 0x100),
	TOR_MISSES(0x01, BIT(L3_PREFETCH_RFO), 0xfffe7f, 0xccc67e, 0x80, 0x100),
	{ 0x50, 0x10, BIT(STORE_ITOM), LLC_MISS, LOCAL, AT_HOME },
	{ 0x50, 0x20, BIT(STORE_ITOM), LLC_MISS, REMOTE, AT_HOME },
	{ 0 },
};

static const struct sysfs_file sapphire_cha_formats[] = {
	PLAIN_FORMATS, { "umask", "config:8-15,32-63" }, { "thresh", "config:24-31" }, { 0 },
};

#define SAPPHIRE_CHA(...)                                                                          \
	"uncore_cha", BOX_SLICE, 12, .counters = 4,                                                \
	.select_valid = (PLAIN_SELECT & ~ENABLE) | MSR_BITS(17, 16) | MSR_BITS(63, 32),            \
	.extension = MSR_BITS(63, 32),                                                             \
	.msrs = { .control = 0x2000, .select = 0x2002, .filter = 0x200e, .filters = 1,             \
		  .counter = 0x2008, .counter_step = 1, .box_step = 0x10,                          \
		  .control_valid = 0x301, .freeze = BIT(0),                                        \
		  .clear_selects = BIT(8), .clear_counters = BIT(9), __VA_ARGS__ },                \
	.rules = sapphire_cha_rules, .formats = sapphire_cha_formats, .events = no_files

const struct box_type sim_sapphire_cha = {
	SAPPHIRE_CHA(.global = 0x2ff0, .global_freeze = BIT(0), .box_count = 0x2ffe),
};

/* Granite Rapids, where each half of a channel has its own event */

const struct box_type sim_granite_cha = { SAPPHIRE_CHA(.box_count = 0x3fed) };

static const struct rule granite_cas_rules[] = {
	{ 0x01, 0x00, BIT(CYCLE) },
	{ 0x01, 0x01, BIT(CYCLE) },
	CHANNEL(0x05, 0xc1, READ, 0), CHANNEL(0x06, 0xc1, READ, 1),
	CHANNEL(0x05, 0xc4, PARTIAL, 0), CHANNEL(0x06, 0xc4, PARTIAL, 1),
	CHANNEL(0x05, 0xf0, WRITE | PARTIAL, 0), CHANNEL(0x06, 0xf0, WRITE | PARTIAL, 1),
	{ 0 },
};

static const struct sysfs_file granite_cas_events[] = {
	{ "clockticks", "event=0x01,umask=0x00" },
	CAS_ALIAS("cas_count_read_sch0", "event=0x05,umask=0xcf"),
	CAS_ALIAS("cas_count_read_sch1", "event=0x06,umask=0xcf"),
	CAS_ALIAS("cas_count_write_sch0", "event=0x05,umask=0xf0"),
	CAS_ALIAS("cas_count_write_sch1", "event=0x06,umask=0xf0"),
	{ 0 },
};

const struct box_type sim_granite_imc = {
	"uncore_imc", BOX_CHANNEL, 12, .counters = 4, .select_valid = PLAIN_SELECT & ~ENABLE,
	.sub_channels = true,
	.rules = granite_cas_rules, .formats = plain_formats, .events = granite_cas_events,
};

/* Knights Landing in flat mode: the kernel names no event, and EDC_ACCESS stays at zero */

static const struct rule knights_cas_rules[] = {
	{ 0x00, 0x00, BIT(CYCLE) },
	CHANNEL(0x03, 0x01, READ, 0),
	CHANNEL(0x03, 0x02, WRITE | PARTIAL, 0),
	{ 0 },
};

static const struct rule knights_edc_rules[] = {
	{ 0x00, 0x00, BIT(CYCLE) },
	CHANNEL(0x01, 0x01, READ, 0),
	CHANNEL(0x02, 0x01, WRITE | PARTIAL, 0),
	{ 0 },
};

#define KNIGHTS_BOX(table)                                                                         \
	.counters = 4, .select_valid = PLAIN_SELECT, .enable = ENABLE, .rules = (table),           \
	.formats = plain_formats, .events = no_files

const struct box_type sim_knights_imc = {
	"uncore_imc", BOX_CHANNEL, 6, KNIGHTS_BOX(knights_cas_rules),
};
const struct box_type sim_knights_imc_uclk = {
	"uncore_imc_uclk", BOX_PACKAGE, 2, KNIGHTS_BOX(clock_only),
};
const struct box_type sim_knights_edc = {
	"uncore_edc_eclk", BOX_CHANNEL, 8, .first_channel = 6, KNIGHTS_BOX(knights_edc_rules),
};
const struct box_type sim_knights_edc_uclk = {
	"uncore_edc_uclk", BOX_PACKAGE, 8, KNIGHTS_BOX(clock_only),
};

/* Zen */

static const struct rule zen3_l3_rules[] = {
	{ 0x04, 0x01, FETCHES, LLC_MISS },
	{ 0x04, 0xfe, FETCHES, L3_HIT },
	{ 0 },
};

static const struct sysfs_file zen3_l3_formats[] = {
	{ "event", "config:0-7" }, { "umask", "config:8-15" }, { "coreid", "config:42-44" },
	{ "enallslices", "config:46" }, { "enallcores", "config:47" },
	{ "sliceid", "config:48-50" }, { "threadmask", "config:56-57" },
	{ 0 },
};

static const struct rule zen2_l3_rules[] = {
	{ 0x04, 0x01, FETCHES, LLC_MISS },
	{ 0x04, 0xfe, FETCHES, L3_HIT },
	{ 0x06, 0x01, FETCHES, LLC_MISS },
	{ 0 },
};

static const struct sysfs_file zen2_l3_formats[] = {
	{ "event", "config:0-7" }, { "umask", "config:8-15" }, { "slicemask", "config:48-51" },
	{ "threadmask", "config:56-63" },
	{ 0 },
};

const struct box_type sim_zen2_l3 = {
	"amd_l3", BOX_DOMAIN, .counters = 6, .enable = ENABLE,
	.select_valid = MSR_BITS(15, 0) | ENABLE | MSR_BITS(51, 48) | MSR_BITS(63, 56),
	.required = MSR_BITS(51, 48) | MSR_BITS(63, 56),
	.msrs = { .select = 0xc0010230, .counter = 0xc0010231, .counter_step = 2 },
	.rules = zen2_l3_rules, .formats = zen2_l3_formats, .events = no_files,
};

const struct box_type sim_zen3_l3 = {
	"amd_l3", BOX_DOMAIN, .counters = 6, .enable = ENABLE,
	.select_valid = MSR_BITS(15, 0) | ENABLE | MSR_BITS(44, 42) | MSR_BITS(50, 46) |
			MSR_BITS(57, 56),
	.required = MSR_BITS(47, 46) | MSR_BITS(57, 56),
	.msrs = { .select = 0xc0010230, .counter = 0xc0010231, .counter_step = 2 },
	.rules = zen3_l3_rules, .formats = zen3_l3_formats, .events = no_files,
};

#define FABRIC_CHANNEL(c) CHANNEL(0x07 + 0x40 * (c), 0x38, READ | WRITE | PARTIAL, c)

static const struct rule zen3_fabric_rules[] = {
	FABRIC_CHANNEL(0), FABRIC_CHANNEL(1), FABRIC_CHANNEL(2), FABRIC_CHANNEL(3),
	FABRIC_CHANNEL(4), FABRIC_CHANNEL(5), FABRIC_CHANNEL(6), FABRIC_CHANNEL(7),
	{ 0 },
};

static const struct sysfs_file zen3_fabric_formats[] = {
	{ "event", "config:0-7,32-35,59-60" }, { "umask", "config:8-15" }, { 0 },
};

const struct box_type sim_zen3_fabric = {
	"amd_df", BOX_PACKAGE, .counters = 4, .enable = ENABLE,
	.select_valid = MSR_BITS(15, 0) | ENABLE | MSR_BITS(35, 32) | MSR_BITS(60, 59),
	.event_high = MSR_BITS(35, 32),
	.msrs = { .select = 0xc0010240, .counter = 0xc0010241, .counter_step = 2 },
	.rules = zen3_fabric_rules, .formats = zen3_fabric_formats, .events = no_files,
};

/* Read beats. Unit-mask bits 10 and 11 admit requests from this socket and from the other. */
#define BEATS(c, transfer, socket)                                                                 \
	{ 0x1f + 0x40 * (c), 0xfe, BIT(transfer), .viewpoint = AT_CHANNEL, .channel = (c),         \
	  .filter_mask = (socket), .filter = (socket), .unless = 0x01 }
#define READ_BEATS(c) BEATS(c, TRANSFER_LOCAL_READ, 0x7), BEATS(c, TRANSFER_REMOTE_READ, 0xb)

static const struct rule zen5_fabric_rules[] = {
	READ_BEATS(0), READ_BEATS(1), READ_BEATS(2), READ_BEATS(3), READ_BEATS(4), READ_BEATS(5),
	READ_BEATS(6), READ_BEATS(7), READ_BEATS(8), READ_BEATS(9), READ_BEATS(10), READ_BEATS(11),
	{ 0 },
};

static const struct sysfs_file zen5_fabric_formats[] = {
	{ "event", "config:0-7,32-37" }, { "umask", "config:8-15,24-27" }, { 0 },
};

const struct box_type sim_zen5_fabric = {
	"amd_df", BOX_PACKAGE, .counters = 8, .enable = ENABLE, .no_threshold = true,
	.select_valid = MSR_BITS(15, 0) | ENABLE | MSR_BITS(27, 24) | MSR_BITS(37, 32),
	.event_high = MSR_BITS(37, 32), .extension = MSR_BITS(27, 24),
	.msrs = { .select = 0xc0010240, .counter = 0xc0010241, .counter_step = 2 },
	.rules = zen5_fabric_rules, .formats = zen5_fabric_formats, .events = no_files,
};

static const struct rule umc_rules[] = {
	{ 0x00, 0x00, BIT(CYCLE) },
	CHANNEL(0x0a, 0x00, READ | WRITE | PARTIAL, 0),
	CHANNEL(0x0a, 0x01, READ, 0),
	CHANNEL(0x0a, 0x02, WRITE | PARTIAL, 0),
	{ 0 },
};

static const struct sysfs_file umc_formats[] = {
	{ "event", "config:0-7" }, { "rdwrmask", "config:8-9" }, { 0 },
};

const struct box_type sim_zen5_umc = {
	"amd_umc", BOX_CHANNEL, 12, .counters = 4, .enable = BIT(31), .no_threshold = true,
	.select_valid = MSR_BITS(9, 0) | BIT(31), .pmu_a_package = true,
	.msrs = { .select = 0xc0010800, .counter = 0xc0010801, .counter_step = 2, .box_step = 8 },
	.rules = umc_rules, .formats = umc_formats, .events = no_files,
};
/* clang-format on */
