/* The audit's basic experiments on a page. */
#pragma once

#include "bench/report/report.h"

/* Whether it was judged by its roles' answers alone, and so has no place in the ledger. */
bool is_basic(const struct measurement *measurement);

/* `in_full`, or if one failed, a row for each of their roles. */
void add_basics(struct page *page, const struct findings *findings, bool in_full);
