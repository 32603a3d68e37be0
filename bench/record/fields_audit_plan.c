/* The keys of `run --list`. */
#include "bench/model/audit_plan.h"
#include "bench/record/experiments.h"

/* clang-format off */
#define STRUCT struct planned_machine
static TABLE(planned_machine_table,
	FIELD("profile", profile, ALWAYS),
	FIELD("packages", packages, ALWAYS),
	FIELD("nodes", nodes, ALWAYS),
	FIELD("cpus", cpus, ALWAYS),
	FIELD("counters", counters, ALWAYS),
	WORD("mcdram", mcdram, mcdram_mode_names, ALWAYS));
#undef STRUCT

#define STRUCT struct planned_experiment
static TABLE(planned_experiment_table,
	FIELD("name", name, ALWAYS),
	FIELD("summary", summary, ALWAYS),
	FIELD("skipped", skipped, ALWAYS),
	FIELD("cpu", cpu, ALWAYS),
	FIELD("node", node, ALWAYS),
	VALUES("holders", holders, ALWAYS),
	FIELD("bytes", bytes, ALWAYS | NULLABLE),
	FIELD("batch", batch, 0));
#undef STRUCT

#define STRUCT struct audit_plan
TABLE(audit_plan_table,
	INLINE("machine", machine, planned_machine_table, ALWAYS),
	STRUCTS("experiments", experiments, planned_experiment_table, ALWAYS),
	STRUCTS("visits", visits, planned_experiment_table, 0),
	VALUES("notes", notes, ALWAYS));
#undef STRUCT
/* clang-format on */
