/* perf's --control protocol: a command a line on one descriptor, and "ack" on another. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "msr/base/error.h"

/* Zeros are a closed one. */
struct control {
	size_t fd_count;
	int fds[2]; /* for commands, and perhaps for answers */
	bool is_socket[2];
	char line[64]; /* the start of a command whose end has yet to come */
	size_t length;
	unsigned unanswered;
	bool ended, saw_unknown;
};

/* "fd:CTL[,ACK]" or "fifo:CTL[,ACK]". Call control_close() whether or not this fails. */
int control_open(struct control *control, const char *text, struct error *err);

/* Readable when a command has come; -1 if none can. */
int control_ready_fd(const struct control *control);

/* Applies the commands that have come to *enabled. Neither this nor the next ever blocks. */
void control_receive(struct control *control, bool *enabled);
void control_answer(struct control *control);

void control_close(struct control *control);
