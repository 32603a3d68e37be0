#include "pmu/decode.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

#include "msr/base/text.h"
#include "pmu/catalog/entry.h"
#include "pmu/registers.h"

const char *bit_list(uint64_t bits, char text[BIT_LIST_SIZE])
{
	*text = '\0';
	while (bits) {
		unsigned first = __builtin_ctzll(bits), last = first;

		while (last < 63 && bits & BIT(last + 1))
			last++;
		text_append(text, BIT_LIST_SIZE, "%s%u", *text ? ", " : "", first);
		if (last > first)
			text_append(text, BIT_LIST_SIZE, "-%u", last);
		bits &= ~MSR_BITS(last, first);
	}
	return text;
}

PRINTF_LIKE(3, 4)
static void warn(struct warnings *warnings, const char *cause, const char *format, ...)
{
	va_list args;

	if (warnings->count == MOST_WARNINGS)
		return;
	warnings->items[warnings->count].cause = cause;
	va_start(args, format);
	vsnprintf(warnings->items[warnings->count++].text, sizeof(warnings->items[0].text), format,
		  args);
	va_end(args);
}

static uint64_t valid_bits(const struct pmu_family *family)
{
	uint64_t valid = 0;

	for (unsigned i = 0; i < family->offcore_count; i++)
		valid |= family->offcore[i].valid;
	return valid;
}

const char *offcore_field(const struct pmu_family *family, unsigned bit)
{
	if (!(BIT(bit) & valid_bits(family)))
		return "reserved";
	if (BIT(bit) & family->request_bits)
		return "request";
	if (family->supplier_and_snoop && BIT(bit) & OFFCORE_SUPPLIERS)
		return "supplier";
	return family->supplier_and_snoop && BIT(bit) & OFFCORE_SNOOPS ? "snoop" : "response";
}

/* Every source that one of these response bits may match. */
static uint32_t sources_of(const struct profile *profile, uint64_t bits)
{
	uint32_t sources = 0;

	for (; bits; bits &= bits - 1) {
		const struct offcore_bit *bit = &profile->bits[__builtin_ctzll(bits)];

		sources |= bit->sources | bit->maybe;
	}
	return sources;
}

/*
 * Knights Landing reports hits in its own L2 too, and no snoop is involved in those. Intel's lists
 * for desktops use bit 30, where they have it, in place of a snoop bit.
 */
static bool suppliers_need_snoop(const struct profile *profile, uint64_t mask)
{
	if (mask & BIT(30) && text_is(profile->bits[30].name, "SPL_HIT"))
		return false;
	return sources_of(profile, mask & OFFCORE_SUPPLIERS) != SOURCE_L2_HIT;
}

static uint32_t possible_sources(const struct profile *profile, uint64_t mask)
{
	if (!profile->family->supplier_and_snoop)
		return sources_of(profile, mask);
	if (mask & OFFCORE_ANY_RESPONSE)
		return sources_of(profile, OFFCORE_ANY_RESPONSE);
	if (!suppliers_need_snoop(profile, mask))
		return SOURCE_L2_HIT;
	return sources_of(profile, mask & OFFCORE_SUPPLIERS) &
	       sources_of(profile, mask & OFFCORE_SNOOPS);
}

/* What single bits settle, and the responses of the profile that the mask takes in. */
static uint32_t certain_sources(const struct profile *profile, uint64_t mask, bool *exact)
{
	const struct pmu_family *family = profile->family;
	uint64_t requests = mask & family->request_bits;
	uint32_t sources = 0;

	for (uint64_t bits =
		     mask & (family->supplier_and_snoop ? OFFCORE_ANY_RESPONSE : UINT64_MAX);
	     bits; bits &= bits - 1)
		sources |= profile->bits[__builtin_ctzll(bits)].sources;
	for (size_t i = 0; i < profile->response_count; i++) {
		const struct offcore_part *response = &profile->responses[i];
		uint64_t whole = profile_offcore(profile, requests, response->mask);

		if (!(whole & ~mask))
			sources |= response->sources;
		*exact |= whole == mask;
	}
	return sources;
}

const char *offcore_meaning(const struct profile *profile, uint64_t mask, char *text, size_t size)
{
	bool exact = false;
	uint32_t certain = certain_sources(profile, mask, &exact), populations = 0;
	uint32_t possible = exact ? 0 : possible_sources(profile, mask) & ~certain;
	bool others = false;
	char words[256];

	*text = '\0';
	if (!(certain | possible) || !(mask & profile->family->request_bits))
		return text;
	for (uint64_t bits = mask & profile->family->request_bits; bits; bits &= bits - 1) {
		populations |= profile->bits[__builtin_ctzll(bits)].populations;
		others |= !profile->bits[__builtin_ctzll(bits)].populations;
	}
	for (enum quantity each = 0; each < REQUEST_KINDS; each++)
		if (populations & BIT(each))
			text_join(text, size, ", ", quantities[each].words);
	if (others)
		text_join(text, size, " and ",
			  populations ? "other requests" : "requests of that kind");
	if (certain)
		text_append(text, size, " served from %s",
			    sources_words(certain, words, sizeof(words)));
	if (possible)
		text_append(text, size, "%s from %s", certain ? "; possibly also" : ", possibly",
			    sources_words(possible, words, sizeof(words)));
	return text;
}

static void check_response(const struct profile *profile, uint64_t mask, struct warnings *warnings)
{
	const struct pmu_family *family = profile->family;
	uint64_t suppliers = mask & OFFCORE_SUPPLIERS, snoops = mask & OFFCORE_SNOOPS;
	uint64_t linked = mask & family->linked_suppliers;

	if (mask & OFFCORE_ANY_RESPONSE) {
		if (suppliers | snoops)
			warn(warnings, "overridden",
			     "bit 16 matches any response, so the supplier and snoop bits (%s) "
			     "select nothing",
			     BIT_LIST(suppliers | snoops));
		return;
	}
	if (suppliers && !snoops && suppliers_need_snoop(profile, mask))
		warn(warnings, "no-snoop",
		     "there is a supplier bit but no snoop bit (31-37), so it counts 0");
	if (snoops && !suppliers)
		warn(warnings, "no-supplier",
		     "there is a snoop bit but no supplier bit (17-30), so it counts 0");
	if (linked && linked != family->linked_suppliers)
		warn(warnings, "partial-remote", "the remote supplier bits (%s) go all or none",
		     BIT_LIST(family->linked_suppliers));
}

void offcore_check(const struct profile *profile, uint64_t mask, struct warnings *warnings)
{
	const struct pmu_family *family = profile->family;
	uint64_t valid = valid_bits(family), held = mask & valid, undocumented = 0;

	if (mask & ~valid)
		warn(warnings, "reserved",
		     "it sets reserved bits (%s): the write may fault, and Linux and pmuaudit "
		     "refuse it",
		     BIT_LIST(mask & ~valid));
	else if (!family_offcore_for(family, mask))
		warn(warnings, "no-register",
		     "it mixes bits that only OFFCORE_RSP_0 has with bits that only OFFCORE_RSP_1 "
		     "has");
	if (!(held & family->request_bits))
		warn(warnings, "no-request", "there is no request bit (%s), so it counts 0",
		     BIT_LIST(family->request_bits));
	if (!(held & ~family->request_bits))
		warn(warnings, "no-response", "there is no response bit (%s), so it counts 0",
		     BIT_LIST(valid & ~family->request_bits));
	if (family->supplier_and_snoop)
		check_response(profile, held, warnings);
	for (enum quantity each = 0; each < REQUEST_KINDS; each++) {
		const struct offcore_part *request = &profile->requests[each];

		if (held & request->mask && held & request->without)
			warn(warnings, "other-request",
			     "with bit %s, %s matches another kind of request too",
			     BIT_LIST(held & request->without), request->name);
	}
	for (unsigned bit = 0; bit < ARRAY_SIZE(profile->bits); bit++)
		undocumented |= profile->bits[bit].name ? 0 : held & BIT(bit);
	if (undocumented)
		warn(warnings, "undocumented",
		     "it sets bits that the profile does not describe (%s)",
		     BIT_LIST(undocumented));
}

/* SDM vol. 3B, 18.2.1.1; Linux's perf_event.h for AMD and for the upper half. */
static const struct select_field select_fields[] = {
	{ "EVENT", EVTSEL_EVENT, VENDOR_OTHER, "the event" },
	{ "UMASK", EVTSEL_UMASK, VENDOR_OTHER, "its unit mask" },
	{ "USR", EVTSEL_USR, VENDOR_OTHER, "count in user mode" },
	{ "OS", EVTSEL_OS, VENDOR_OTHER, "count in the kernel" },
	{ "EDGE", EVTSEL_EDGE, VENDOR_OTHER, "count each time that the condition begins" },
	{ "PC", EVTSEL_PC, VENDOR_INTEL, "pin control" },
	{ "INT", EVTSEL_INT, VENDOR_OTHER, "interrupt on overflow" },
	{ "ANY", EVTSEL_ANY, VENDOR_INTEL, "count for every thread of the core" },
	{ "EN", EVTSEL_EN, VENDOR_OTHER, "enable the counter" },
	{ "INV", EVTSEL_INV, VENDOR_OTHER, "count the cycles with fewer than CMASK events" },
	{ "CMASK", EVTSEL_CMASK, VENDOR_OTHER, "if not 0, count the cycles with that many events" },
	{ "EVENT_HIGH", EVTSEL_EVENT_HIGH, VENDOR_AMD, "bits 8 to 11 of the event" },
	{ "IN_TX", BIT(32), VENDOR_INTEL, "count only inside transactions" },
	{ "IN_TXCP", BIT(33), VENDOR_INTEL, "leave out aborted transactions" },
	{ "ADAPTIVE", BIT(34), VENDOR_INTEL, "adaptive PEBS records" },
	{ "GUEST", BIT(40), VENDOR_AMD, "count only in a guest" },
	{ "HOST", BIT(41), VENDOR_AMD, "count only in the host" },
};

const struct select_field *select_field_at(const struct pmu_family *family, size_t index)
{
	for (size_t i = 0; i < ARRAY_SIZE(select_fields); i++) {
		enum vendor only = select_fields[i].only;

		if ((only == VENDOR_OTHER || only == family->vendor) && index-- == 0)
			return &select_fields[i];
	}
	return NULL;
}

void select_check(const struct pmu_family *family, uint64_t select, struct warnings *warnings)
{
	const struct select_field *field;
	struct pmu_event event = { .kind = EVENT_CORE };
	uint64_t reserved = select;

	for (size_t i = 0; (field = select_field_at(family, i)); i++)
		reserved &= ~field->mask;
	if (reserved)
		warn(warnings, "reserved", "it sets reserved bits (%s): the write may fault",
		     BIT_LIST(reserved));
	if (!(select & EVTSEL_EN))
		warn(warnings, "disabled", "EN (bit 22) is clear: in a register, it counts 0");
	if (!(select & (EVTSEL_USR | EVTSEL_OS)))
		warn(warnings, "no-ring",
		     "USR and OS (bits 16, 17) are clear: in a register, it counts 0");
	if (select & EVTSEL_INT)
		warn(warnings, "interrupt",
		     "INT (bit 20) asks for an interrupt that no handler expects; libpfm4 sets it, "
		     "so clear it before a raw write");
	event_from_select(&event, family, select);
	if (event_selects_offcore(&event, family))
		warn(warnings, "needs-mask",
		     "this event counts whatever the mask in its OFFCORE_RSP register matches");
}
