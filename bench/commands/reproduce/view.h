/* A case on a page: the report, the variants, their figures, and what the counts support. */
#pragma once

#include "bench/report/report.h"

extern const struct view view_reproduce;
