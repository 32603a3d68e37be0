#include <stdio.h>

#include "bench/cli/cli.h"
#include "bench/report/page.h"

static void print_page(struct page *page)
{
	page_write_text(page, stdout, false);
	page_free(page);
}

void help_overview(void)
{
	struct page *page = page_new();
	const struct command *command;

	page_heading(page, "Usage: pmuaudit COMMAND [OPTION...]");
	page_text(page, "Finds out whether a CPU's memory counters count what their names say.");
	page_heading(page, "Commands:");
	PAGE_TABLE(page, "", "");
	for (size_t i = 0; (command = command_at(i)); i++)
		PAGE_ROW(page, pool_format(page->pool, "  %s", command->name), command->summary);
	page_heading(page, "Examples:");
	page_code(page, "sudo pmuaudit run");
	page_code(page, "pmuaudit run --simulate westmere-ep");
	page_code(page, "pmuaudit run --help");
	page_code(page, "pmuaudit --version");
	page_text(page, "Exit status: 0 nothing failed, 1 a count contradicts its claim, "
			"2 bad usage or input, 3 could not test.");
	print_page(page);
}

static void add_option(struct page *page, const struct option_spec *spec)
{
	char letter[] = { '-', spec->letter, ',', '\0' };

	page_row(page);
	page_cell(page, "  %3s --%s%s%s", spec->letter ? letter : "", spec->name,
		  spec->argument ? " " : "", spec->argument ? spec->argument : "");
	page_cell(page, "%s", spec->help);
}

void help_command(const struct command *command)
{
	struct page *page = page_new();

	page_heading(page, "Usage: pmuaudit %s [OPTION...]%s%s", command->name,
		     command->operands ? " " : "", command->operands ? command->operands : "");
	page_text(page, "%s", command->description);
	page_heading(page, "Options:");
	PAGE_TABLE(page, "", "");
	for (size_t i = 0; command_option(command, i); i++)
		add_option(page, command_option(command, i));
	page_heading(page, "Examples:");
	for (size_t i = 0; i < ARRAY_SIZE(command->examples) && command->examples[i]; i++)
		page_code(page, "%s", command->examples[i]);
	print_page(page);
}
