/* `run --list`: where each experiment would run, or why it cannot. */
#pragma once

#include "bench/commands/command.h"
#include "bench/measure/visits.h"

int list_experiments(const struct invocation *call, struct session *session,
		     const struct experiments *experiments, const struct visits *visits,
		     struct error *err);
