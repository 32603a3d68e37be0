/* What `events` and `decode` say of an event, and of a register's value, on one CPU. */
#pragma once

#include "bench/record/field.h"
#include "bench/report/page.h"
#include "pmu/catalog/browse.h"
#include "pmu/catalog/facts.h"

/* Numbers are in hexadecimal. What does not apply is NULL or unknown, here and below. */
struct encoding_facts {
	const char *name, *source;
	const char *event, *umask, *offcore, *cmask;
	enum answer edge, invert, any_thread;
	const char *brief; /* "2e/41", "b7/01 0x4001", "a3/04 cmask=0x4" or "-" */
};

struct erratum_facts {
	const char *id, *text;
};

struct event_facts {
	struct encoding_facts encoding;
	const struct role *role;
	const char *kind, *unit, *filter, *msr, *msr_value;
	LIST(int) counters;
	bool fixed, deprecated;
	const char *uncountable, *description, *includes, *excludes, *perf;
	LIST(struct erratum_facts) errata;
};

/* A bit of OFFCORE_RSP. */
struct bit_facts {
	unsigned bit;
	const char *field, *name, *note;
};

struct bit_list {
	struct bit_facts *at;
	size_t count;
};

/* A field of an event select. */
struct select_facts {
	const char *name, *bits, *value, *meaning;
};

struct value_warning {
	const char *cause, *text;
};

struct mask_facts {
	const char *matches;
	struct bit_list bits;
};

/* A value of OFFCORE_RSP, which has `mask`, or of an event select, which has `fields`. */
struct value_facts {
	const char *profile;
	struct mask_facts *mask;
	LIST(struct select_facts) fields;
	LIST(struct value_warning) warnings;
	LIST(struct event_facts) events; /* that have this encoding; the caller adds them */
};

extern const struct table encoding_facts_table, event_facts_table, bit_facts_table,
	value_facts_table;

struct encoding_facts encoding_facts_of(struct pool *pool, const struct catalog_entry *entry);
struct event_facts event_facts_of(struct pool *pool, const struct catalog_entry *entry,
				  const struct profile *profile);
struct bit_list bit_facts_of(struct pool *pool, const struct profile *profile, uint64_t mask);
struct value_facts *mask_facts_of(struct pool *pool, const struct profile *profile, uint64_t mask);
struct value_facts *select_facts_of(struct pool *pool, const struct profile *profile,
				    uint64_t select);

/* Appends the name of each flag that is set. */
void encoding_join_flags(const struct encoding_facts *encoding, const char *separator, char *text,
			 size_t size);

/* Its name, or why it has none. */
const char *bit_label(const struct bit_facts *bit);

void page_add_bits(struct page *page, const struct bit_list *bits);
