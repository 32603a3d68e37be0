/* A profile's "requests", "responses" and "bits". */
#include <stdlib.h>
#include <string.h>

#include "msr/base/text.h"
#include "pmu/profile_keys.h"
#include "pmu/registers.h"

static uint64_t response_bits(const struct pmu_family *family)
{
	uint64_t valid = 0;

	for (unsigned i = 0; i < family->offcore_count; i++)
		valid |= family->offcore[i].valid;
	return valid & ~family->request_bits;
}

static struct offcore_part read_part(const struct key *key, uint64_t valid_bits)
{
	struct key name = key_required(key, "name");
	struct key mask = key_required(key, "mask");
	struct offcore_part part = { .name = key_name(&name, PART_NAME_LIMIT),
				     .mask = key_hex(&mask, valid_bits) };

	if (!part.mask)
		key_fail(&mask, "is zero, which matches nothing");
	return part;
}

static void read_requests(struct profile *profile, const struct key *requests)
{
	if (!key_object(requests, "read rfo prefetch code l3_prefetch"))
		return;
	for (enum quantity each = 0; each < REQUEST_KINDS; each++) {
		struct key request = key_optional(requests, quantities[each].name);
		struct key without = key_optional(&request, "without");

		if (!key_object(&request, "name mask without"))
			continue;
		profile->requests[each] = read_part(&request, profile->family->request_bits);
		profile->requests[each].without = key_hex(&without, response_bits(profile->family));
	}
}

/* A mask that is valid but can never match would pass for a dead event. */
static void check_response(const struct pmu_family *family, const struct key *key, uint64_t mask)
{
	uint64_t linked = mask & family->linked_suppliers;

	if (!mask || !family->supplier_and_snoop || mask & OFFCORE_ANY_RESPONSE)
		return;
	if (!family_response_matches(family, mask))
		key_fail(key,
			 "needs a supplier bit (17-30) and a snoop bit (31-37), or it counts 0");
	if (linked && linked != family->linked_suppliers)
		key_fail(key, "must set all of the remote supplier bits (23-30) or none");
}

static void read_response(struct profile *profile, const struct key *key, const char *name)
{
	struct key mask = key_optional(key, "mask");
	struct key narrow = key_optional(key, "narrow");
	struct key maybe = key_optional(key, "maybe");
	uint32_t sources = sources_parse(name);
	char spelling[ROLE_SIZE];

	if (!sources || sources & ~SOURCE_L2_MISS)
		key_fail(key, "is not a source beyond L2, such as local_dram");
	else if (strcmp(name, sources_name(sources, spelling, sizeof(spelling))) != 0)
		key_fail(key, "must be spelled %s", spelling);
	if (profile->response_count == PROFILE_RESPONSES)
		key_fail(key, "is past the limit of %d responses", PROFILE_RESPONSES);
	if (!key_object(key, "name mask narrow maybe") || key->faults->failed)
		return;

	struct offcore_part part = read_part(key, response_bits(profile->family));

	part.sources = sources;
	part.maybe = key_sources(&maybe);
	part.narrow = key_hex(&narrow, part.mask);
	check_response(profile->family, &mask, part.mask);
	check_response(profile->family, &narrow, part.narrow);
	profile->responses[profile->response_count++] = part;
}

/* Nearest source first, and a group before its members, however the file was put together. */
static int compare_responses(const void *left, const void *right)
{
	uint32_t a = ((const struct offcore_part *)left)->sources;
	uint32_t b = ((const struct offcore_part *)right)->sources;

	if (__builtin_ctz(a) != __builtin_ctz(b))
		return __builtin_ctz(a) - __builtin_ctz(b);
	return (a < b) - (a > b);
}

static uint32_t read_populations(const struct key *key)
{
	const char *text = key_text(key);
	uint32_t populations = 0;

	if (!text || strcmp(text, "none") == 0)
		return 0;
	do {
		size_t length = strcspn(text, "+");
		enum quantity each = 0;

		while (each < REQUEST_KINDS && (strlen(quantities[each].name) != length ||
						strncmp(text, quantities[each].name, length) != 0))
			each++;
		if (each == REQUEST_KINDS)
			key_fail(key,
				 "must be read, rfo, prefetch, code or none for a request bit");
		populations |= 1U << each;
		text += length;
	} while (*text++ == '+');
	return populations;
}

static void read_bit(struct profile *profile, const struct key *key, const char *number)
{
	uint64_t requests = profile->family->request_bits;
	uint64_t index;

	if (!text_to_u64(number, &index) || index > 63 ||
	    !(BIT(index) & (requests | response_bits(profile->family)))) {
		key_fail(key, "is not the number of a valid bit of %s's registers",
			 profile->family->name);
		return;
	}

	bool request = BIT(index) & requests;

	if (!key_object(key, request ? "name counts note" : "name counts maybe note"))
		return;

	struct key name = key_required(key, "name"), note = key_optional(key, "note");
	struct key counts = key_optional(key, "counts"), maybe = key_optional(key, "maybe");

	profile->bits[index] = (struct offcore_bit){
		.name = key_text(&name),
		.note = key_text(&note),
		.populations = request ? read_populations(&counts) : 0,
		.sources = request ? 0 : key_sources(&counts),
		.maybe = key_sources(&maybe),
	};
}

static void read_entries(struct profile *profile, const struct key *section,
			 void (*read)(struct profile *, const struct key *, const char *))
{
	const char *name;
	json_t *value;

	if (!key_object(section, NULL))
		return;
	json_object_foreach (section->value, name, value) {
		struct key entry = key_optional(section, name);

		read(profile, &entry, name);
	}
}

static void compose(struct profile *profile, const struct key *responses, enum quantity population,
		    const struct offcore_part *request)
{
	for (size_t i = 0; i < profile->response_count && request->mask; i++) {
		const struct offcore_part *response = &profile->responses[i];

		if (population > QUANTITY_RFO && response->sources != SOURCE_ANY_MISS)
			continue;

		struct pmu_event *event = profile_add_event(profile, responses);

		if (!event)
			return;
		event->kind = EVENT_OFFCORE;
		event->maybe = response->maybe;
		event->code = profile->family->offcore[0].code;
		event->umask = profile->family->offcore[0].umask;
		event->offcore = profile_offcore(profile, request->mask, response->mask);
		text_append(event->name, sizeof(event->name), "%s.%s", request->name,
			    response->name);
		event->role = role_from(role_named(quantities[population].name), response->sources);
		if (!family_offcore_for(profile->family, event->offcore))
			key_fail(responses, "gives %s a mask that no one register accepts",
				 event->name);
	}
}

void profile_read_offcore(struct profile *profile, const struct key *top)
{
	struct key requests = key_optional(top, "requests");
	struct key responses = key_optional(top, "responses");
	struct key bits = key_optional(top, "bits");
	struct key l3_prefetch = key_optional(&requests, quantities[QUANTITY_L3_PREFETCH].name);
	struct offcore_part into_l3 = { .mask = 0 };
	struct offcore_part all = { .name = "ALL_COUNTED", .mask = profile->llc_misses_requests };

	if (!profile->family->offcore_count && (requests.value || responses.value || bits.value)) {
		struct key registers = key_optional(top, "registers");

		key_fail(&registers, "names a family with no OFFCORE_RSP, so there can be no "
				     "requests, responses or bits");
	}
	read_requests(profile, &requests);
	if (key_object(&l3_prefetch, "name mask"))
		into_l3 = read_part(&l3_prefetch, profile->family->request_bits);
	read_entries(profile, &responses, read_response);
	read_entries(profile, &bits, read_bit);
	if (top->faults->failed)
		return;
	qsort(profile->responses, profile->response_count, sizeof(profile->responses[0]),
	      compare_responses);
	for (enum quantity each = 0; each < REQUEST_KINDS; each++)
		compose(profile, &responses, each, &profile->requests[each]);
	compose(profile, &responses, QUANTITY_ALL, &all);
	compose(profile, &responses, QUANTITY_L3_PREFETCH, &into_l3);
}
