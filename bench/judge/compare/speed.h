/* Which machines are slower or faster than the spread of their peers accounts for. */
#pragma once

#include "bench/judge/compare/member.h"

/* Gives each member its outliers and their gravity. All must have the same CPU. */
void speed_judge(struct pool *pool, struct members members, uint32_t ignored);

/* Adds a finding if the later record is much slower or faster. Only `bench` can regress so. */
void speed_add_change(struct findings *findings, const struct digest *before,
		      const struct digest *after, uint32_t ignored);

struct speed_change speed_change_of(const struct outlier *outlier);

/* "chase-local takes 204 ns a load against 68, and 3 more figures differ". */
const char *speed_describe(struct pool *pool, const struct member *member);
