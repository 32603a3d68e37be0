#include <string.h>

#include "bench/commands/events/listing.h"
#include "bench/commands/profile_args.h"
#include "bench/commands/session_args.h"

static const struct option_spec options[] = {
	{ "profile", 0, "NAME|FILE", "the CPU to look at, instead of this one" },
	{ "roles", 0, NULL, "only the profile's own events" },
	{ "conflicts", 0, NULL, "only the events on which the sources disagree" },
	{ "metrics", 0, NULL, "the formulas for the L1, L2 and L3 miss ratios" },
	{ "list-profiles", 0, NULL, "the built-in profiles" },
	{ "core", 0, NULL, "only core events" },
	{ "uncore", 0, NULL, "only uncore events, and all of them" },
	{ "verbose", 'v', NULL, "list descriptions too" },
	{ 0 },
};

static int list_profiles(const struct invocation *call, struct error *err)
{
	struct profile_listing listing = { 0 };

	for (size_t i = 0; profile_name(i); i++) {
		const struct profile *profile = profile_in_pool(call->pool, profile_name(i), err);

		if (!profile)
			return -1;
		list_add(call->pool, listing.profiles,
			 (struct listed_profile){ profile->name, profile->description,
						  vendor_name(profile->family->vendor),
						  profile->family->name, profile->uncore });
	}
	return command_list(call, &profile_listing_table, &listing, profiles_page(&listing), err);
}

static int list_events(const struct invocation *call, struct error *err)
{
	const struct args *args = call->args;
	struct catalog *catalog =
		catalog_in_pool(call->pool, args_text(args, "profile"), args, err);
	struct event_listing listing;

	if (!catalog || query_events(&listing, call->pool, catalog, args, err) < 0)
		return -1;
	return command_list(call, &event_listing_table, &listing,
			    listing_page(&listing, call->verbose), err);
}

static int run(struct invocation *call, struct error *err)
{
	const struct args *args = call->args;
	int whole = args_has(args, "metrics") + args_has(args, "list-profiles");

	if (whole &&
	    whole + args->operand_count + args_has(args, "roles") + args_has(args, "conflicts") > 1)
		return error_set(
			err, ERROR_USAGE, "give one at a time",
			"--metrics and --list-profiles take no pattern, --roles or --conflicts");
	for (char **word = args->operands; *word; word++)
		if (strlen(*word) >= EVENT_NAME_SIZE)
			return error_set(err, ERROR_USAGE, "give a shorter one",
					 "the pattern '%.40s...' is longer than %d characters",
					 *word, EVENT_NAME_SIZE - 1);
	return args_has(args, "list-profiles") ? list_profiles(call, err) : list_events(call, err);
}

const struct command command_events = {
	.name = "events",
	.rank = 30,
	.summary = "list and search a CPU's events, and what they mean",
	.operands = "[PATTERN...]",
	.description = "Lists the core and uncore events whose name, role or description has every "
		       "PATTERN in it, and the offcore bits of that name; a glob matches whole "
		       "names. An exact name, in any tool's "
		       "spelling, shows all about that event. It needs no privilege and no PMU.",
	.options = { options, catalog_option_specs, listing_output_options },
	.examples = { "pmuaudit events --profile haswell-ep remote",
		      "pmuaudit events --profile westmere-ep LLC_MISSES",
		      "pmuaudit events --profile X5650 REMOTE_CACHE_FWD",
		      "pmuaudit events --profile skylake-sp --metrics",
		      "pmuaudit events --profile skylake-sp --roles --conflicts" },
	.run = run,
};
