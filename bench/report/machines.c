#include "bench/report/machines.h"

#include "msr/base/groups.h"
#include "msr/base/hostlist.h"

const char *machines_folded(struct pool *pool, const struct record *record, struct names files,
			    struct names hosts)
{
	struct groups *distinct = groups_new(pool);
	/* A fleet's records bear Slurm's names already. */
	bool by_host = text_is(record->run.command, "compare");

	for_each (host, hosts)
		groups_add(distinct, host, NULL);
	if (!by_host || distinct->all.count != files.count)
		return hostlist_fold(pool, files.at, files.count);
	return hostlist_fold(pool, hosts.at, hosts.count);
}

const char *machines_kind(struct pool *pool, const struct machine_facts *machine)
{
	if (!machine->hardware)
		return or_empty(machine->profile);
	return pool_format(pool, "%u x %s%s%s, %u NUMA node%s", machine->hardware->packages,
			   or_empty(machine->cpu), machine->profile ? ", profile " : "",
			   or_empty(machine->profile), machine->hardware->nodes,
			   machine->hardware->nodes == 1 ? "" : "s");
}
