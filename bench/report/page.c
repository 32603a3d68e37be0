#include "bench/report/page.h"

#include <math.h>

/* Declares `text`, a new string, from the caller's own variable arguments. */
#define FORMAT_TEXT(format)                                                                        \
	va_list args;                                                                              \
	va_start(args, format);                                                                    \
	const char *text = pool_vformat(page->pool, format, args);                                 \
	va_end(args)

struct page *page_new(void)
{
	struct pool *pool = pool_new();

	return POOL_COPY(pool, (struct page){ .pool = pool });
}

void page_free(struct page *page)
{
	pool_free(page ? page->pool : NULL);
}

static void add_block(struct page *page, struct page_block block)
{
	page->blocks = pool_make_room(page->pool, page->blocks, page->count, sizeof(block));
	page->blocks[page->count++] = block;
}

void page_heading(struct page *page, const char *format, ...)
{
	FORMAT_TEXT(format);
	add_block(page, (struct page_block){ BLOCK_HEADING, .text = text });
}

void page_text(struct page *page, const char *format, ...)
{
	FORMAT_TEXT(format);
	add_block(page, (struct page_block){ BLOCK_TEXT, .text = text });
}

void page_code(struct page *page, const char *format, ...)
{
	FORMAT_TEXT(format);
	add_block(page, (struct page_block){ BLOCK_CODE, .text = text });
}

void page_item(struct page *page, const char *label, const char *format, ...)
{
	FORMAT_TEXT(format);
	add_block(page, (struct page_block){ BLOCK_ITEM, pool_format(page->pool, "%s", label),
					     .text = text });
}

void page_table(struct page *page)
{
	add_block(page, (struct page_block){ .kind = BLOCK_TABLE });
}

static struct page_table *last_table(struct page *page)
{
	return &page->blocks[page->count - 1].table;
}

static void add_cell(struct page *page, struct table_row *row, const char *text)
{
	row->cells = pool_make_room(page->pool, row->cells, row->count, sizeof(text));
	row->cells[row->count++] = text;
}

void page_column(struct page *page, enum align align, const char *format, ...)
{
	struct page_table *table = last_table(page);

	FORMAT_TEXT(format);
	table->aligns =
		pool_make_room(page->pool, table->aligns, table->header.count, sizeof(align));
	table->aligns[table->header.count] = align;
	add_cell(page, &table->header, text);
}

void page_row(struct page *page)
{
	struct page_table *table = last_table(page);

	table->rows =
		pool_make_room(page->pool, table->rows, table->row_count, sizeof(*table->rows));
	table->rows[table->row_count++] = (struct table_row){ 0 };
}

void page_cell(struct page *page, const char *format, ...)
{
	struct page_table *table = last_table(page);

	FORMAT_TEXT(format);
	add_cell(page, &table->rows[table->row_count - 1], text);
}

void page_number(struct page *page, int decimals, double value)
{
	if (isnan(value))
		page_cell(page, "-");
	else
		page_cell(page, "%.*f", decimals, value);
}

void page_table_of(struct page *page, const char *const *titles, size_t count)
{
	page_table(page);
	for (size_t i = 0; i < count; i++) {
		bool right = *titles[i] == '>';

		page_column(page, right ? ALIGN_RIGHT : ALIGN_LEFT, "%s", titles[i] + right);
	}
}

void page_row_of(struct page *page, const char *const *cells, size_t count)
{
	page_row(page);
	for (size_t i = 0; i < count; i++)
		page_cell(page, "%s", or_empty(cells[i]));
}

void page_stream_rows(struct page *page, row_source *source, const void *data)
{
	last_table(page)->source = source;
	last_table(page)->data = data;
}

void table_visit(const struct page_table *table, row_visitor *visit, void *context)
{
	for (size_t i = 0; i < table->row_count; i++)
		visit(&table->rows[i], context);
	if (table->source)
		table->source(table->data, visit, context);
}
