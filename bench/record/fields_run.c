/* The keys of a run, but for its measurements. */
#include "bench/model/run.h"
#include "bench/record/tables.h"

/* clang-format off */
#define STRUCT struct hardware
static TABLE(hardware_table,
	FIELD("vendor", vendor, ALWAYS),
	FIELD("family", family, ALWAYS),
	FIELD("model", model, ALWAYS),
	FIELD("stepping", stepping, ALWAYS),
	FIELD("hypervisor", hypervisor, ALWAYS),
	FIELD("pmu_version", pmu_version, ALWAYS),
	FIELD("counters", counters, ALWAYS),
	FIELD("packages", packages, ALWAYS),
	FIELD("nodes", nodes, ALWAYS),
	FIELD("nodes_per_package", nodes_per_package, ALWAYS),
	FIELD("cpus", cpus, ALWAYS),
	FIELD("smt", smt, ALWAYS),
	FIELD("l1_bytes", l1_bytes, ALWAYS),
	FIELD("l2_bytes", l2_bytes, ALWAYS),
	FIELD("l3_bytes", l3_bytes, ALWAYS),
	FIELD("microcode", microcode, ALWAYS),
	FIELD("bios", bios, ALWAYS),
	FIELD("kernel", kernel, ALWAYS),
	TYPED("turbo", turbo, TYPE_ANSWER, ALWAYS),
	FIELD("prefetchers", prefetchers, 0),
	FIELD("channels", channels, 0),
	FIELD("cpu_profile", cpu_profile, ALWAYS),
	WORD("mcdram", mcdram, mcdram_mode_names, ALWAYS),
	FIELD("simulated", simulated, ALWAYS),
	VALUES("faults", faults, ALWAYS));
#undef STRUCT

#define STRUCT struct machine_facts
TABLE(machine_table,
	FIELD("profile", profile, ALWAYS),
	FIELD("borrowed", borrowed, 0),
	FIELD("cpu", cpu, ALWAYS),
	POINTER("", hardware, hardware_table, FLAT),
	FIELD("backend", backend, 0),
	FIELD("prefetch", prefetch, 0),
	FIELD("host", host, 0));
#undef STRUCT

#define STRUCT struct settings
TABLE(settings_table,
	FIELD("seed", seed, 0),
	FIELD("repeat", repeat, 0),
	FIELD("tolerance", tolerance, 0),
	VALUES("events", events, 0));
#undef STRUCT

#define STRUCT struct topology_cpu
static TABLE(cpu_table,
	FIELD("id", id, 0),
	FIELD("package", package, 0),
	FIELD("die", die, 0),
	FIELD("core", core, 0),
	FIELD("l2", l2, 0),
	FIELD("l3", l3, 0),
	FIELD("node", node, 0),
	FIELD("l1_bytes", l1_bytes, 0),
	FIELD("l2_bytes", l2_bytes, 0),
	FIELD("l3_bytes", l3_bytes, 0),
	FIELD("allowed", allowed, 0),
	FIELD("efficiency_core", efficiency_core, 0));
#undef STRUCT

#define STRUCT struct topology_node
static TABLE(node_table,
	FIELD("id", id, ALWAYS),
	FIELD("package", package, ALWAYS),
	FIELD("beside", beside, ALWAYS),
	FIELD("usable", usable, ALWAYS),
	FIELD("has_cpus", has_cpus, ALWAYS),
	FIELD("bytes", bytes, ALWAYS),
	FIELD("cache_bytes", cache_bytes, 0));
#undef STRUCT

#define STRUCT struct topology
static TABLE(topology_table,
	FIELD("packages", packages, 0),
	COUNTED_STRUCTS("nodes", nodes, node_count, node_table, 0),
	COUNTED_STRUCTS("cpus", cpus, cpu_count, cpu_table, TUPLE));
#undef STRUCT

#define STRUCT struct written_register
static TABLE(register_table,
	TYPED("address", address, TYPE_HEX, ALWAYS),
	FIELD("name", name, ALWAYS),
	FIELD("found", found, ALWAYS),
	VALUES("written", written, ALWAYS));
#undef STRUCT

#define STRUCT struct obstacle
static TABLE(obstacle_table,
	FIELD("experiment", experiment, ALWAYS),
	FIELD("cause", cause, REQUIRED),
	FIELD("text", text, REQUIRED),
	FIELD("reader", reader, 0));
#undef STRUCT

#define STRUCT struct reader_cpu
static TABLE(reader_table,
	FIELD("cpu", cpu, REQUIRED),
	FIELD("tag", tag, ALWAYS),
	FIELD("kind", kind, ALWAYS),
	FIELD("profile_name", profile_name, ALWAYS),
	FIELD("backend", backend, 0),
	FIELD("prefetch", prefetch, 0),
	FIELD("counters", counters, ALWAYS),
	FIELD("visit_only", visit_only, 0),
	TYPED("profile", profile, TYPE_PROFILE, 0),
	TYPED("cpu_profile", cpu_profile, TYPE_PROFILE, 0));
#undef STRUCT

#define STRUCT struct tool
TABLE(tool_table,
	FIELD("name", name, 0),
	FIELD("version", version, 0));
#undef STRUCT

#define STRUCT struct run
TABLE(run_table,
	WORD("origin", origin, origin_names, REQUIRED),
	FIELD("command", command, 0),
	FIELD("date", date, 0),
	INLINE("tool", tool, tool_table, 0),
	INLINE("machine", machine, machine_table, REQUIRED),
	INLINE("settings", settings, settings_table, 0),
	POINTER("", timing, timing_table, FLAT),
	VALUES("notes", notes, ALWAYS),
	STRUCTS("obstacles", obstacles, obstacle_table, 0),
	FIELD("uncore_taken", uncore_taken, 0),
	POINTERS("registers", registers, register_table, 0),
	POINTERS("readers", readers, reader_table, 0),
	INLINE("topology", topology, topology_table, 0),
	TYPED("profile", profile, TYPE_PROFILE, 0),
	TYPED("cpu_profile", cpu_profile, TYPE_PROFILE, 0));
#undef STRUCT
/* clang-format on */
