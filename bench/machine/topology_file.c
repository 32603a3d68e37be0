/* Another machine's topology, from text that nobody has checked. */
#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "bench/machine/topology.h"
#include "msr/base/memory.h"

#define MAX_FILE_BYTES (32 * MIB)
#define MAX_SECONDS    10
#define SPACES	       " \t\r\n"

static const char remedy[] = "save one with 'lstopo --no-io FILE.xml', or give a synthetic string "
			     "such as 'pack:2 [numa] l3:1 l2:8 l1:1 core:1 pu:2'";

/* `text` has room for MAX_FILE_BYTES, one more, and a terminator. */
static int read_text(char *text, const char *source, struct error *err)
{
	FILE *file = fopen(source, "re");

	if (!file && strpbrk(source, ": ") && !strchr(source, '/')) {
		snprintf(text, MAX_FILE_BYTES, "%s", source);
		return 0;
	}
	if (!file)
		return error_set(err, ERROR_USAGE, remedy, "%s", strerror(errno));

	size_t length = fread(text, 1, MAX_FILE_BYTES + 1, file);
	int errnum = ferror(file) ? errno : 0;

	fclose(file);
	if (errnum)
		return error_set(err, ERROR_USAGE, remedy, "%s", strerror(errnum));
	if (length > MAX_FILE_BYTES)
		return error_set(err, ERROR_USAGE, remedy, "it is larger than %d MiB",
				 (int)(MAX_FILE_BYTES / MIB));
	if (memchr(text, '\0', length))
		return error_set(err, ERROR_USAGE, remedy, "it is not text");
	while (length && isspace((unsigned char)text[length - 1]))
		length--;
	text[length] = '\0';
	return length ? 0 : error_set(err, ERROR_USAGE, remedy, "it is empty");
}

/* The product of the levels' arities, before hwloc sets out to build them all. */
static double synthetic_cpus(const char *text)
{
	double cpus = 1;
	int depth = 0;

	for (const char *at = text; *at; at++) {
		depth += (*at == '(' || *at == '[') - (*at == ')' || *at == ']');
		if (!depth && isdigit((unsigned char)*at) &&
		    (at == text || strchr(":)]" SPACES, at[-1])))
			cpus *= (double)strtoull(at, NULL, 0);
	}
	return cpus;
}

static int check_text(char *text, struct error *err)
{
	static const char third[] = "<topology version=\"3.0\"";
	char *version = strstr(text, third);

	if (*text != '<')
		return synthetic_cpus(text) > TOPOLOGY_MAX_CPUS
			       ? error_set(err, ERROR_USAGE, remedy, "it has more than %d CPUs",
					   TOPOLOGY_MAX_CPUS)
			       : 0;
	if (!strstr(text, "</topology>"))
		return error_set(err, ERROR_USAGE, remedy, "it is cut short, or not hwloc's XML");
	/* hwloc 2 refuses the number, but 3 changed nothing about CPUs, caches and nodes. */
	if (version)
		*strchr(version, '3') = '2';
	return 0;
}

/* hwloc asserts that a description is consistent, so a child process finds out whether it is. */
static int check_survivable(const char *text, struct error *err)
{
	pid_t child = fork();
	int status = 0;

	if (child < 0)
		return error_set(err, ERROR_UNAVAILABLE, "raise the limit on processes (ulimit -u)",
				 "cannot start a process to check it: %s", strerror(errno));
	if (child == 0) {
		struct topology topology;

		close(STDERR_FILENO);
		setrlimit(RLIMIT_CORE, &(struct rlimit){ 0, 0 });
		setrlimit(RLIMIT_CPU, &(struct rlimit){ MAX_SECONDS, MAX_SECONDS });
		topology_load(&topology, text, err);
		_exit(0);
	}
	waitpid(child, &status, 0);
	return status ? error_set(err, ERROR_USAGE, remedy, "its objects contradict each other")
		      : 0;
}

int topology_read(struct topology *topology, const char *source, struct error *err)
{
	char *buffer = must_have(malloc(MAX_FILE_BYTES + 2));
	int status = read_text(buffer, source, err);

	*topology = (struct topology){ .cpus = NULL };
	if (status == 0) {
		char *text = buffer + strspn(buffer, SPACES);

		if (check_text(text, err) < 0 || check_survivable(text, err) < 0 ||
		    topology_load(topology, text, err) < 0)
			status = -1;
	}
	free(buffer);
	if (status == 0)
		return 0;
	return error_set(err, err->kind, err->kind == ERROR_USAGE ? remedy : err->remedy,
			 "cannot read the topology '%.200s': %s", source, err->cause);
}
