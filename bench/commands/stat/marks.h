/* The socket through which pmuaudit.h marks regions. It never blocks, and trusts nothing. */
#pragma once

#include <sys/types.h>

#include "bench/model/run.h"

#define MOST_CONNECTIONS 4096
#define MARK_BATCH	 64
#define REGION_NAME_SIZE 64

struct mark {
	bool begins;
	char name[REGION_NAME_SIZE];
	double lines;
	pid_t process;
	uint64_t thread;
	bool flushed; /* no cache held the lines; only an experiment knows that */
};

struct marks {
	int ready_fd; /* readable when there is something to receive; -1 while closed */
	int listener;
	char id[40]; /* for the program's environment; empty while closed */
	uid_t user;  /* who may connect, besides root and pmuaudit's own user */
	struct run *run;
	struct connection *connections;
	bool lost; /* some marks never arrived */

	/* The last batch. Its senders wait for marks_answer(). */
	struct mark at[MARK_BATCH];
	struct connection *senders[MARK_BATCH];
	size_t count;
};

/* If that fails, it stays closed and the run gets a note. */
void marks_open(struct marks *marks, struct run *run, uid_t user);

/* Replaces the batch with what has arrived. What is malformed is noted in the run, and dropped. */
void marks_receive(struct marks *marks);
void marks_answer(struct marks *marks);

/* Lets every sender go on, now and later. It may be called twice. */
void marks_close(struct marks *marks);
