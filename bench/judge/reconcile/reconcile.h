/* Judges counts whose conditions are unknown, a program's or another tool's, by how they fit. */
#pragma once

#include "bench/model/findings.h"

void judge_counts(const struct run *run, struct findings *findings);
