#include "bench/commands/event_facts.h"

#include <inttypes.h>

/* clang-format off */
#define STRUCT struct encoding_facts
TABLE(encoding_facts_table,
	FIELD("name", name, ALWAYS),
	FIELD("event", event, ALWAYS),
	FIELD("umask", umask, ALWAYS),
	FIELD("offcore", offcore, ALWAYS),
	FIELD("cmask", cmask, ALWAYS),
	TYPED("edge", edge, TYPE_ANSWER, ALWAYS),
	TYPED("invert", invert, TYPE_ANSWER, ALWAYS),
	TYPED("any_thread", any_thread, TYPE_ANSWER, ALWAYS),
	FIELD("source", source, ALWAYS));
#undef STRUCT

#define STRUCT struct erratum_facts
static TABLE(erratum_table,
	FIELD("id", id, ALWAYS),
	FIELD("text", text, ALWAYS));
#undef STRUCT

#define STRUCT struct event_facts
TABLE(event_facts_table,
	INLINE("", encoding, encoding_facts_table, FLAT),
	FIELD("role", role, ALWAYS),
	FIELD("kind", kind, ALWAYS),
	FIELD("unit", unit, ALWAYS),
	FIELD("filter", filter, ALWAYS),
	FIELD("msr", msr, ALWAYS),
	FIELD("msr_value", msr_value, ALWAYS),
	VALUES("counters", counters, ALWAYS | OR_NULL),
	FIELD("fixed", fixed, ALWAYS),
	FIELD("deprecated", deprecated, ALWAYS),
	FIELD("uncountable", uncountable, ALWAYS),
	FIELD("description", description, ALWAYS),
	FIELD("includes", includes, ALWAYS),
	FIELD("excludes", excludes, ALWAYS),
	STRUCTS("errata", errata, erratum_table, ALWAYS),
	FIELD("perf", perf, ALWAYS));
#undef STRUCT

#define STRUCT struct bit_facts
TABLE(bit_facts_table,
	FIELD("bit", bit, ALWAYS),
	FIELD("field", field, ALWAYS),
	FIELD("name", name, ALWAYS),
	FIELD("note", note, ALWAYS));
#undef STRUCT

#define STRUCT struct select_facts
static TABLE(select_table,
	FIELD("name", name, ALWAYS),
	FIELD("bits", bits, ALWAYS),
	FIELD("value", value, ALWAYS),
	FIELD("meaning", meaning, ALWAYS));
#undef STRUCT

#define STRUCT struct value_warning
static TABLE(warning_table,
	FIELD("cause", cause, ALWAYS),
	FIELD("text", text, ALWAYS));
#undef STRUCT

#define STRUCT struct mask_facts
static TABLE(mask_table,
	FIELD("matches", matches, ALWAYS),
	STRUCTS("bits", bits, bit_facts_table, ALWAYS));
#undef STRUCT

#define STRUCT struct value_facts
TABLE(value_facts_table,
	FIELD("profile", profile, ALWAYS),
	STRUCTS("warnings", warnings, warning_table, ALWAYS),
	STRUCTS("events", events, event_facts_table, ALWAYS),
	STRUCTS("fields", fields, select_table, 0),
	POINTER("", mask, mask_table, FLAT));
#undef STRUCT
/* clang-format on */

static const char *hex_if(struct pool *pool, bool applies, uint64_t value)
{
	return applies ? pool_format(pool, "0x%" PRIx64, value) : NULL;
}

static enum answer flag_if(bool applies, bool value)
{
	return !applies ? ANSWER_UNKNOWN : value ? ANSWER_YES : ANSWER_NO;
}

void encoding_join_flags(const struct encoding_facts *encoding, const char *separator, char *text,
			 size_t size)
{
	if (encoding->edge == ANSWER_YES)
		text_join(text, size, separator, "edge");
	if (encoding->invert == ANSWER_YES)
		text_join(text, size, separator, "invert");
	if (encoding->any_thread == ANSWER_YES)
		text_join(text, size, separator, "any_thread");
}

struct encoding_facts encoding_facts_of(struct pool *pool, const struct catalog_entry *entry)
{
	const struct pmu_event *event = &entry->event;
	bool core = entry_is_core(entry), numbered = core || entry->uncore.encoded;
	uint64_t umask = core ? event->umask : entry->uncore.umask;
	char brief[128] = "";
	struct encoding_facts facts = {
		.name = or_empty(pool_text(pool, event->name)),
		.source = catalog_source_name(entry->source),
		.event = hex_if(pool, numbered, event->code),
		.umask = hex_if(pool, numbered, umask),
		.offcore = hex_if(pool, event->offcore, event->offcore),
		.cmask = hex_if(pool, core, event->cmask),
		.edge = flag_if(core, event->edge),
		.invert = flag_if(core, event->invert),
		.any_thread = flag_if(core, event->any_thread),
	};

	text_append(brief, sizeof(brief), "%02x/%02" PRIx64, event->code, umask);
	if (event->offcore)
		text_append(brief, sizeof(brief), " %s", facts.offcore);
	if (event->cmask)
		text_append(brief, sizeof(brief), " cmask=0x%x", event->cmask);
	encoding_join_flags(&facts, " ", brief, sizeof(brief));
	facts.brief = numbered ? pool_text(pool, brief) : "-";
	return facts;
}

struct event_facts event_facts_of(struct pool *pool, const struct catalog_entry *entry,
				  const struct profile *profile)
{
	const char *kind = entry_is_core(entry) ? "core" : "kernel";
	struct entry_erratum errata[MOST_ERRATA];
	char perf[SPELLING_SIZE];
	struct event_facts facts = {
		.encoding = encoding_facts_of(pool, entry),
		.role = entry->event.role,
		.kind = entry_is_uncore(entry) ? "uncore" : kind,
		.unit = pool_text(pool, entry->uncore.pmu),
		.filter = pool_text(pool, entry->uncore.filter),
		.msr = hex_if(pool, entry->msr, entry->msr),
		.msr_value = hex_if(pool, entry->msr, entry->msr_value),
		.fixed = entry->fixed,
		.deprecated = entry->deprecated,
		.uncountable = pool_text(pool, entry_uncountable(entry, profile->family)),
		.description = pool_text(pool, entry->description),
		.includes = pool_text(pool, entry->includes),
		.excludes = pool_text(pool, entry->excludes),
		.perf = pool_text(pool, entry_perf(entry, profile->family, perf)),
	};

	for (uint32_t left = entry_counters(entry, profile->family); left; left &= left - 1)
		list_add(pool, facts.counters, __builtin_ctz(left));
	for (size_t i = 0, count = entry_errata(entry, profile, errata); i < count; i++)
		list_add(pool, facts.errata,
			 (struct erratum_facts){ pool_format(pool, "%s", errata[i].id),
						 errata[i].text });
	return facts;
}

struct bit_list bit_facts_of(struct pool *pool, const struct profile *profile, uint64_t mask)
{
	struct bit_list bits = { 0 };

	for (; mask; mask &= mask - 1) {
		unsigned bit = __builtin_ctzll(mask);

		list_add(pool, bits,
			 (struct bit_facts){ bit, offcore_field(profile->family, bit),
					     profile->bits[bit].name, profile->bits[bit].note });
	}
	return bits;
}

static struct value_facts *value_new(struct pool *pool, const struct profile *profile,
				     const struct warnings *warnings)
{
	struct value_facts *value =
		POOL_COPY(pool, (struct value_facts){ .profile = profile->name });

	for (size_t i = 0; i < warnings->count; i++)
		list_add(pool, value->warnings,
			 (struct value_warning){ warnings->items[i].cause,
						 pool_text(pool, warnings->items[i].text) });
	return value;
}

struct value_facts *mask_facts_of(struct pool *pool, const struct profile *profile, uint64_t mask)
{
	struct warnings warnings = { .count = 0 };
	char meaning[512];

	offcore_check(profile, mask, &warnings);
	offcore_meaning(profile, mask, meaning, sizeof(meaning));

	struct value_facts *value = value_new(pool, profile, &warnings);

	value->mask = POOL_COPY(pool, (struct mask_facts){ pool_text(pool, meaning),
							   bit_facts_of(pool, profile, mask) });
	return value;
}

struct value_facts *select_facts_of(struct pool *pool, const struct profile *profile,
				    uint64_t select)
{
	struct warnings warnings = { .count = 0 };
	const struct select_field *field;

	select_check(profile->family, select, &warnings);

	struct value_facts *value = value_new(pool, profile, &warnings);

	for (size_t i = 0; (field = select_field_at(profile->family, i)); i++)
		list_add(
			pool, value->fields,
			(struct select_facts){ field->name, pool_text(pool, BIT_LIST(field->mask)),
					       hex_if(pool, true, msr_extract(field->mask, select)),
					       field->meaning });
	return value;
}

const char *bit_label(const struct bit_facts *bit)
{
	if (bit->name)
		return bit->name;
	return text_is(bit->field, "reserved") ? "(reserved)" : "(undocumented)";
}

void page_add_bits(struct page *page, const struct bit_list *bits)
{
	PAGE_TABLE(page, ">bit", "field", "name", "");
	for_each (bit, *bits)
		PAGE_ROW(page, pool_format(page->pool, "%u", bit.bit), bit.field, bit_label(&bit),
			 bit.note);
}
