/* The keys that a sweep adds to a record. */
#include "bench/model/sweep.h"
#include "bench/record/tables.h"

/* clang-format off */
#define STRUCT struct subject
static TABLE(subject_table,
	FIELD("bit", bit, 0),
	FIELD("event", event, ALWAYS),
	WORD("field", field, subject_field_names, ALWAYS),
	TYPED("offcore", offcore, TYPE_HEX, 0),
	FIELD("name", name, ALWAYS),
	VALUES("aliases", aliases, ALWAYS),
	FIELD("role", role, ALWAYS),
	WORDS("documented", documented, observed_names, ALWAYS),
	WORDS("maybe", maybe, observed_names, ALWAYS));
#undef STRUCT

#define STRUCT struct named_number
static TABLE(share_table,
	FIELD("experiment", name, 0),
	FIELD("share", value, NULLABLE));
#undef STRUCT

#define STRUCT struct observation
static TABLE(observation_table,
	POINTER("", subject, subject_table, FLAT | REQUIRED),
	STRUCTS("shares", shares, share_table, KEYED | ALWAYS),
	WORDS("observed", observed, observed_names, ALWAYS),
	FIELD("fits", fits, 0),
	TYPED("agrees", agrees, TYPE_ANSWER, ALWAYS),
	WORD("status", status, subject_status_names, ALWAYS));
#undef STRUCT

#define STRUCT struct sweep_findings
TABLE(sweep_table,
	POINTERS("bits", bits, observation_table, ALWAYS),
	POINTERS("events", events, observation_table, 0));
#undef STRUCT
/* clang-format on */
