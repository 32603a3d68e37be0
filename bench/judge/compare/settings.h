/* Which machines are set up unlike most of their peers. */
#pragma once

#include "bench/judge/compare/member.h"

/* Gives each member the settings in which it differs. All must have the same CPU. */
void settings_judge(struct findings *findings, struct members members, uint32_t ignored);

/* "microcode 0x2f against 0x1f; SMT off against on". */
const char *settings_describe(struct pool *pool, const struct fact_changes *changes);
