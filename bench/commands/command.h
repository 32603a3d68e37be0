/* A command: its options, its driver and its view. It neither prints nor exits. */
#pragma once

#include "bench/commands/args.h"
#include "bench/report/report.h"

enum exit_code {
	EXIT_PASS = 0,
	EXIT_FAIL = 1,
	EXIT_USAGE = 2,
	EXIT_UNTESTED = 3,
};

/* It need not check its writes: the stream remembers a failure. */
struct content {
	void (*write)(const void *data, FILE *out);
	const void *data;
};

struct invocation;

/* What the command line does for a command. A hook returns 0, or -1 after filling in *err. */
struct console {
	/* One line on standard error. */
	void (*say)(const char *format, ...) PRINTF_LIKE(1, 2);
	/* Says an error there, and returns its exit code. */
	int (*fail)(const struct error *err);
	/* A passing status line, on a terminal only. NULL clears it. */
	void (*progress)(const char *text);
	/* The options of another command line, which starts with the command. It reorders the
	 * words. */
	int (*parse)(struct args *args, size_t count, char **words, struct error *err);
	/* Restores the registers and exits 3, unless the record is being written by then. */
	void (*end_after)(unsigned seconds);
	/* The results, as --format and --output ask: the record, a listing, or a page of them
	 * early. */
	int (*write_record)(const struct invocation *call, struct error *err);
	int (*write_listing)(const struct invocation *call, struct content json,
			     const struct page *page, struct error *err);
	void (*write_early)(const struct invocation *call, const struct page *page);
	/* A further file: whether it can be written, and writing it whole or not at all. */
	int (*check_file)(const char *path, struct error *err);
	int (*write_file)(const char *path, struct content content, struct error *err);
};

struct invocation {
	const struct command *command;
	const struct args *args;
	const struct console *console;
	struct pool *pool;     /* for what belongs to no record; the command line frees it */
	struct output *output; /* the console's own */
	const char *format;    /* its name */
	bool verbose;
	bool as_text; /* the results go to a stream as text, so write_early() may be used */
	struct record *record; /* which the command sets, and the command line frees; or NULL */
	int fatal_signal;      /* which the command may set: the command line then dies by it */
};

/* Each is defined as command_NAME, in bench/commands/NAME/command.c. */
struct command {
	const char *name;
	int rank;		 /* its place in the help */
	const char *summary;	 /* one line of at most 64 characters */
	const char *operands;	 /* as in a usage line; NULL if it takes none */
	const char *description; /* one paragraph */
	const struct option_spec *options[8];
	const char *examples[6];
	bool runs_a_program; /* the first operand ends the options, and results go to standard error
			      */
	/* Returns the exit code, or -1 after filling in *err. */
	int (*run)(struct invocation *call, struct error *err);
	bool many_cpus;		 /* --cpu may be a list */
	const struct view *view; /* of its records; NULL if it makes none */
};

/* --format (any), --output, --verbose, --quiet, --anonymous: for commands that produce a record. */
extern const struct option_spec record_output_options[];

/* --format (text or json), --output: for the others. */
extern const struct option_spec listing_output_options[];

/* Writes the invocation's record. Returns the exit code of its verdict, or -1. */
int command_finish(const struct invocation *call, struct error *err);

/* Writes a listing: the struct as JSON, or the page, which it frees. Returns 0, or -1. */
int command_list(const struct invocation *call, const struct table *table, const void *object,
		 struct page *page, struct error *err);
