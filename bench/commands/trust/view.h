#pragma once

#include "bench/report/report.h"

extern const struct view view_trust;
