/* What a forked child does before its first instruction, and whether it stays as it was put. */
#pragma once

#include "bench/stat/program.h"

/*
 * Places the calling process, gives up sudo's privileges and executes the command. It returns only
 * on failure: 127 if there is no such command, 126 if it cannot be executed, and otherwise 0.
 */
int child_execute(const struct program_spec *spec, struct error *err);

/* Whether any thread of the process, or of a living descendant, may run elsewhere than on `cpu`. */
bool child_is_unpinned(pid_t pid, unsigned cpu);
