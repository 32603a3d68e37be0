/* The table of formats. */
#include <strings.h>

#include "bench/report/report.h"

#define ENTRY(name) extern const struct format format_##name;
#include "formats.inc"
#undef ENTRY

static const struct format *const formats[] = {
#define ENTRY(name) &format_##name,
#include "formats.inc"
#undef ENTRY
};

const struct format *format_at(size_t index)
{
	return index < ARRAY_SIZE(formats) ? formats[index] : NULL;
}

const struct format *format_find(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(formats); i++)
		if (strcasecmp(formats[i]->name, name) == 0)
			return formats[i];
	return NULL;
}
