/* A perf stat line to count again. It is built from a table alone, never from the input. */
#pragma once

#include "bench/judge/reconcile/context.h"

/* For the roles of `totals`; or the audit's command, if perf cannot name them all here. */
const char *recount_command(const struct context *context, const struct totals *totals);
