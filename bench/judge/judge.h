/* From a run to its findings. It reads nothing else, and changes nothing in the run. */
#pragma once

#include "bench/model/findings.h"

/* Replaces all that *findings held, down to the verdict. */
void judge(const struct run *run, struct findings *findings);

/* Whether judge() knows what to make of that command's runs. */
bool judge_knows(const char *command);
