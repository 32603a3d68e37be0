/* The audit on a page. */
#pragma once

#include "bench/report/report.h"

extern const struct view view_run;

/* The same without what only a whole audit can say. */
void add_ledger_of_shapes(struct page *page, const struct record *record, bool verbose);
