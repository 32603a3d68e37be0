#include "bench/report/html/blocks.h"

#include <string.h>

#include "msr/base/groups.h"

enum {
	LONG_CELL = 40
};

void html_write_word(const char *word, FILE *out)
{
	static const char *const results[] = { "pass", "fail", "known",	 "skip", "untested",
					       "note", "good", "caveat", "wrong" };

	for (size_t i = 0; i < ARRAY_SIZE(results); i++) {
		if (strcasecmp(word, results[i]) == 0) {
			fprintf(out, "<span class=\"badge %s\">%s</span>", results[i], results[i]);
			return;
		}
	}
	write_markup(word, out);
}

struct table_writer {
	const struct page_table *table;
	bool begun; /* a table without rows is left out */
	FILE *out;
};

static bool is_blank(const struct table_row *row)
{
	for (size_t i = 0; i < row->count; i++)
		if (*row->cells[i])
			return false;
	return true;
}

static void write_cells(const struct page_table *table, const struct table_row *row, FILE *out)
{
	bool header = row == &table->header;

	fputs("<tr>", out);
	for (size_t i = 0; i < table->header.count; i++) {
		const char *text = row_cell(row, i);

		fputs(header ? "<th" : "<td", out);
		if (table->aligns[i] == ALIGN_RIGHT)
			fputs(" class=\"n\"", out);
		else if (strlen(text) > LONG_CELL)
			fputs(" class=\"long\"", out);
		fputc('>', out);
		(header ? write_markup : html_write_word)(text, out);
		fputs(header ? "</th>" : "</td>", out);
	}
	fputs("</tr>\n", out);
}

static void write_row(const struct table_row *row, void *context)
{
	struct table_writer *writer = context;

	if (!writer->begun) {
		fputs("<div class=\"scroll\"><table>\n", writer->out);
		if (!is_blank(&writer->table->header))
			write_cells(writer->table, &writer->table->header, writer->out);
	}
	writer->begun = true;
	write_cells(writer->table, row, writer->out);
}

static void write_block(const struct page_block *block, FILE *out)
{
	if (block->kind == BLOCK_TABLE) {
		struct table_writer writer = { &block->table, false, out };

		table_visit(&block->table, write_row, &writer);
		fputs(writer.begun ? "</table></div>" : "", out);
	} else if (block->kind == BLOCK_ITEM) {
		fputs("<div class=\"item\"><div>", out);
		html_write_word(block->label, out);
		fputs("</div>", out);
		write_element("div", block->text, out);
		fputs("</div>", out);
	} else if (*block->text) {
		write_element(block->kind == BLOCK_CODE ? "pre" : "p", block->text, out);
	}
	fputc('\n', out);
}

void html_write_blocks(const struct page *page, size_t first, size_t end, FILE *out)
{
	for (size_t i = first; i < end; i++)
		write_block(&page->blocks[i], out);
}

static size_t next_heading(const struct page *page, size_t from)
{
	while (from < page->count && page->blocks[from].kind != BLOCK_HEADING)
		from++;
	return from;
}

void html_write_sections(const struct page *page, const struct page *brief, FILE *out)
{
	size_t at = next_heading(page, 0);
	struct groups *unfolded = groups_new(page->pool);

	for (size_t i = 0; brief && i < brief->count; i++)
		if (brief->blocks[i].kind == BLOCK_HEADING)
			groups_add(unfolded, brief->blocks[i].text, NULL);
	html_write_blocks(page, 0, at, out);
	for (size_t end; at < page->count; at = end) {
		const char *heading = page->blocks[at].text;
		bool open = groups_find(unfolded, heading);

		end = next_heading(page, at + 1);
		if (end == at + 1 && !open) /* it heads what a terminal shows next */
			continue;
		fputs(open ? "<section>" : "<details>", out);
		write_element(open ? "h3" : "summary", heading, out);
		html_write_blocks(page, at + 1, end, out);
		fputs(open ? "</section>\n" : "</details>\n", out);
	}
}
