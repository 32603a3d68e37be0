#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "bench/cli/lab_args.h"
#include "bench/cli/output.h"
#include "bench/cli/profile_args.h"
#include "bench/report/catalog.h"
#include "msr/base/memory.h"
#include "msr/base/text.h"

static const struct option_spec options[] = {
	{ "evtsel", 0, NULL, "VALUE is a PERFEVTSEL (AMD: PERF_CTL), not an offcore mask" },
	{ "profile", 0, "LIST", "profiles or files, with commas between (default: this CPU's)" },
	{ 0 },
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

static int add_reading(struct decoding *decoding, const struct args *args, const char *name,
		       struct error *err)
{
	if (decoding->count == MOST_READINGS)
		return error_set(err, ERROR_USAGE, "name fewer", "more than %d profiles",
				 MOST_READINGS);

	struct decoded *reading = &decoding->readings[decoding->count++];

	if (profile_named_or_own(&reading->profile, name, err) < 0)
		return -1;
	return catalog_from_args(&reading->catalog, args, reading->profile, err);
}

static int add_readings(struct decoding *decoding, const struct args *args, struct error *err)
{
	const char *list;

	for (size_t i = 0; (list = args_nth(args, "profile", i)); i++) {
		do {
			char name[PATH_MAX];

			list += strspn(list, " ");
			snprintf(name, sizeof(name), "%.*s", (int)strcspn(list, ","), list);
			if (add_reading(decoding, args, name, err) < 0)
				return -1;
			list += strcspn(list, ",");
		} while (*list++ == ',');
	}
	return decoding->count ? 0 : add_reading(decoding, args, NULL, err);
}

static bool is_number(const char *text)
{
	return strchr("0123456789-", *text) || !text[strspn(text, "0123456789abcdefABCDEF")];
}

/* An event stands for its mask, or else its select, on the first CPU. */
static int resolve_value(struct decoding *decoding, const char *name, struct error *err)
{
	const struct decoded *first = &decoding->readings[0];
	struct pmu_event event;

	if (catalog_resolve(first->catalog, name, &event, err) < 0)
		return -1;
	if (event.kind == EVENT_SOFTWARE)
		return error_set(err, ERROR_USAGE, "name an event of the CPU",
				 "%s is counted by the kernel, with no register", name);
	decoding->select |= event.kind != EVENT_OFFCORE;
	decoding->value =
		decoding->select ? family_select(catalog_profile(first->catalog)->family, &event, 0)
				 : event.offcore;
	return 0;
}

static int find_names(const struct decoding *decoding, struct decoded *reading, struct error *err)
{
	struct pmu_event event = { .kind = EVENT_CORE };
	struct catalog_cursor cursor = { .scope = SCOPE_CORE };
	struct catalog_entry entry;
	int status;

	if (decoding->select)
		event_from_select(&event, reading->profile->family, decoding->value);
	else if (reading->profile->family->offcore_count)
		event = (struct pmu_event){ .kind = EVENT_OFFCORE, .offcore = decoding->value };
	else
		return error_set(err, ERROR_USAGE, "name another --profile, or add --evtsel",
				 "profile %s has no OFFCORE_RSP register", reading->profile->name);
	while ((status = catalog_next(reading->catalog, &cursor, &entry, err)) > 0) {
		if (entry.deprecated || entry_obstacle(&entry) ||
		    !event_same_encoding(&entry.event, &event))
			continue;
		reading->events = must_grow(reading->events, reading->count, sizeof(entry));
		reading->events[reading->count++] = entry;
	}
	return status;
}

static int decode(struct decoding *decoding, const struct args *args, struct error *err)
{
	const char *text = args->operands[0];

	if ((is_number(text) && parse_value(text, &decoding->value, err) < 0) ||
	    add_readings(decoding, args, err) < 0 ||
	    (!is_number(text) && resolve_value(decoding, text, err) < 0))
		return -1;
	for (size_t i = 0; i < decoding->count; i++)
		if (find_names(decoding, &decoding->readings[i], err) < 0)
			return -1;
	return 0;
}

static int run(const struct args *args)
{
	struct decoding decoding = { .select = args_has(args, "evtsel") };
	struct error err;

	if (args->operand_count != 1) {
		cli_say("decode takes one value; try 'pmuaudit decode 0x1001 --profile nehalem'");
		return EXIT_USAGE;
	}

	int code =
		decode(&decoding, args, &err) < 0
			? cli_fail(&err)
			: output_listing(args, decoding_json(&decoding), decoding_page(&decoding));

	for (size_t i = 0; i < decoding.count; i++) {
		free(decoding.readings[i].events);
		catalog_close(decoding.readings[i].catalog);
		profile_free(decoding.readings[i].profile);
	}
	return code;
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
	.options = { options, catalog_option_specs, plain_output_options },
	.examples = { "pmuaudit decode 0x1001 --profile nehalem,westmere,westmere-ep",
		      "pmuaudit decode 0x3f84000001 --profile skylake-sp",
		      "pmuaudit decode --evtsel 0x51412e --profile haswell-ep" },
	.run = run,
};
