/* A control is a variant with a known answer. The audit's own functions judge it. */
#pragma once

#include "bench/judge/cases/figures.h"

/* Adds the findings on each of the case's controls, and sets `miscounted`. */
void controls_judge(struct case_judge *judge);

/* Stray traffic can open any gap, so this finding leaves every question of the case open. */
void controls_report_noise(const struct case_judge *judge, const struct analysis *variant);
