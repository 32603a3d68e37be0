/* Which CPU, core, L3, node or package the failures of many CPUs have in common. */
#pragma once

#include "bench/model/findings.h"

/* After every reader has been judged. What it finds goes before the other findings. */
void peers_compare(const struct run *run, struct findings *findings);
