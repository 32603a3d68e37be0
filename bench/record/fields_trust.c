/* The keys that `trust` adds to a record. */
#include "bench/model/trust.h"
#include "bench/record/tables.h"

/* clang-format off */
#define STRUCT struct term
static TABLE(term_table,
	FIELD("name", name, REQUIRED),
	WORD("kind", kind, term_kind_names, ALWAYS),
	FIELD("event", event, 0),
	FIELD("role", role, 0),
	FIELD("channel", channel, 0),
	FIELD("value", value, 0),
	FIELD("formula", formula, 0));
#undef STRUCT

#define STRUCT struct candidate
static TABLE(candidate_table,
	WORD("tool", tool, tool_names, REQUIRED),
	FIELD("name", name, REQUIRED),
	FIELD("group", group, ALWAYS),
	FIELD("unit", unit, 0),
	FIELD("formula", formula, 0),
	WORD("syntax", syntax, syntax_names, 0),
	POINTERS("terms", terms, term_table, 0),
	FIELD("claims", claims, ALWAYS),
	FIELD("may_add", may_add, 0),
	FIELD("scale", scale, 0),
	FIELD("per_second", per_second, 0),
	FIELD("twin", twin, 0),
	FIELD("obstacle", obstacle, 0));
#undef STRUCT

#define STRUCT struct rating
TABLE(rating_table,
	POINTER("", candidate, candidate_table, FLAT | REQUIRED),
	WORD("status", status, trust_status_names, REQUIRED),
	FIELD("text", text, REQUIRED),
	FIELD("fits", fits, ALWAYS),
	FIELD("better", better, ALWAYS),
	FIELD("silent", silent, 0),
	FIELD("experiment", experiment, 0),
	FIELD("value", value, NULLABLE),
	FIELD("least", least, NULLABLE),
	FIELD("most", most, NULLABLE));
#undef STRUCT
/* clang-format on */
