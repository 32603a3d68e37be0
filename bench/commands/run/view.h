/* The audit on a page. */
#pragma once

#include "bench/report/report.h"

extern const struct view view_run;
