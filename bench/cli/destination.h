/* Writing to a path that the user named, often as root. */
#pragma once

#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <sys/stat.h>

#include "bench/commands/command.h"

/* What a path leads to, however it is spelled or linked. */
struct file_id {
	dev_t device;
	ino_t inode;
	char name[NAME_MAX +
		  1]; /* of a file that is yet to be made: the inode is its directory's */
	mode_t mode;
	bool replaced; /* output_write() would put a new file in its place */
};

/* False if there is no such file and none could be made. */
bool file_id_of(struct file_id *id, const char *path);
bool file_id_of_stream(struct file_id *id, int fd);
bool file_id_same(const struct file_id *one, const struct file_id *other);

/* Whether output_write() can be expected to work. It changes nothing. */
int output_file_check(const char *path, struct error *err);

/*
 * A file is replaced whole or not at all, even if the program exits meanwhile. A pipe, a terminal
 * or an open descriptor is written to, and so is standard output for "-".
 */
int output_write(const char *path, struct content content, struct error *err);

/* Likewise to a standard stream. Errors call it `name`. */
int output_write_stream(FILE *stream, const char *name, struct content content, struct error *err);
