#include "msr/base/error.h"

#include <stdarg.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>

int error_set(struct error *err, enum error_kind kind, const char *remedy, const char *format, ...)
{
	struct error fresh = { .kind = kind };
	va_list args;

	va_start(args, format);
	vsnprintf(fresh.cause, sizeof(fresh.cause), format, args);
	va_end(args);
	snprintf(fresh.remedy, sizeof(fresh.remedy), "%s", remedy);
	*err = fresh;
	return -1;
}

int error_remedy(struct error *err, const char *format, ...)
{
	struct error fresh = *err;
	va_list args;

	va_start(args, format);
	vsnprintf(fresh.remedy, sizeof(fresh.remedy), format, args);
	va_end(args);
	*err = fresh;
	return -1;
}

static atomic_bool ran_out;

int error_if_memory_ran_out(struct error *err)
{
	return ran_out ? error_no_memory(err) : 0;
}

int error_no_memory(struct error *err)
{
	ran_out = true;
	return error_set(err, ERROR_UNAVAILABLE, "free some memory, or raise the limit (ulimit -v)",
			 "out of memory");
}
