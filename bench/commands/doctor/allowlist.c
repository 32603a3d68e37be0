#include "bench/commands/doctor/allowlist.h"

#include <inttypes.h>

struct allowlist_entry {
	uint64_t address, write_mask;
	const char *name;
};

struct allowlist {
	const struct cpu_id *cpu;
	enum origin origin;
	LIST(struct allowlist_entry) entries;
};

/* clang-format off */
#define STRUCT struct allowlist_entry
static TABLE(entry_table,
	TYPED("register", address, TYPE_HEX, ALWAYS),
	TYPED("write_mask", write_mask, TYPE_HEX, ALWAYS),
	FIELD("name", name, ALWAYS));
#undef STRUCT

#define STRUCT struct allowlist
static TABLE(allowlist_table,
	WORD("origin", origin, origin_names, ALWAYS),
	STRUCTS("allowlist", entries, entry_table, ALWAYS));
#undef STRUCT
/* clang-format on */

/* In msr-safe's own syntax, so not as a page, which would indent it. */
static void write_text(const void *data, FILE *out)
{
	const struct allowlist *list = data;

	fprintf(out, "# For pmuaudit on %s family 0x%x model 0x%x%s\n",
		vendor_name(list->cpu->vendor), list->cpu->family, list->cpu->model,
		list->origin == ORIGIN_SIMULATED ? " (SIMULATED)" : "");
	for_each (entry, list->entries)
		fprintf(out, "0x%08" PRIX64 " 0x%016" PRIX64 " # %s\n", entry.address,
			entry.write_mask, entry.name);
}

int show_allowlist(const struct invocation *call, const struct session *session, struct error *err)
{
	struct allowlist list = { &session->pmu.id, .origin = session->run->origin };
	unsigned cpus = allowlist_cpus(&session->machine.cpuid);
	const char *path = args_text(call->args, "output");
	const struct allowed *row;
	uint32_t reg;

	for (size_t i = 0; (row = allowlist_at(i)); i++)
		for (size_t j = 0; row->cpus & cpus && (reg = allowed_register(row, j)); j++)
			list_add(session->run->pool, list.entries,
				 (struct allowlist_entry){ reg, allowed_write_mask(row),
							   row->name });
	if (!list.entries.count)
		return error_set(err, ERROR_UNAVAILABLE, "use --backend perf",
				 "pmuaudit writes no register of this CPU");
	if (text_is(call->format, "text"))
		return call->console->write_file(path ? path : "-",
						 (struct content){ write_text, &list }, err);
	return command_list(call, &allowlist_table, &list, page_new(), err);
}
