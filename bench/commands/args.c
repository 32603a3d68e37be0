#include "bench/commands/args.h"

#include <inttypes.h>
#include <limits.h>
#include <string.h>

#include "msr/base/text.h"

const char *args_nth(const struct args *args, const char *name, size_t index)
{
	for (size_t i = 0; i < args->given_count; i++)
		if (strcmp(args->given[i].name, name) == 0 && index-- == 0)
			return args->given[i].value;
	return NULL;
}

const char *args_text(const struct args *args, const char *name)
{
	for (size_t i = args->given_count; i-- > 0;)
		if (strcmp(args->given[i].name, name) == 0)
			return args->given[i].value;
	return NULL;
}

bool args_has(const struct args *args, const char *name)
{
	return args_text(args, name) != NULL;
}

int args_number(const struct args *args, const char *name, uint64_t min, uint64_t max,
		uint64_t *value, struct error *err)
{
	const char *text = args_text(args, name);

	if (!text || (text_to_u64(text, value) && *value >= min && *value <= max))
		return 0;
	error_set(err, ERROR_USAGE, "", "bad --%s '%s'", name, text);
	return error_remedy(err, "give a whole number from %" PRIu64 " to %" PRIu64, min, max);
}

int args_id(const struct args *args, const char *name, int *value, struct error *err)
{
	uint64_t number = 0;
	int status = args_number(args, name, 0, INT_MAX, &number, err);

	*value = args_has(args, name) ? (int)number : -1;
	return status;
}

int args_choice(const struct args *args, const char *name, const char *const *choices, int *value,
		struct error *err)
{
	const char *text = args_text(args, name);
	char list[256] = "";

	if (!text)
		return 0;
	for (int i = 0; choices[i]; i++) {
		if (strcasecmp(text, choices[i]) == 0) {
			*value = i;
			return 0;
		}
		text_join(list, sizeof(list), ", ", choices[i]);
	}
	error_set(err, ERROR_USAGE, "", "bad --%s '%s'", name, text);
	return error_remedy(err, "choose from %s", list);
}
