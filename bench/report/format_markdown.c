/* GitHub's Markdown, which GitLab and Discourse forums read too. */
#include <ctype.h>
#include <string.h>

#include "bench/report/evidence.h"

static bool is_inside_word(const char *text, const char *at)
{
	return at > text && isalnum((unsigned char)at[-1]) && isalnum((unsigned char)at[1]);
}

static bool follows_number(const char *text, const char *at)
{
	return at > text && at - text < 10 && text + strspn(text, "0123456789") == at &&
	       (at[1] == ' ' || !at[1]);
}

/* Only what could be markup is escaped, so that the source stays readable too. */
static bool is_markup(const char *text, const char *at)
{
	switch (*at) {
	case '_':
		return !is_inside_word(text, at);
	case '+':
	case '-':
		return at == text && at[1] && !isdigit((unsigned char)at[1]);
	case ':': /* an address */
		return at[1] == '/';
	case '.':
		return (at - text >= 3 && strncasecmp(at - 3, "www", 3) == 0) ||
		       follows_number(text, at);
	case ')':
		return follows_number(text, at);
	default:
		return strchr("\\`*[]<>|#~&$", *at);
	}
}

static const char *escape_markdown(const char *text, const char *at)
{
	static char escaped[] = "\\?";

	/* A backslash stops neither a mention nor a link to a mailbox. */
	if (*at == '@' && at[1] != ' ')
		return "@<!-- -->";
	escaped[1] = *at;
	return is_markup(text, at) ? escaped : NULL;
}

/* Spaces in front would be dropped, or start a code block. */
static void write_inline(const char *text, FILE *out)
{
	for (; *text == ' '; text++)
		fputs("&nbsp;", out);
	write_escaped(text, escape_markdown, out);
}

struct table_writer {
	size_t columns;
	FILE *out;
};

static void write_row(const struct table_row *row, void *context)
{
	const struct table_writer *writer = context;

	for (size_t i = 0; i < writer->columns; i++) {
		fputs("| ", writer->out);
		write_inline(row_cell(row, i), writer->out);
		fputc(' ', writer->out);
	}
	fputs("|\n", writer->out);
}

static void write_table(const struct page_table *table, FILE *out)
{
	struct table_writer writer = { table->header.count, out };

	write_row(&table->header, &writer);
	for (size_t i = 0; i < writer.columns; i++)
		fputs(table->aligns[i] == ALIGN_RIGHT ? "|--:" : "|---", out);
	fputs("|\n", out);
	table_visit(table, write_row, &writer);
}

/* Only a line of nothing but backticks, after at most three spaces, could end the block. */
static void write_code(const char *text, FILE *out)
{
	fputs(text[strspn(text, " ")] == '`' ? "```\n    " : "```\n", out);
	write_escaped(text, NULL, out);
	fputs("\n```\n", out);
}

static void write_block(const struct page_block *block, FILE *out)
{
	const char *label = block->label ? block->label + strspn(block->label, " ") : "";

	if (block->kind == BLOCK_HEADING)
		fputs("### ", out);
	if (block->kind == BLOCK_ITEM)
		fputs("- ", out);
	if (*label) {
		fputs("**", out);
		write_inline(label, out);
		fputs("** ", out);
	}
	write_inline(block->text, out);
	fputc('\n', out);
}

static void write_page(const struct page *page, FILE *out)
{
	for (size_t i = 0; i < page->count; i++) {
		const struct page_block *block = &page->blocks[i];

		if (!i || block->kind != BLOCK_ITEM || block[-1].kind != BLOCK_ITEM)
			fputc('\n', out);
		if (block->kind == BLOCK_TABLE)
			write_table(&block->table, out);
		else if (block->kind == BLOCK_CODE)
			write_code(block->text, out);
		else
			write_block(block, out);
	}
}

static void write_markdown(const struct report *report, FILE *out)
{
	const struct record *record = report->record;
	const char *verdict = report_verdict(report);
	struct page *page = page_new();

	fputs("## pmuaudit ", out);
	write_inline(record->run.command, out);
	fputs(verdict ? ": " : "", out);
	write_inline(or_empty(verdict), out);
	fprintf(out, "\n\n**%s**\n", report_origin(record));
	report_add_machine_line(page, record);
	report_add_body(page, report);
	report_add_findings(page, report);
	evidence_add_machine(page, record);
	if (report->verbose)
		evidence_add_registers(page, record);
	write_page(page, out);
	page_free(page);
}

const struct format format_markdown = { "markdown", write_markdown };
