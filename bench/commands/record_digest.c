#include "bench/commands/record_digest.h"

struct digest *digests_add_record(struct digests *digests, const struct record *record,
				  const char *name)
{
	return digests_add(digests, &(struct digest_source){
					    .name = name,
					    .run = &record->run,
					    .findings = &record->findings,
					    .machine = record_copy_machine(record, digests->pool),
					    .facts = record_machine_facts(record),
				    });
}
