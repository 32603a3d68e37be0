/*
 * A field table ties a struct to its JSON keys. The same table reads, validates and writes it, so
 * no other code spells a key.
 */
#pragma once

#include <stdbool.h>
#include <stdio.h>

#include "bench/model/fact.h"
#include "msr/base/error.h"
#include "msr/base/pool.h"
#include "pmu/role.h"

/* Each type has an empty value, which stands for an absent key or null and is not written. */
enum field_type {
	TYPE_TEXT,     /* const char *; NULL */
	TYPE_NUMBER,   /* double; 0, or NAN if NULLABLE */
	TYPE_INT,      /* -1 */
	TYPE_UNSIGNED, /* 0, as for all that follow */
	TYPE_U64,
	TYPE_FLAG,
	TYPE_ROLE,    /* const struct role * */
	TYPE_HEX,     /* uint64_t, as "0x1a6" */
	TYPE_SOURCES, /* uint32_t, as "local_dram+remote_fwd" */
	TYPE_WORD,    /* an enum, as words[value] */
	TYPE_WORDS,   /* uint32_t, as a list of words[bit] */
	TYPE_ANSWER,  /* enum answer, as true, false or null */
	TYPE_STRUCT,
	TYPE_POINTER, /* to a struct */
	TYPE_PROFILE, /* const struct profile *, as its whole document; read only by record_reopen()
		       */
};

enum field_flag {
	REQUIRED = 1 << 0, /* a file that lacks it is refused; implies ALWAYS */
	ALWAYS = 1 << 1,   /* written even if empty */
	NULLABLE = 1 << 2, /* an empty number is null, not 0 */
	/* A struct's keys stand among its owner's. A pointer is set if the first of them is there.
	 */
	FLAT = 1 << 3,
	/* A list is an object, by each item's first field. An item of two fields is its second. */
	KEYED = 1 << 4,
	TUPLE = 1 << 5,		/* a struct is an array of its fields */
	ALONG = 1 << 6,		/* written even if empty, wherever the row before it is */
	WITH_PREVIOUS = 1 << 6, /* written even if empty, if the row before it is */
	OR_NULL = 1 << 7,	/* an empty list is null, not [] */
	OR_NUMBER = 1 << 12,	/* a text may be given as a number */
};

struct field {
	const char *key;
	size_t offset;
	enum field_type type;
	unsigned flags;
	const struct table *table; /* of a struct or a pointer */
	const char *const *words;  /* ends with NULL; "" marks a value that has no word */
	size_t count_offset;	   /* of a list's length; 0 if this is no list */
	size_t capacity;	   /* of a list that is an array within the struct */
};

struct table {
	const struct field *fields;
	size_t count;
	size_t size;
};

/* The rows below name members of the struct that STRUCT is defined as. */
#define TABLE(name, ...)                                                                           \
	const struct table name = { (const struct field[]){ __VA_ARGS__ },                         \
				    ARRAY_SIZE(((const struct field[]){ __VA_ARGS__ })),           \
				    sizeof(STRUCT) }

/* A member of a type that has no field type does not compile. */
/* clang-format off */
#define TYPE_OF(value)                                                                             \
	_Generic(value, const char *: TYPE_TEXT, double: TYPE_NUMBER, int: TYPE_INT,               \
		 unsigned: TYPE_UNSIGNED, uint64_t: TYPE_U64, bool: TYPE_FLAG,                     \
		 const struct role *: TYPE_ROLE)
/* clang-format on */
#define MEMBER(member) (((STRUCT *)0)->member)
#define AT(member)     .offset = offsetof(STRUCT, member)
/* NOLINTNEXTLINE(bugprone-macro-parentheses): a member cannot be in brackets */
#define ITEMS(member) AT(member.at), .count_offset = offsetof(STRUCT, member.count)
#define ROW(name, as, how, ...)                                                                    \
	{                                                                                          \
		.key = (name), .type = (as), .flags = (how), __VA_ARGS__                           \
	}

#define FIELD(key, member, flags)	 ROW(key, TYPE_OF(MEMBER(member)), flags, AT(member))
#define TYPED(key, member, type, flags)	 ROW(key, type, flags, AT(member))
#define WORD(key, member, names, flags)	 ROW(key, TYPE_WORD, flags, AT(member), .words = (names))
#define WORDS(key, member, names, flags) ROW(key, TYPE_WORDS, flags, AT(member), .words = (names))
#define INLINE(key, member, inner, flags)                                                          \
	ROW(key, TYPE_STRUCT, flags, AT(member), .table = &(inner))
#define POINTER(key, member, inner, flags)                                                         \
	ROW(key, TYPE_POINTER, flags, AT(member), .table = &(inner))

/* A LIST() of plain values, of structs, and of pointers to structs. */
#define VALUES(key, member, flags) ROW(key, TYPE_OF(*MEMBER(member).at), flags, ITEMS(member))
#define STRUCTS(key, member, inner, flags)                                                         \
	ROW(key, TYPE_STRUCT, flags, ITEMS(member), .table = &(inner))
#define POINTERS(key, member, inner, flags)                                                        \
	ROW(key, TYPE_POINTER, flags, ITEMS(member), .table = &(inner))

/* Structs that a member points to, with their number in another. */
#define COUNTED_STRUCTS(key, member, length, inner, flags)                                         \
	ROW(key, TYPE_STRUCT, flags, AT(member), .count_offset = offsetof(STRUCT, length),         \
	    .table = &(inner))

/* An array within the struct, with its length in another member. */
#define ARRAY(key, member, length, flags)                                                          \
	ROW(key, TYPE_OF(*MEMBER(member)), flags, AT(member),                                      \
	    .capacity = ARRAY_SIZE(MEMBER(member)), .count_offset = offsetof(STRUCT, length))

/* For the reader and the writer. */
size_t field_item_size(const struct field *field);
bool table_has_key(const struct table *table, const char *key);

struct json_t;

struct field_reader {
	struct pool *pool;
	bool strict;   /* refuse a key that no row has: people write this kind of file */
	uint64_t keys; /* a Bloom filter of those in the object that is being read */
};

/* Fills a zeroed struct. The cause of an error starts with the key's path: ".counts[3].value". */
int fields_read(struct field_reader *reader, const struct table *table, void *object,
		const struct json_t *value, struct error *err);

/*
 * Writes a struct as a JSON document. `loaded` is NULL, or the document that it was read from:
 * keys that no row has are then passed on, so that a newer release's record stays whole.
 */
void fields_write(const struct table *table, const void *object, const struct json_t *loaded,
		  FILE *out);

/* Appends the plain values of a struct, and its lists of those, unless they are absent. */
void fields_describe(struct pool *pool, const struct table *table, const void *object,
		     struct facts *facts);
