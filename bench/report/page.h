/*
 * A page is what a person reads, before it has a format: headings, paragraphs, tables and commands.
 * Views fill one; the text, Markdown and HTML formats each render it, and each escapes every string
 * in its own way.
 */
#pragma once

#include <stdbool.h>
#include <stdio.h>

#include "bench/report/escape.h"
#include "msr/base/pool.h"
#include "msr/base/text.h"

#define TERMINAL_WIDTH 80

enum align {
	ALIGN_LEFT,
	ALIGN_RIGHT,
};

struct table_row {
	const char **cells;
	size_t count; /* may be less than the table has columns */
};

typedef void row_visitor(const struct table_row *row, void *context);
typedef void row_source(const void *data, row_visitor *visit, void *context);

struct page_table {
	struct table_row header, *rows;
	enum align *aligns;
	size_t row_count;
	row_source *source; /* of further rows, or NULL */
	const void *data;
};

enum block_kind {
	BLOCK_HEADING,
	BLOCK_TEXT,
	BLOCK_CODE,
	BLOCK_ITEM,
	BLOCK_TABLE,
};

struct page_block {
	enum block_kind kind;
	const char *label; /* of an item */
	const char *text;  /* of all but a table */
	struct page_table table;
};

struct page {
	struct pool *pool; /* which owns the page; a view may work in it too */
	struct page_block *blocks;
	size_t count;
};

struct page *page_new(void);
void page_free(struct page *page);

void page_heading(struct page *page, const char *format, ...) PRINTF_LIKE(2, 3);
void page_text(struct page *page, const char *format, ...) PRINTF_LIKE(2, 3);

/* A line to copy, never wrapped. */
void page_code(struct page *page, const char *format, ...) PRINTF_LIKE(2, 3);

/* A paragraph that hangs from a short label. A result or a verdict as label is coloured. */
void page_item(struct page *page, const char *label, const char *format, ...) PRINTF_LIKE(3, 4);

/* Columns, rows and cells go to the last table. In text, a last column that is too wide wraps. */
void page_table(struct page *page);
void page_column(struct page *page, enum align align, const char *format, ...) PRINTF_LIKE(3, 4);
void page_row(struct page *page);
void page_cell(struct page *page, const char *format, ...) PRINTF_LIKE(2, 3);

/* Rounded to `decimals`, or "-" for NAN. */
void page_number(struct page *page, int decimals, double value);

/* A new table with its first columns. A title that starts with '>' is aligned to the right. */
#define PAGE_TABLE(page, ...) page_table_of(page, TEXTS(__VA_ARGS__))

/* A new row with its first cells. NULL is an empty one. */
#define PAGE_ROW(page, ...) page_row_of(page, TEXTS(__VA_ARGS__))

#define TEXTS(...) (const char *[]){ __VA_ARGS__ }, ARRAY_SIZE(((const char *[]){ __VA_ARGS__ }))
void page_table_of(struct page *page, const char *const *titles, size_t count);
void page_row_of(struct page *page, const char *const *cells, size_t count);

/* Rows too many to keep: `source` makes them from `data` each time that they are read. */
void page_stream_rows(struct page *page, row_source *source, const void *data);

/* For formats: every row but the header. */
void table_visit(const struct page_table *table, row_visitor *visit, void *context);

static inline const char *row_cell(const struct table_row *row, size_t column)
{
	return column < row->count ? row->cells[column] : "";
}

/* How many columns of a terminal the page's last table needs, if nothing wraps. */
int page_table_width(const struct page *page);

/* Renders for a terminal. */
void page_write_text(const struct page *page, FILE *out, bool colour);

/* The same text inside another format: each line after `margin`, if any, and through `escape`. */
void page_quote_text(const struct page *page, const char *margin, escaper *escape, FILE *out);
