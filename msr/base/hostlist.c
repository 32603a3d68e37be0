#include "msr/base/hostlist.h"

#include <ctype.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MOST_DIGITS 18

struct host_name {
	const char *prefix, *suffix;
	int digits; /* 0 if it has no number */
	unsigned long number;
};

static struct host_name split(struct pool *pool, const char *name)
{
	size_t end = strlen(name);

	while (end && !isdigit((unsigned char)name[end - 1]))
		end--;

	size_t start = end;

	while (start && end - start < MOST_DIGITS && isdigit((unsigned char)name[start - 1]))
		start--;
	if (start == end)
		return (struct host_name){ name, "", 0, 0 };
	return (struct host_name){ pool_format(pool, "%.*s", (int)start, name), name + end,
				   (int)(end - start), strtoul(name + start, NULL, 10) };
}

static int stem_order(const struct host_name *one, const struct host_name *other)
{
	int order = strverscmp(one->prefix, other->prefix);

	if (!order)
		order = strcmp(one->suffix, other->suffix);
	return order ? order : !!one->digits - !!other->digits;
}

static int by_name(const void *left, const void *right)
{
	const struct host_name *one = left, *other = right;
	int order = stem_order(one, other);

	if (!order)
		order = one->digits - other->digits;
	return order ? order : (one->number > other->number) - (one->number < other->number);
}

/* n9 leads to n10, and n09 too, but n9 not to n010. */
static bool follows(const struct host_name *before, const struct host_name *host)
{
	return host->number == before->number + 1 &&
	       host->digits == snprintf(NULL, 0, "%0*lu", before->digits, host->number);
}

/* Hosts that differ only in their number. */
static void write_stem(const struct host_name *hosts, size_t count, FILE *out)
{
	fprintf(out, "%s%s", hosts->prefix, count > 1 ? "[" : "");
	for (size_t first = 0, last = 0; hosts->digits && first < count; first = ++last) {
		while (last + 1 < count && follows(&hosts[last], &hosts[last + 1]))
			last++;
		fprintf(out, "%s%0*lu", first ? "," : "", hosts[first].digits, hosts[first].number);
		if (last > first)
			fprintf(out, "-%0*lu", hosts[last].digits, hosts[last].number);
	}
	fprintf(out, "%s%s", count > 1 ? "]" : "", hosts->suffix);
}

const char *hostlist_fold(struct pool *pool, const char *const *names, size_t count)
{
	struct pool *scratch = pool_new();
	struct host_name *hosts = pool_alloc(scratch, count + 1, sizeof(*hosts));
	size_t size, distinct = 0;
	char *text = NULL;
	FILE *out = must_have(open_memstream(&text, &size));

	for (size_t i = 0; i < count; i++)
		hosts[i] = split(scratch, names[i]);
	qsort(hosts, count, sizeof(*hosts), by_name);
	for (size_t i = 0; i < count; i++)
		if (!distinct || by_name(&hosts[distinct - 1], &hosts[i]) != 0)
			hosts[distinct++] = hosts[i];
	for (size_t first = 0, end = 0; first < distinct; first = end) {
		while (end < distinct && stem_order(&hosts[first], &hosts[end]) == 0)
			end++;
		fputs(first ? "," : "", out);
		write_stem(hosts + first, end - first, out);
	}
	pool_free(scratch);
	pool_defer(pool, free, must_have(ferror(out) | fclose(out) ? NULL : text));
	return text;
}
