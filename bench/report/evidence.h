/* What a reader needs to repeat a measurement. Each adds a heading and a table, or nothing. */
#pragma once

#include "bench/report/report.h"

/* The machine, the settings, the tool and the date. */
void evidence_add_machine(struct page *page, const struct record *record);

/* Every value that was written to a register. */
void evidence_add_registers(struct page *page, const struct record *record);
