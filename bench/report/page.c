#include "bench/report/page.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "msr/base/memory.h"

/* Declares `text`, a new string, from the caller's own variable arguments. */
#define FORMAT_TEXT(format)                                                                        \
	va_list args;                                                                              \
	va_start(args, format);                                                                    \
	char *text = must_format(format, args);                                                    \
	va_end(args)

struct page *page_new(void)
{
	return must_have(calloc(1, sizeof(struct page)));
}

static void free_row(struct table_row *row)
{
	for (size_t i = 0; i < row->count; i++)
		free((char *)row->cells[i]);
	free(row->cells);
}

void page_free(struct page *page)
{
	for (size_t i = 0; page && i < page->count; i++) {
		struct page_block *block = &page->blocks[i];

		for (size_t row = 0; row < block->table.row_count; row++)
			free_row(&block->table.rows[row]);
		free_row(&block->table.header);
		free(block->table.rows);
		free(block->table.aligns);
		free(block->table.data);
		free(block->label);
		free(block->text);
	}
	free(page ? page->blocks : NULL);
	free(page);
}

static void add_block(struct page *page, struct page_block block)
{
	page->blocks = must_grow(page->blocks, page->count, sizeof(block));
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
	add_block(page, (struct page_block){ BLOCK_ITEM, must_have(strdup(label)), .text = text });
}

void page_table(struct page *page)
{
	add_block(page, (struct page_block){ .kind = BLOCK_TABLE });
}

static struct page_table *last_table(struct page *page)
{
	return &page->blocks[page->count - 1].table;
}

static void add_cell(struct table_row *row, const char *text)
{
	row->cells = must_grow(row->cells, row->count, sizeof(text));
	row->cells[row->count++] = text;
}

void page_column(struct page *page, enum align align, const char *format, ...)
{
	struct page_table *table = last_table(page);

	FORMAT_TEXT(format);
	table->aligns = must_grow(table->aligns, table->header.count, sizeof(align));
	table->aligns[table->header.count] = align;
	add_cell(&table->header, text);
}

void page_row(struct page *page)
{
	struct page_table *table = last_table(page);

	table->rows = must_grow(table->rows, table->row_count, sizeof(*table->rows));
	table->rows[table->row_count++] = (struct table_row){ 0 };
}

void page_cell(struct page *page, const char *format, ...)
{
	struct page_table *table = last_table(page);

	FORMAT_TEXT(format);
	add_cell(&table->rows[table->row_count - 1], text);
}

void page_stream_rows(struct page *page, row_source *source, const void *data, size_t size)
{
	last_table(page)->source = source;
	last_table(page)->data = memcpy(must_have(malloc(size)), data, size);
}

void table_visit(const struct page_table *table, row_visitor *visit, void *context)
{
	for (size_t i = 0; i < table->row_count; i++)
		visit(&table->rows[i], context);
	if (table->source)
		table->source(table->data, visit, context);
}

const char *group_digits(double value, char text[GROUPED_SIZE])
{
	char digits[24];
	char *out = text;

	if (!(fabs(value) < 0x1p64)) {
		snprintf(text, GROUPED_SIZE, "%.3g", value);
		return text;
	}

	int length =
		snprintf(digits, sizeof(digits), "%llu", (unsigned long long)rint(fabs(value)));

	if (value < -0.5)
		*out++ = '-';
	for (int i = 0; i < length; i++) {
		if (i && (length - i) % 3 == 0)
			*out++ = ',';
		*out++ = digits[i];
	}
	*out = '\0';
	return text;
}
