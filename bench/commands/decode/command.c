#include <stdio.h>
#include <string.h>

#include "bench/commands/decode/view.h"
#include "bench/commands/profile_args.h"
#include "bench/commands/session_args.h"

#define MOST_PROFILES 32

static const struct option_spec options[] = {
	{ "evtsel", 0, NULL, "VALUE is a PERFEVTSEL (AMD: PERF_CTL), not an offcore mask" },
	{ "profile", 0, "LIST", "profiles or files, with commas between (default: this CPU's)" },
	{ 0 },
};

/* clang-format off */
#define STRUCT struct decoding
static TABLE(decoding_table,
	FIELD("register", register_name, ALWAYS),
	TYPED("value", value, TYPE_HEX, ALWAYS),
	POINTERS("profiles", readings, value_facts_table, ALWAYS));
#undef STRUCT
/* clang-format on */

struct request {
	struct pool *pool;
	const struct args *args;
	LIST(struct catalog *) catalogs;
	uint64_t value;
	bool select; /* the value is an event select, not an offcore mask */
};

/* rdmsr prints hexadecimal without 0x, so digits alone could be either base. */
static int parse_value(const char *text, uint64_t *value, struct error *err)
{
	size_t prefix = strncasecmp(text, "0x", 2) == 0 ? 2 : 0;
	const char *digits = text + prefix;
	char hex[40];

	if (!*digits || digits[strspn(digits, "0123456789abcdefABCDEF")] ||
	    snprintf(hex, sizeof(hex), "0x%s", digits) >= (int)sizeof(hex) ||
	    !text_to_u64(hex, value))
		return error_set(err, ERROR_USAGE,
				 "give up to 64 bits in hexadecimal, such as 0x1001",
				 "bad value '%.80s'", text);
	if (prefix || *value < 10 || digits[strspn(digits, "0123456789")])
		return 0;
	error_set(err, ERROR_USAGE, "", "'%s' could be decimal or hexadecimal", text);
	return error_remedy(err, "write it in hexadecimal with its prefix, as in %s", hex);
}

static int open_catalog(struct request *request, const char *name, struct error *err)
{
	if (request->catalogs.count == MOST_PROFILES)
		return error_set(err, ERROR_USAGE, "name fewer", "more than %d profiles",
				 MOST_PROFILES);

	struct catalog *catalog = catalog_in_pool(request->pool, name, request->args, err);

	return list_add(request->pool, request->catalogs, catalog) ? 0 : -1;
}

static int open_catalogs(struct request *request, struct error *err)
{
	const char *list;

	for (size_t i = 0; (list = args_nth(request->args, "profile", i)); i++) {
		do {
			list += strspn(list, " ");

			int length = (int)strcspn(list, ",");

			if (open_catalog(request, pool_format(request->pool, "%.*s", length, list),
					 err) < 0)
				return -1;
			list += length;
		} while (*list++ == ',');
	}
	return request->catalogs.count ? 0 : open_catalog(request, NULL, err);
}

static bool is_number(const char *text)
{
	return strchr("0123456789-", *text) || !text[strspn(text, "0123456789abcdefABCDEF")];
}

/* An event stands for its mask, or else its select, on the first CPU. */
static int resolve_value(struct request *request, const char *name, struct error *err)
{
	struct catalog *first = request->catalogs.at[0];
	struct pmu_event event;

	if (catalog_resolve(first, name, &event, err) < 0)
		return -1;
	if (event.kind == EVENT_SOFTWARE)
		return error_set(err, ERROR_USAGE, "name an event of the CPU",
				 "%s is counted by the kernel, with no register", name);
	request->select |= event.kind != EVENT_OFFCORE;
	request->value = request->select ? family_select(catalog_profile(first)->family, &event, 0)
					 : event.offcore;
	return 0;
}

static int add_reading(struct decoding *decoding, const struct request *request,
		       struct catalog *catalog, struct error *err)
{
	const struct profile *profile = catalog_profile(catalog);
	struct pool *pool = request->pool;
	struct pmu_event event = { .kind = EVENT_CORE };
	struct catalog_cursor cursor = { .scope = SCOPE_CORE };
	struct catalog_entry entry;
	int status;

	if (request->select)
		event_from_select(&event, profile->family, request->value);
	else if (profile->family->offcore_count)
		event = (struct pmu_event){ .kind = EVENT_OFFCORE, .offcore = request->value };
	else
		return error_set(err, ERROR_USAGE, "name another --profile, or add --evtsel",
				 "profile %s has no OFFCORE_RSP register", profile->name);

	struct value_facts *reading =
		(request->select ? select_facts_of : mask_facts_of)(pool, profile, request->value);

	list_add(pool, decoding->readings, reading);
	while ((status = catalog_next(catalog, &cursor, &entry, err)) > 0)
		if (!entry.deprecated && !entry_obstacle(&entry) &&
		    event_same_encoding(&entry.event, &event))
			list_add(pool, reading->events, event_facts_of(pool, &entry, profile));
	return status;
}

static int run(struct invocation *call, struct error *err)
{
	struct request request = { call->pool, call->args,
				   .select = args_has(call->args, "evtsel") };
	const char *text = call->args->operands[0];

	if (call->args->operand_count != 1)
		return error_set(err, ERROR_USAGE, "try 'pmuaudit decode 0x1001 --profile nehalem'",
				 "decode takes one value");
	if ((is_number(text) && parse_value(text, &request.value, err) < 0) ||
	    open_catalogs(&request, err) < 0 ||
	    (!is_number(text) && resolve_value(&request, text, err) < 0))
		return -1;

	struct decoding decoding = { request.select ? "PERFEVTSEL" : "OFFCORE_RSP",
				     .value = request.value };

	for_each (catalog, request.catalogs)
		if (add_reading(&decoding, &request, catalog, err) < 0)
			return -1;
	return command_list(call, &decoding_table, &decoding, decoding_page(&decoding), err);
}

const struct command command_decode = {
	.name = "decode",
	.rank = 35,
	.summary = "spell out an OFFCORE_RSP or PERFEVTSEL value",
	.operands = "VALUE|EVENT",
	.description = "Shows what each bit of a hexadecimal register value means on a CPU, which "
		       "events have that encoding, and why it might count nothing. An event's "
		       "name stands for its value on the first CPU. It needs no "
		       "privilege and no PMU, and exits 0 even if it warns.",
	.options = { options, catalog_option_specs, listing_output_options },
	.examples = { "pmuaudit decode 0x1001 --profile nehalem,westmere,westmere-ep",
		      "pmuaudit decode 0x3f84000001 --profile skylake-sp",
		      "pmuaudit decode --evtsel 0x51412e --profile haswell-ep" },
	.run = run,
};
