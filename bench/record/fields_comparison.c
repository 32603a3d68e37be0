/* The keys of a comparison of records. */
#include "bench/model/comparison.h"
#include "bench/record/tables.h"

/* clang-format off */
#define STRUCT struct fact_change
static TABLE(fact_change_table,
	FIELD("key", key, REQUIRED),
	FIELD("before", before, REQUIRED),
	FIELD("after", after, REQUIRED));
#undef STRUCT

#define STRUCT struct compared_record
static TABLE(compared_record_table,
	FIELD("file", file, REQUIRED),
	FIELD("host", host, 0),
	WORD("verdict", verdict, verdict_names, REQUIRED));
#undef STRUCT

#define STRUCT struct comparison
TABLE(comparison_table,
	INLINE("before", before, compared_record_table, REQUIRED),
	INLINE("after", after, compared_record_table, REQUIRED),
	FIELD("tolerance", tolerance, ALWAYS),
	STRUCTS("machine", machine, fact_change_table, ALWAYS));
#undef STRUCT

#define STRUCT struct speed_change
static TABLE(speed_change_table,
	FIELD("name", name, REQUIRED),
	FIELD("figure", figure, REQUIRED),
	FIELD("typical", typical, REQUIRED),
	FIELD("value", value, REQUIRED));
#undef STRUCT

#define STRUCT struct grid_row
static TABLE(grid_row_table,
	VALUES("files", files, ALWAYS),
	VALUES("hosts", hosts, 0),
	WORD("verdict", verdict, verdict_names, ALWAYS),
	ROW("cells", TYPE_WORD, ALWAYS, ITEMS(cells), .words = cell_names));
#undef STRUCT

#define STRUCT struct odd_record
static TABLE(odd_record_table,
	FIELD("file", file, REQUIRED),
	WORD("verdict", verdict, verdict_names, ALWAYS),
	STRUCTS("machine", machine, fact_change_table, ALWAYS),
	FIELD("differences", differences, ALWAYS),
	POINTERS("changes", changes, finding_table, ALWAYS),
	STRUCTS("settings", settings, fact_change_table, ALWAYS),
	STRUCTS("speeds", speeds, speed_change_table, ALWAYS));
#undef STRUCT

#define STRUCT struct machine_group
static TABLE(typical_machine_table,
	INLINE("", machine, machine_table, FLAT),
	FIELD("pmuaudit", version, 0));

TABLE(machine_group_table,
	ROW("machine", TYPE_STRUCT, ALWAYS, .table = &typical_machine_table),
	FIELD("typical", typical, REQUIRED),
	WORD("verdict", verdict, verdict_names, ALWAYS),
	VALUES("files", files, ALWAYS),
	VALUES("hosts", hosts, ALWAYS),
	STRUCTS("odd", odd, odd_record_table, ALWAYS),
	VALUES("checks", checks, ALWAYS),
	STRUCTS("grid", grid, grid_row_table, ALWAYS));
#undef STRUCT
/* clang-format on */
