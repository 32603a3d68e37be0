/* A page as text for a terminal. */
#include <stdlib.h>
#include <string.h>

#include "bench/report/page.h"
#include "msr/base/memory.h"

enum {
	GAP = 2,
	NARROWEST_WRAP = 24,
	LABEL_WIDTH = 5,
	CODE_INDENT = 4,
};

#define BOLD  "\033[1m"
#define PLAIN "\033[0m"

static const struct {
	const char *word, *style;
} styles[] = {
	{ "pass", "\033[32m" },	  { "fail", "\033[1;31m" },   { "known", "\033[36m" },
	{ "skip", "\033[33m" },	  { "untested", "\033[33m" }, { "good", "\033[32m" },
	{ "caveat", "\033[36m" }, { "wrong", "\033[1;31m" },
};

struct terminal {
	FILE *out;
	bool colour;
	const char *margin;
	escaper *escape;
	int column; /* of the cursor, not counting the margin */
	const struct page_table *table;
	int *widths; /* of its columns */
};

static int columns_of(const char *text, size_t length)
{
	int columns = 0;

	for (size_t i = 0; i < length; i++)
		columns += (text[i] & 0xc0) != 0x80;
	return columns;
}

static int width_of(const char *text)
{
	return columns_of(text, strlen(text));
}

/* Pads up to column `at`, and writes there. */
static void put(struct terminal *terminal, int at, const char *text, size_t length,
		const char *style)
{
	if (terminal->margin && terminal->column == 0 && (at || length))
		fprintf(terminal->out, "%s ", terminal->margin);
	for (; terminal->column < at; terminal->column++)
		fputc_unlocked(' ', terminal->out);
	if (style)
		fputs(style, terminal->out);
	write_printable(text, length, terminal->escape, terminal->out);
	if (style)
		fputs(PLAIN, terminal->out);
	terminal->column += columns_of(text, length);
}

static void end_line(struct terminal *terminal)
{
	if (terminal->margin && terminal->column == 0)
		fputs(terminal->margin, terminal->out);
	fputc_unlocked('\n', terminal->out);
	terminal->column = 0;
}

static void put_styled(struct terminal *terminal, int at, const char *text, const char *style)
{
	for (size_t i = 0; terminal->colour && i < ARRAY_SIZE(styles); i++)
		if (strcasecmp(text, styles[i].word) == 0)
			style = styles[i].style;
	put(terminal, at, text, strlen(text), terminal->colour ? style : NULL);
}

static void put_wrapped(struct terminal *terminal, int indent, const char *text)
{
	for (; *text; text += strspn(text, " ")) {
		size_t length = strcspn(text, " ");

		if (terminal->column > indent &&
		    terminal->column + 1 + columns_of(text, length) > TERMINAL_WIDTH)
			end_line(terminal);
		put(terminal, terminal->column > indent ? terminal->column + 1 : indent, text,
		    length, NULL);
		text += length;
	}
}

static void measure_row(const struct table_row *row, void *context)
{
	struct terminal *terminal = context;

	for (size_t i = 0; i < terminal->table->header.count; i++) {
		int width = width_of(row_cell(row, i));

		terminal->widths[i] = MAX(terminal->widths[i], width);
	}
}

static void write_row(const struct table_row *row, void *context)
{
	struct terminal *terminal = context;
	const struct table_row *header = &terminal->table->header;
	int start = 0;

	for (size_t i = 0; i < header->count; start += terminal->widths[i++] + GAP) {
		const char *text = row_cell(row, i);

		if (!*text)
			continue;

		bool right = terminal->table->aligns[i] == ALIGN_RIGHT;
		int at = right ? start + terminal->widths[i] - width_of(text) : start;

		if (i + 1 == header->count && !right && at + width_of(text) > TERMINAL_WIDTH &&
		    at <= TERMINAL_WIDTH - NARROWEST_WRAP)
			put_wrapped(terminal, at, text);
		else
			put_styled(terminal, at, text, row == header ? BOLD : NULL);
	}
	if (row != header || terminal->column > 0)
		end_line(terminal);
}

static void measure_table(struct terminal *terminal, const struct page_table *table)
{
	terminal->table = table;
	terminal->widths = must_have(calloc(table->header.count + 1, sizeof(int)));
	measure_row(&table->header, terminal);
	table_visit(table, measure_row, terminal);
}

int page_table_width(const struct page *page)
{
	struct terminal terminal = { 0 };
	int width = -GAP;

	measure_table(&terminal, &page->blocks[page->count - 1].table);
	for (size_t i = 0; i < terminal.table->header.count; i++)
		width += terminal.widths[i] + GAP;
	free(terminal.widths);
	return width;
}

static void write_table(struct terminal *terminal, const struct page_table *table)
{
	measure_table(terminal, table);
	write_row(&table->header, terminal);
	table_visit(table, write_row, terminal);
	free(terminal->widths);
}

static void write_block(struct terminal *terminal, const struct page_block *block)
{
	switch (block->kind) {
	case BLOCK_HEADING:
		put_styled(terminal, 0, block->text, BOLD);
		break;
	case BLOCK_TEXT:
		put_wrapped(terminal, 0, block->text);
		break;
	case BLOCK_CODE:
		put_styled(terminal, CODE_INDENT, block->text, NULL);
		break;
	case BLOCK_ITEM:
		put_styled(terminal, 0, block->label, NULL);
		put_wrapped(terminal, MAX(terminal->column, LABEL_WIDTH) + 1, block->text);
		break;
	case BLOCK_TABLE:
		write_table(terminal, &block->table);
		return;
	}
	end_line(terminal);
}

/* Blank lines are scarce on one screen: they go between unlike things only. */
static bool needs_gap(enum block_kind before, enum block_kind kind)
{
	if (kind == BLOCK_HEADING)
		return true;
	return before != BLOCK_HEADING && kind != BLOCK_CODE &&
	       (kind == BLOCK_TABLE || kind != before);
}

static void write_page(struct terminal *terminal, const struct page *page)
{
	for (size_t i = 0; i < page->count; i++) {
		if (i && needs_gap(page->blocks[i - 1].kind, page->blocks[i].kind))
			end_line(terminal);
		write_block(terminal, &page->blocks[i]);
	}
}

void page_write_text(const struct page *page, FILE *out, bool colour)
{
	write_page(&(struct terminal){ .out = out, .colour = colour }, page);
}

void page_quote_text(const struct page *page, const char *margin, escaper *escape, FILE *out)
{
	write_page(&(struct terminal){ .out = out, .margin = margin, .escape = escape }, page);
}
