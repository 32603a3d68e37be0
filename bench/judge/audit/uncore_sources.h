/* Where the lines came from: what the controllers can add to the core's account of it. */
#pragma once

#include "bench/judge/audit/controllers.h"

/* Where one event counts both forwards and local DRAM, tells which it was. */
void judge_forwards(const struct controllers *seen);

/* True if what the home lacks has turned up on another socket. */
bool judge_displaced(const struct controllers *seen, const struct traffic *at_home);

/* After a failure of the core's, says so if the memory was where it was put. */
void confirm_placement(const struct controllers *seen);
