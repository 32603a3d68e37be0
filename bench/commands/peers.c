#include "bench/commands/peers.h"

#include <string.h>

#include "bench/judge/compare/groups.h"

const struct option_spec peer_options[] = {
	{ "ignore", 0, "LIST", "let machines differ in these, such as bios,kernel,latency" },
	{ 0 },
};

struct peer_records peers_start(struct record *result, double tolerance)
{
	result->run.settings.tolerance = tolerance;
	return (struct peer_records){ result, digests_new(result->run.pool), tolerance, 0 };
}

static int ignore(struct peer_records *peers, const char *name, struct error *err)
{
	char choices[256] = "";

	for (size_t trait = 0; trait_names[trait]; trait++) {
		if (strcasecmp(name, trait_names[trait]) == 0) {
			peers->ignored |= BIT(trait);
			run_add_note(&peers->result->run, "--ignore left %s out of the comparison.",
				     trait_names[trait]);
			return 0;
		}
		text_join(choices, sizeof(choices), ", ", trait_names[trait]);
	}
	error_set(err, ERROR_USAGE, "", "bad --ignore '%s'", name);
	return error_remedy(err, "choose from %s", choices);
}

int peers_from_args(struct peer_records *peers, const struct args *args, struct error *err)
{
	const char *list;

	for (size_t i = 0; (list = args_nth(args, "ignore", i)); i++)
		for (int length; *(list += strspn(list, ", ")); list += length) {
			length = (int)strcspn(list, ", ");
			if (ignore(peers,
				   pool_format(peers->result->run.pool, "%.*s", length, list),
				   err) < 0)
				return -1;
		}
	return 0;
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
		compare_in_groups(&peers->result->findings, peers->digests, peers->tolerance,
				  peers->ignored);
	findings_conclude(&peers->result->findings);
}
