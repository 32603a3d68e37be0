/* A page as HTML. */
#pragma once

#include "bench/report/page.h"

/* Writes blocks `first` up to, but not including, `end`. */
void html_write_blocks(const struct page *page, size_t first, size_t end, FILE *out);

/* Each heading starts a section, which is folded unless `brief` has that heading too. */
void html_write_sections(const struct page *page, const struct page *brief, FILE *out);

/* A result or a verdict as a badge that needs no colour; any other word as plain text. */
void html_write_word(const char *word, FILE *out);
