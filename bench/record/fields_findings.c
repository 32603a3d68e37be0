/* The keys of what the judge concluded. */
#include "bench/model/comparison.h"
#include "bench/model/findings.h"
#include "bench/record/tables.h"

/* clang-format off */
#define STRUCT struct bounds
static TABLE(bounds_table,
	FIELD("least", least, 0),
	FIELD("most", most, NULLABLE));
#undef STRUCT

#define STRUCT struct match
static TABLE(match_table,
	FIELD("quantity", name, REQUIRED),
	FIELD("words", words, REQUIRED),
	FIELD("least", least, ALWAYS),
	FIELD("most", most, ALWAYS | NULLABLE),
	FIELD("fits", fits, ALWAYS),
	FIELD("alike", alike, 0));
#undef STRUCT

#define STRUCT struct judged_count
static TABLE(judged_count_table,
	POINTER("", count, count_table, FLAT | REQUIRED),
	POINTER("match", match, match_table, 0),
	POINTER("expected", expected, bounds_table, TUPLE),
	WORD("zero", zero, zero_names, 0));
#undef STRUCT

#define STRUCT struct named_number
static TABLE(number_table,
	FIELD("name", name, 0),
	FIELD("value", value, NULLABLE));
#undef STRUCT

#define STRUCT struct ledger
static TABLE(ledger_table,
	STRUCTS("by_request", by_request, number_table, KEYED | ALWAYS),
	FIELD("request_remainder", request_remainder, ALWAYS | NULLABLE),
	STRUCTS("by_source", by_source, number_table, KEYED | ALWAYS),
	FIELD("source_remainder", source_remainder, ALWAYS | NULLABLE),
	FIELD("prefetches", prefetches, NULLABLE));
#undef STRUCT

#define STRUCT struct total
static TABLE(whole_table,
	FIELD("role", role, REQUIRED),
	FIELD("value", value, ALWAYS | NULLABLE));
#undef STRUCT

#define STRUCT struct sum
static TABLE(sum_table,
	WORD("kind", kind, sum_kind_names, ALWAYS),
	INLINE("whole", whole, whole_table, REQUIRED),
	STRUCTS("terms", terms, total_table, ALWAYS),
	VALUES("missing", missing, ALWAYS),
	FIELD("remainder", remainder, ALWAYS | NULLABLE));
#undef STRUCT

#define STRUCT struct ratio
static TABLE(ratio_table,
	FIELD("name", name, 0),
	FIELD("formula", formula, ALWAYS),
	FIELD("value", value, ALWAYS | NULLABLE),
	FIELD("misses", misses, NULLABLE),
	FIELD("accesses", accesses, NULLABLE),
	FIELD("expected", expected, NULLABLE),
	FIELD("note", note, 0),
	FIELD("reason", reason, 0));
#undef STRUCT

#define STRUCT struct event_total
static TABLE(event_total_table,
	INLINE("", sum, count_table, FLAT),
	FIELD("units", units, ALWAYS),
	WORD("zero", zero, zero_names, 0),
	FIELD("zero_reason", zero_reason, 0));
#undef STRUCT

#define STRUCT struct likely_cause
static TABLE(likely_cause_table,
	FIELD("text", text, REQUIRED),
	FIELD("weight", weight, ALWAYS),
	FIELD("command", command, ALWAYS));
#undef STRUCT

#define STRUCT struct analysis
TABLE(analysis_table,
	POINTER("", measurement, measurement_table, FLAT | REQUIRED),
	STRUCTS("counts", counts, judged_count_table, REQUIRED),
	WORD("staging", staging, staging_names, 0),
	TYPED("alternatives", outcomes.alternatives, TYPE_SOURCES, 0),
	TYPED("spill", outcomes.spill, TYPE_SOURCES, 0),
	TYPED("outcomes", possible, TYPE_SOURCES, 0),
	TYPED("usable", usable, TYPE_ANSWER, 0),
	FIELD("expected_misses", expected_misses, NULLABLE),
	FIELD("deviation", deviation, NULLABLE),
	POINTER("ledger", ledger, ledger_table, 0),
	STRUCTS("figures", figures, number_table, KEYED),
	POINTERS("events", events, event_total_table, 0),
	POINTERS("sums", sums, sum_table, WITH_PREVIOUS),
	STRUCTS("causes", causes, likely_cause_table, WITH_PREVIOUS),
	FIELD("next", next, WITH_PREVIOUS),
	POINTERS("metrics", ratios, ratio_table, KEYED | WITH_PREVIOUS),
	FIELD("answer", answer, 0));
#undef STRUCT

#define STRUCT struct side
static TABLE(side_table,
	WORD("result", result, compared_result_names, ALWAYS),
	FIELD("cause", cause, ALWAYS),
	FIELD("share", share, ALWAYS | NULLABLE));
#undef STRUCT

#define STRUCT struct finding
TABLE(finding_table,
	FIELD("experiment", experiment, ALWAYS),
	WORD("result", result, result_names, REQUIRED),
	FIELD("cause", cause, ALWAYS),
	FIELD("text", text, REQUIRED),
	FIELD("role", role, 0),
	VALUES("roles", roles, 0),
	FIELD("cpu", cpu, 0),
	FIELD("part", part, 0),
	FIELD("witness", witness, 0),
	FIELD("detail", detail, 0),
	FIELD("allowed", allowed, 0),
	FIELD("required", required, 0),
	POINTER("before", before, side_table, 0),
	POINTER("after", after, side_table, 0),
	FIELD("gate", gate, 0),
	FIELD("file", file, 0),
	FIELD("host", host, 0));
#undef STRUCT
/* clang-format on */
