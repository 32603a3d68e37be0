/* The parts of a page that show what bench/verdict/reconcile.h added to an experiment. */
#pragma once

#include <jansson.h>

#include "bench/report/page.h"

/* Each sum with its terms and its remainder; nothing if the ledger is empty. */
void sums_add_table(struct page *page, const json_t *experiment);

/* The likely causes, in order, and the command that would decide; nothing if there are none. */
void sums_add_advice(struct page *page, const json_t *experiment);
