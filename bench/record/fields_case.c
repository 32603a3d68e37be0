/* The keys of a forum case's file, of their listing, and of a record's "case". */
#include "bench/record/cases.h"
#include "bench/record/experiments.h"
#include "bench/record/tables.h"

static const char *const offcore_need_names[] = { "", "any", "nehalem", NULL };
static const char *const uncore_need_names[] = { "optional", "channels", "with-l3", NULL };
static const char *const column_style_names[] = { "percent", "ratio", "whole", NULL };

/* clang-format off */
#define STRUCT struct case_requirement
static TABLE(requirement_table,
	VALUES("roles", roles, 0),
	WORD("cpu_offcore", cpu_offcore, offcore_need_names, 0),
	WORD("profile_offcore", profile_offcore, offcore_need_names, 0),
	FIELD("lack", lack, REQUIRED));
#undef STRUCT

#define STRUCT struct case_alias
static TABLE(alias_table,
	FIELD("name", name, REQUIRED),
	FIELD("variant", variant, REQUIRED),
	FIELD("if", condition, REQUIRED),
	FIELD("otherwise", otherwise, REQUIRED));
#undef STRUCT

#define STRUCT struct fact
static TABLE(formula_table,
	FIELD("name", key, 0),
	FIELD("formula", text, REQUIRED));
#undef STRUCT

#define STRUCT struct case_column
static TABLE(column_table,
	FIELD("heading", heading, REQUIRED),
	FIELD("figure", figure, REQUIRED),
	WORD("style", style, column_style_names, 0));
#undef STRUCT

#define STRUCT struct case_table
static TABLE(case_table_table,
	FIELD("caption", caption, REQUIRED),
	STRUCTS("columns", columns, column_table, REQUIRED | TUPLE));
#undef STRUCT

#define STRUCT struct explanation
static TABLE(explanation_table,
	FIELD("name", name, REQUIRED),
	FIELD("claim", claim, REQUIRED),
	FIELD("cause", cause, 0),
	FIELD("supported_if", condition, REQUIRED),
	FIELD("needs", needs, REQUIRED),
	VALUES("evidence", evidence, REQUIRED),
	VALUES("evidence_against", evidence_against, 0));
#undef STRUCT

#define STRUCT struct forum_case
TABLE(forum_case_table,
	INLINE("", file, experiment_file_table, FLAT),
	FIELD("report", report, REQUIRED),
	FIELD("simulate", machine, REQUIRED),
	VALUES("comments", comments, 0),
	STRUCTS("requires", requirements, requirement_table, 0),
	FIELD("roles", roles, REQUIRED),
	TYPED("response_bits", response_bits, TYPE_HEX, 0),
	WORD("uncore", uncore, uncore_need_names, 0),
	FIELD("show_units_of", unit_variant, 0),
	VALUES("controls", controls, 0),
	VALUES("uncore_controls", uncore_controls, 0),
	POINTER("alias", alias, alias_table, 0),
	VALUES("computed", computed, 0),
	STRUCTS("figures", formulas, formula_table, KEYED),
	STRUCTS("tables", tables, case_table_table, REQUIRED),
	FIELD("appeared_if", appeared, REQUIRED),
	VALUES("observation", observation, 0),
	STRUCTS("explanations", explanations, explanation_table, REQUIRED));
#undef STRUCT

#define STRUCT struct forum_case
static TABLE(listed_case_table,
	FIELD("name", file.name, 0),
	FIELD("summary", file.summary, 0),
	FIELD("simulate", machine, 0));
#undef STRUCT

#define STRUCT struct forum_cases
TABLE(case_listing_table,
	COUNTED_STRUCTS("cases", at, count, listed_case_table, ALWAYS));
#undef STRUCT

#define STRUCT struct explanation_result
static TABLE(explanation_result_table,
	FIELD("name", name, ALWAYS),
	FIELD("claim", claim, ALWAYS),
	FIELD("cause", cause, ALWAYS),
	TYPED("supported", supported, TYPE_ANSWER, ALWAYS),
	FIELD("evidence", evidence, ALWAYS));
#undef STRUCT

#define STRUCT struct case_result
TABLE(case_result_table,
	FIELD("name", name, ALWAYS),
	FIELD("report", report, ALWAYS),
	TYPED("appeared", appeared, TYPE_ANSWER, ALWAYS),
	FIELD("observation", observation, ALWAYS),
	STRUCTS("explanations", explanations, explanation_result_table, ALWAYS));
#undef STRUCT
/* clang-format on */
