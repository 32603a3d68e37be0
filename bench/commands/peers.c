#include "bench/commands/peers.h"

#include "bench/judge/compare/groups.h"

struct peer_records peers_start(struct record *result, double tolerance)
{
	result->run.settings.tolerance = tolerance;
	return (struct peer_records){ result, digests_new(result->run.pool), tolerance };
}

int peers_add(struct peer_records *peers, const struct record *record, const char *name,
	      struct error *err)
{
	struct digests *digests = peers->digests;

	if (digests->all.count &&
	    compare_check_alike(digests->all.at[0], &record->run, name, err) < 0)
		return -1;
	peers->result->run.origin = digests_add_record(digests, record, name)->origin;
	return 0;
}

void peers_add_absent(struct peer_records *peers, const char *name, const char *reason)
{
	struct findings *findings = &peers->result->findings;

	findings_add(findings, NULL, RESULT_SKIP, CAUSE_UNAVAILABLE, "%s has no record: %s.", name,
		     reason)
		->file = pool_text(findings->pool, name);
}

void peers_conclude(struct peer_records *peers)
{
	if (peers->digests->all.count)
		compare_in_groups(&peers->result->findings, peers->digests, peers->tolerance);
	findings_conclude(&peers->result->findings);
}
