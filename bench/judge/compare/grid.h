/* A group's machines against its checks, with one row for all that fared alike. */
#pragma once

#include "bench/judge/compare/member.h"

void grid_fill(struct pool *pool, struct machine_group *group, struct members members);
