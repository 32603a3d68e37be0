/* The keys of a measurement: the raw half of an entry of "experiments". */
#include "bench/model/measurement.h"
#include "bench/record/tables.h"

/* clang-format off */
#define STRUCT struct slot
static TABLE(slot_table,
	FIELD("pass", pass, ALWAYS),
	FIELD("counter", counter, 0),
	FIELD("offcore_register", offcore_register, 0),
	TYPED("select", select, TYPE_HEX, 0),
	TYPED("offcore", offcore, TYPE_HEX, ALWAYS | NULLABLE),
	VALUES("samples", samples, ALWAYS),
	FIELD("empty_window", empty_window, ALWAYS));
#undef STRUCT

#define STRUCT struct uncore_passes
static TABLE(uncore_passes_table,
	VALUES("passes", busy, ALWAYS),
	VALUES("idle_passes", idle, ALWAYS),
	VALUES("pass_seconds", seconds, 0),
	FIELD("idle", quietest_idle, ALWAYS),
	FIELD("accesses", accesses, 0));
#undef STRUCT

#define STRUCT struct count
TABLE(count_table,
	FIELD("event", event, REQUIRED),
	FIELD("role", role, ALWAYS),
	FIELD("unit", unit, ALWAYS),
	WORD("scope", scope, scope_names, ALWAYS),
	WORD("status", status, count_status_names, REQUIRED),
	FIELD("value", value, ALWAYS | NULLABLE),
	FIELD("rings", rings, 0),
	FIELD("aside", aside, 0),
	FIELD("quantity", quantity, 0),
	FIELD("run", run, 0),
	VALUES("series", series, NULLABLE),
	POINTER("", slot, slot_table, FLAT),
	FIELD("narrow_of", narrow_of, 0),
	FIELD("other_sum", other_sum, 0),
	FIELD("socket", socket, 0),
	FIELD("route", route, 0),
	FIELD("bytes", bytes, ALONG),
	FIELD("seconds", seconds, ALONG),
	FIELD("slots", slots, 0),
	FIELD("channel", channel, 0),
	FIELD("approximate", approximate, 0),
	POINTER("", passes, uncore_passes_table, FLAT),
	FIELD("running", running, NULLABLE),
	FIELD("period", period, 0),
	FIELD("intervals", intervals, 0),
	FIELD("peak_rate", peak_rate, 0),
	FIELD("peak_seconds", peak_seconds, 0),
	FIELD("ceiling", ceiling, 0),
	FIELD("printed_percent", printed_percent, NULLABLE),
	FIELD("printed_of", printed_of, 0),
	FIELD("measure", measure, 0),
	FIELD("converted_from", converted_from, 0),
	FIELD("assumed", assumed, 0),
	FIELD("other_role", other_role, 0),
	FIELD("other_cpus", other_cpus, 0),
	FIELD("prefetches", prefetches, 0),
	FIELD("includes", includes, 0),
	FIELD("excludes", excludes, 0),
	FIELD("core_kind", core_kind, 0),
	FIELD("part", part, 0),
	FIELD("line", line, 0));
#undef STRUCT

#define STRUCT struct window
static TABLE(window_table,
	FIELD("pass", pass, ALWAYS),
	FIELD("empty", empty, 0),
	FIELD("discarded", discarded, 0),
	FIELD("ns", ns, 0),
	VALUES("values", values, ALWAYS));
#undef STRUCT

#define STRUCT struct latencies
static TABLE(latencies_table,
	FIELD("fastest", fastest, ALWAYS),
	FIELD("slowest", slowest, ALWAYS),
	FIELD("l1", l1, ALWAYS),
	FIELD("l2", l2, ALWAYS),
	FIELD("llc", llc, ALWAYS),
	FIELD("memory", memory, ALWAYS),
	FIELD("home", home, ALWAYS));
#undef STRUCT

#define STRUCT struct thread_home
static TABLE(thread_home_table,
	FIELD("cpu", cpu, ALWAYS),
	FIELD("node", node, ALWAYS),
	FIELD("share", share, ALWAYS));
#undef STRUCT

#define STRUCT struct conditions
static TABLE(conditions_table,
	WORD("kernel", kernel, kernel_names, ALWAYS),
	WORD("isa", isa, isa_names, 0),
	FIELD("bytes", stage.bytes, ALWAYS),
	FIELD("stride", stage.stride, ALWAYS),
	FIELD("cpu", stage.cpu, ALWAYS),
	FIELD("node", stage.node, ALWAYS),
	ARRAY("holders", stage.holders, stage.holder_count, ALWAYS),
	ARRAY("neighbours", stage.neighbours, stage.neighbour_count, ALWAYS),
	STRUCTS("homes", stage.homes, thread_home_table, 0),
	TYPED("source", stage.source, TYPE_SOURCES, ALWAYS),
	WORD("prefetch", prefetch, prefetch_state_names, ALWAYS),
	FIELD("huge_pages", huge_pages, ALWAYS),
	FIELD("every_slot", every_slot, ALWAYS),
	FIELD("rounds", rounds, ALWAYS),
	FIELD("passes", passes, 0),
	FIELD("repeats", repeats, 0),
	FIELD("retries", retries, ALWAYS),
	FIELD("ns_per_access", ns_per_access, 0),
	POINTER("latency", latencies, latencies_table, 0));
#undef STRUCT

#define STRUCT struct total
TABLE(total_table,
	FIELD("role", role, REQUIRED),
	FIELD("value", value, REQUIRED));
#undef STRUCT

#define STRUCT struct socket_traffic
static TABLE(socket_table,
	FIELD("socket", socket, ALWAYS),
	STRUCTS("idle", idle, total_table, KEYED | ALWAYS),
	STRUCTS("", net, total_table, KEYED | FLAT));
#undef STRUCT

#define STRUCT struct uncore_conditions
static TABLE(uncore_table,
	FIELD("lines", lines, ALWAYS),
	FIELD("reads_role", reads_role, ALWAYS),
	FIELD("writes_role", writes_role, ALWAYS),
	FIELD("home_socket", home_socket, ALWAYS),
	FIELD("reader_socket", reader_socket, ALWAYS),
	FIELD("unit_slots", unit_slots, ALWAYS),
	FIELD("memory_side_cache", memory_side_cache, ALWAYS),
	FIELD("unseen_memory", unseen_memory, ALWAYS),
	FIELD("stores_may_skip_read", stores_may_skip_read, ALWAYS),
	FIELD("pass", pass, ALWAYS),
	POINTERS("sockets", sockets, socket_table, ALWAYS));
#undef STRUCT

#define STRUCT struct program_run
static TABLE(program_run_table,
	FIELD("seconds", seconds, ALWAYS),
	FIELD("status", status, ALWAYS),
	FIELD("user_seconds", user_seconds, NULLABLE),
	FIELD("system_seconds", system_seconds, NULLABLE));
#undef STRUCT

#define STRUCT struct counted_program
static TABLE(program_table,
	WORD("reach", reach, reach_names, ALWAYS),
	VALUES("command", command, ALWAYS),
	FIELD("cpu", cpu, ALWAYS),
	FIELD("node", node, ALWAYS),
	FIELD("exit_status", exit_status, ALWAYS),
	FIELD("signal", signal, ALWAYS),
	FIELD("interrupted", interrupted, ALWAYS),
	FIELD("pid", pid, 0),
	FIELD("gated", gated, 0),
	FIELD("core_events", core_events, 0),
	STRUCTS("runs", runs, program_run_table, ALWAYS),
	VALUES("times", times, 0));
#undef STRUCT

#define STRUCT struct region
static TABLE(region_table,
	FIELD("name", name, REQUIRED),
	FIELD("calls", calls, ALWAYS),
	FIELD("left_open", left_open, ALWAYS),
	FIELD("overlapped", overlapped, ALWAYS),
	FIELD("partial", partial, 0),
	FIELD("flushed", flushed, 0));
#undef STRUCT

#define STRUCT struct import
static TABLE(import_table,
	FIELD("from", from, ALWAYS),
	FIELD("file", file, 0),
	WORD("part", part, part_kind_names, ALWAYS),
	FIELD("run", run, ALWAYS),
	FIELD("group", group, ALWAYS),
	FIELD("region", region, ALWAYS),
	FIELD("cpu", cpu, ALWAYS),
	FIELD("profile", profile_name, ALWAYS),
	WORD("maker", maker, maker_names, ALWAYS),
	FIELD("generation", generation, 0),
	FIELD("generation_clue", generation_clue, 0),
	WORD("placement", placement, placement_names, ALWAYS),
	FIELD("averages", averages, 0),
	FIELD("unread_lines", unread_lines, ALWAYS));
#undef STRUCT

/* Its counts are written with what the judge made of each: see analysis_table. */
#define STRUCT struct measurement
TABLE(measurement_table,
	FIELD("name", name, REQUIRED),
	FIELD("reader", reader, 0),
	FIELD("visit", visit, 0),
	FIELD("summary", summary, 0),
	WORD("status", status, measurement_status_names, 0),
	FIELD("accesses", accesses, ALWAYS),
	POINTER("experiment", experiment, experiment_table, 0),
	POINTER("", conditions, conditions_table, FLAT),
	POINTER("", program, program_table, FLAT),
	POINTER("", import, import_table, FLAT),
	FIELD("seconds", seconds, NULLABLE | WITH_PREVIOUS),
	POINTER("marks", region, region_table, 0),
	STRUCTS("totals", totals, total_table, KEYED | REQUIRED),
	STRUCTS("spread", spread, total_table, KEYED),
	POINTER("uncore", uncore, uncore_table, 0),
	STRUCTS("windows", windows, window_table, 0));
#undef STRUCT
/* clang-format on */
