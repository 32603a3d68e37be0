/* No command writes over what it reads, or two results to one file. */
#pragma once

#include "bench/cli/cli.h"

/* Looks at every file that the command line names, and at the standard streams. */
int overwrite_check(const struct command *command, const struct args *args, struct error *err);
