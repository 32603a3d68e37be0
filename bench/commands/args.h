/* The options and operands that a command was given. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "msr/base/error.h"

/*
 * A table of options ends with a row of zeros. An argument or an operand called FILE or RECORD is a
 * file that the command reads, or, if the option's help starts with "write", one that it writes.
 * The shell completion and overwrite_check() go by that.
 */
struct option_spec {
	const char *name;
	char letter;	      /* 0 if it has no short form */
	const char *argument; /* what to call it in help; NULL for a flag */
	const char *help;
};

#define MAX_GIVEN_OPTIONS 256

struct args {
	struct {
		const char *name, *value;
	} given[MAX_GIVEN_OPTIONS];
	size_t given_count;
	char **operands; /* ends with NULL */
	size_t operand_count;
};

bool args_has(const struct args *args, const char *name);

/* The last value given, or NULL. */
const char *args_text(const struct args *args, const char *name);

/* Value `index` of a repeatable option, or NULL past the last. */
const char *args_nth(const struct args *args, const char *name, size_t index);

/* These leave *value alone if the option was not given. */
int args_number(const struct args *args, const char *name, uint64_t min, uint64_t max,
		uint64_t *value, struct error *err);
/* The index of the value in `choices`, which ends with NULL. */
int args_choice(const struct args *args, const char *name, const char *const *choices, int *value,
		struct error *err);

/* The number of a CPU or a node; -1 if the option was not given. */
int args_id(const struct args *args, const char *name, int *value, struct error *err);
