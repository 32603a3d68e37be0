/* One long table, with the same columns for every command. */
#pragma once

/* A column that does not apply is NULL. */
struct csv_row {
	const char *kind; /* what the row is: "count", "timing", "finding" and so on */
	const char *experiment, *event, *role, *scope, *unit, *rings, *status, *cause, *text;
	const char *socket, *pass, *time, *bit, *bytes, *value, *accesses, *share; /* numbers */
};

struct csv;

void csv_write(const struct csv *csv, const struct csv_row *row);

/* For a column of numbers: NULL for NAN. The buffer lasts until the end of the enclosing block. */
#define CSV_NUMBER_SIZE	  32
#define CSV_NUMBER(value) csv_number((double)(value), (char[CSV_NUMBER_SIZE]){ 0 })
const char *csv_number(double value, char text[CSV_NUMBER_SIZE]);
