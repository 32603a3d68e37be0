/* The sweep's diagnosis: what each bit or event was seen to count, against what is documented. */
#pragma once

#include "bench/model/sweep.h"

void judge_sweep(const struct run *run, struct findings *findings);
