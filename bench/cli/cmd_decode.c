#include <stdio.h>
#include <string.h>

#include "bench/cli/lab_args.h"
#include "bench/cli/output.h"
#include "bench/cli/profile_args.h"
#include "bench/record/record.h"
#include "bench/report/catalog.h"
#include "msr/base/text.h"

#define MOST_PROFILES 32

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

/* The event that the value amounts to, as a catalog would list it. */
static struct pmu_event event_of(const struct pmu_family *family, uint64_t value, bool select)
{
	struct pmu_event event = { .kind = EVENT_CORE };

	if (select)
		event_from_select(&event, family, value);
	else
		event = (struct pmu_event){ .kind = EVENT_OFFCORE, .offcore = value };
	return event;
}

static int add_names(json_t *reading, const struct args *args, const struct profile *profile,
		     const struct pmu_event *event, struct error *err)
{
	struct catalog_cursor cursor = { .scope = SCOPE_CORE };
	struct catalog_entry entry;
	struct catalog *catalog;
	int status = catalog_from_args(&catalog, args, profile, err);

	while (status >= 0 && (status = catalog_next(catalog, &cursor, &entry, err)) > 0)
		if (!entry.deprecated && !entry_obstacle(&entry) &&
		    event_same_encoding(&entry.event, event))
			json_array_append_new(json_object_get(reading, "events"),
					      event_to_json(&entry, profile));
	catalog_close(catalog);
	return status;
}

static int add_reading(json_t *readings, const struct args *args, const char *name, uint64_t value,
		       struct error *err)
{
	bool select = args_has(args, "evtsel");
	struct profile *profile;
	int status;

	if (json_array_size(readings) == MOST_PROFILES)
		return error_set(err, ERROR_USAGE, "name fewer", "more than %d profiles",
				 MOST_PROFILES);
	if (profile_named_or_own(&profile, name, err) < 0)
		return -1;
	if (select || profile->family->offcore_count) {
		struct pmu_event event = event_of(profile->family, value, select);
		json_t *reading = (select ? select_to_json : offcore_to_json)(profile, value);

		status = add_names(reading, args, profile, &event, err);
		json_array_append_new(readings, reading);
	} else {
		status = error_set(err, ERROR_USAGE, "name another --profile, or add --evtsel",
				   "profile %s has no OFFCORE_RSP register", profile->name);
	}
	profile_free(profile);
	return status;
}

static int add_readings(json_t *readings, const struct args *args, uint64_t value,
			struct error *err)
{
	const char *list;

	if (!args_has(args, "profile"))
		return add_reading(readings, args, NULL, value, err);
	for (size_t i = 0; (list = args_nth(args, "profile", i)); i++) {
		do {
			char name[PATH_MAX];

			list += strspn(list, " ");
			snprintf(name, sizeof(name), "%.*s", (int)strcspn(list, ","), list);
			if (add_reading(readings, args, name, value, err) < 0)
				return -1;
			list += strcspn(list, ",");
		} while (*list++ == ',');
	}
	return 0;
}

static int run(const struct args *args)
{
	struct output output;
	struct error err;
	uint64_t value = 0;

	if (args->operand_count != 1) {
		cli_say("decode takes one value; try 'pmuaudit decode 0x1001 --profile nehalem'");
		return EXIT_USAGE;
	}
	if (output_prepare_plain(&output, args, &err) < 0 ||
	    parse_value(args->operands[0], &value, &err) < 0)
		return cli_fail(&err);

	json_t *document = json_pack("{ss so s[]}", "register",
				     args_has(args, "evtsel") ? "PERFEVTSEL" : "OFFCORE_RSP",
				     "value", value_hex(value), "profiles");
	struct page *page = page_new();
	int code;

	if (add_readings(json_object_get(document, "profiles"), args, value, &err) < 0) {
		code = cli_fail(&err);
	} else {
		page_add_decoding(page, document);
		code = output_plain(&output, document, page);
	}
	page_free(page);
	json_decref(document);
	return code;
}

const struct command command_decode = {
	.name = "decode",
	.rank = 35,
	.summary = "spell out an OFFCORE_RSP or PERFEVTSEL value",
	.operands = "VALUE",
	.description = "Shows what each bit of a hexadecimal register value means on a CPU, which "
		       "events have that encoding, and why it might count nothing. It needs no "
		       "privilege and no PMU, and exits 0 even if it warns.",
	.options = { options, catalog_option_specs, plain_output_options },
	.examples = { "pmuaudit decode 0x1001 --profile nehalem,westmere,westmere-ep",
		      "pmuaudit decode 0x3f84000001 --profile skylake-sp",
		      "pmuaudit decode --evtsel 0x51412e --profile haswell-ep" },
	.run = run,
};
