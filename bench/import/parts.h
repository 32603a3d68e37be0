/* What a reader has made of an input: its runs and regions, each with rows of its own. */
#pragma once

#include "bench/import/rows.h"
#include "pmu/cpu_name.h"

#define PART_LIMIT  1000
#define ROW_LIMIT   100000 /* in all parts together */
#define LABEL_SIZE  96
#define NOTED_LINES 3

/* One count, as a line gave it. */
struct reading {
	struct span event;
	struct span place;   /* a CPU, thread, core, socket or cgroup; may be empty */
	struct span box;     /* an uncore unit; may be empty */
	struct span measure; /* "MiB", "msec"; may be empty */
	struct number number;
	enum absence absence;
	double stamp;		/* the end of its interval, where perf gives one */
	double running;		/* percent; 0 where the line gives none */
	double enabled;		/* seconds; 0 where the line gives none */
	double period;		/* events per sample; 0 unless sampled */
	double percent;		/* what perf printed beside it, and of what: "all cache refs" */
	struct span percent_of; /* empty if it printed none */

	bool whole;	  /* this format writes such a count without decimals */
	bool in_interval; /* it adds to the same event's other intervals */
	bool adds;	  /* it is a further piece of the same count */
	bool uncore;	  /* the line says so, whatever the event is called */
	bool vouched;	  /* it stands where only counts do, so any name is an event's */
	bool may_be_box;  /* an uncore event that comes again is on its next unit */
};

struct part {
	enum part_kind kind;	 /* a total is of the regions that follow it */
	unsigned run;		 /* from 0 */
	char group[LABEL_SIZE];	 /* a set of events that took turns with others; may be empty */
	char region[LABEL_SIZE]; /* empty unless it is one */
	bool nested;		 /* another region holds its counts too */
	bool in_total;
	bool tentative; /* only a repeated event suggests that a run starts here */
	struct cpu_name cpu;
	struct rows rows;
};

struct line_note {
	size_t line;
	char text[80];
};

/* How many lines of a kind there were, and the first few of them. */
struct line_notes {
	struct line_note first[NOTED_LINES];
	size_t count;
};

struct parts {
	struct part **all;
	size_t count;
	struct part *current;
	struct rows *rows;    /* the current part's */
	struct row *last_row; /* that the last reading added to, or NULL */
	size_t row_count, readings, known_readings;

	size_t line;	      /* the one being read */
	const char *text;     /* and what it says */
	struct cpu_name *cpu; /* as the input has named it so far */
	bool signed_by_tool;  /* a line was seen that only this format has */
	bool trusts_names;    /* the user named the format, so any name is an event's */
	bool headed;	      /* the tool marks where this run ends, so no repeated event does */

	bool decimal_seen[2];		/* some count proved '.', or ',', to be the decimal mark */
	struct line_note doubt[2];	/* the first "1.234", and the first "1,234" */
	struct line_note size_doubt[2]; /* the same, among sizes, which may have decimals */
	const struct line_note *assumed_whole; /* a "1.234" that nothing else settled, or NULL */
	struct line_notes unread;	       /* they look like counts, but were not understood */
	struct line_notes strays;	       /* they have a count's layout, but no event's name */
	bool too_many_parts, too_many_rows;
};

/* Starts the first run. */
void parts_start(struct parts *parts, struct cpu_name *cpu);

/* Adds a reading to the current part. If that has it already, another run may have begun. */
void parts_add(struct parts *parts, const struct reading *reading);

/* What follows was counted at another time than what came before. */
void parts_next_run(struct parts *parts);

/* What follows belongs to this group and region of the current run. Both may be empty. */
void parts_select(struct parts *parts, const char *group, const char *region);

/* What follows belongs to the interval that ends at this time; if that is past, of a new run. */
void parts_interval(struct parts *parts, double stamp);

/* The run took at least this long. */
void parts_elapsed(struct parts *parts, double seconds);

/* The line looks like a count, but was not understood. */
void parts_unread(struct parts *parts);

/*
 * Settles doubtful numbers, drops empty parts and puts each total before its regions. Fails past a
 * limit, and names the line of a number that stays ambiguous.
 */
int parts_finish(struct parts *parts, const char *label, struct error *err);

void parts_free(struct parts *parts);
