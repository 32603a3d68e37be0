#include "bench/commands/command.h"
#include "msr/recover.h"

static const struct option_spec options[] = {
	{ "salvage", 0, NULL, "replay the intact lines of a damaged journal, then set it aside" },
	{ "discard", 0, NULL, "set the journal aside, and change nothing" },
	{ 0 },
};

static void write_line(const void *text, FILE *out)
{
	fprintf(out, "%s\n", (const char *)text);
}

static int run(struct invocation *call, struct error *err)
{
	const struct host *host = host_native();
	bool salvage = args_has(call->args, "salvage"), discard = args_has(call->args, "discard");
	enum recover_mode mode = salvage ? RECOVER_SALVAGE : RECOVER_INTACT;
	struct msr_recovery recovery;

	if (salvage && discard)
		return error_set(err, ERROR_USAGE, "give one of them",
				 "--salvage contradicts --discard");
	if (recover_host(host, cpuid_native(), discard ? RECOVER_DISCARD : mode, &recovery, err) <
	    0)
		return -1;
	if (!*recovery.note)
		text_append(recovery.note, sizeof(recovery.note),
			    "Nothing to restore: there is no journal in %s.", host->directory);
	return call->console->write_file("-", (struct content){ write_line, recovery.note }, err);
}

const struct command command_restore = {
	.name = "restore",
	.rank = 25,
	.summary = "put registers back after a run was killed",
	.description =
		"A run restores what it changed, however it ends, unless SIGKILL ends it. This "
		"command then replays that run's journal, as the next run would by itself. Run it "
		"as the same user. Counters that another program has taken since are left alone. "
		"Exits 0 if nothing is left to restore, and 3 otherwise.",
	.options = { options },
	.examples = { "sudo pmuaudit restore" },
	.run = run,
};
