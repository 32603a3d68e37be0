/* The keys that `bench` adds at the top level of its record. */
#include "bench/model/timing.h"
#include "bench/record/tables.h"

/* clang-format off */
#define STRUCT struct spread
static TABLE(spread_table,
	FIELD("min", min, NULLABLE),
	FIELD("q1", q1, NULLABLE),
	FIELD("median", median, NULLABLE),
	FIELD("q3", q3, NULLABLE),
	FIELD("max", max, NULLABLE),
	FIELD("mean", mean, NULLABLE));
#undef STRUCT

#define STRUCT struct spreads
static TABLE(spreads_table,
	POINTER("ns_per_load", of[FIGURE_LATENCY], spread_table, 0),
	POINTER("gb_per_s", of[FIGURE_BANDWIDTH], spread_table, 0),
	POINTER("traffic_gb_per_s", of[FIGURE_TRAFFIC], spread_table, 0),
	POINTER("setup_s", of[FIGURE_SETUP], spread_table, 0));
#undef STRUCT

#define STRUCT struct figures
static TABLE(figures_table,
	FIELD("ns_per_load", median[FIGURE_LATENCY], ALWAYS | NULLABLE),
	FIELD("gb_per_s", median[FIGURE_BANDWIDTH], NULLABLE),
	FIELD("traffic_gb_per_s", median[FIGURE_TRAFFIC], NULLABLE),
	FIELD("setup_s", median[FIGURE_SETUP], NULLABLE),
	INLINE("spread", spread, spreads_table, 0));
#undef STRUCT

#define STRUCT struct timing_point
static TABLE(point_table,
	FIELD("bytes", bytes, ALWAYS),
	FIELD("covered_bytes", covered_bytes, ALWAYS),
	WORD("pages", pages, pages_names, ALWAYS),
	WORD("isa", isa, isa_names, ALWAYS),
	WORD("stores", stores, stores_names, ALWAYS),
	FIELD("sections", sections, ALWAYS),
	FIELD("samples", samples, ALWAYS),
	FIELD("preempted_samples", preempted_samples, ALWAYS),
	FIELD("value", value, 0),
	FIELD("load_gb_per_s", load, 0),
	INLINE("", figures, figures_table, FLAT));
#undef STRUCT

#define STRUCT struct node_timing
static TABLE(node_timing_table,
	FIELD("cpu_node", cpu_node, ALWAYS),
	FIELD("memory_node", memory_node, ALWAYS),
	FIELD("cpu", cpu, ALWAYS),
	INLINE("", point, point_table, FLAT));
#undef STRUCT

#define STRUCT struct handover_timing
static TABLE(handover_table,
	FIELD("reader", reader, ALWAYS),
	FIELD("holder", holder, ALWAYS),
	FIELD("relation", relation, ALWAYS),
	WORD("state", state, line_state_names, ALWAYS),
	FIELD("memory_node", memory_node, ALWAYS),
	FIELD("bytes", bytes, ALWAYS),
	INLINE("", figures, figures_table, FLAT));
#undef STRUCT

#define STRUCT struct timing_matrix
static TABLE(matrix_table,
	STRUCTS("nodes", nodes, node_timing_table, ALWAYS),
	STRUCTS("cores", cores, handover_table, ALWAYS));
#undef STRUCT

#define STRUCT struct chase_order
static TABLE(order_table,
	FIELD("seed", seed, ALWAYS),
	FIELD("window", window, ALWAYS | NULLABLE));
#undef STRUCT

#define STRUCT struct timing
TABLE(timing_table,
	WORD("kernel", kernel, kernel_names, ALWAYS),
	FIELD("threads", threads, ALWAYS),
	POINTER("experiment", experiment, experiment_table, 0),
	FIELD("varied", varied, 0),
	VALUES("cpus", cpus, 0),
	VALUES("nodes", nodes, 0),
	FIELD("stride", stride, 0),
	POINTER("", order, order_table, FLAT),
	POINTER("", point, point_table, FLAT),
	STRUCTS("curve", curve, point_table, 0),
	POINTER("matrix", matrix, matrix_table, 0));
#undef STRUCT
/* clang-format on */
