/* The entries that msr-safe needs on the session's CPU. */
#pragma once

#include "bench/commands/command.h"
#include "bench/measure/session.h"

int show_allowlist(const struct invocation *call, const struct session *session, struct error *err);
