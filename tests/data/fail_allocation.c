/*
 * Preloaded, it fails allocation number $FAIL_ALLOCATION, or with 0 prints how many there were.
 * Those smaller than $FAIL_FROM_BYTES do not count.
 */
#include <errno.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *old, size_t size);
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

static long made, failing = -1;
static size_t smallest;

__attribute__((constructor)) static void begin(void)
{
	const char *number = getenv("FAIL_ALLOCATION"), *bytes = getenv("FAIL_FROM_BYTES");

	made = 0;
	smallest = bytes ? strtoul(bytes, NULL, 10) : 0;
	failing = number ? strtol(number, NULL, 10) : -1;
}

__attribute__((destructor)) static void end(void)
{
	if (failing == 0)
		fprintf(stderr, "%ld\n", made);
}

static bool fails(size_t size)
{
	if (size < smallest || ++made != failing)
		return false;
	errno = ENOMEM;
	return true;
}

void *malloc(size_t size)
{
	return fails(size) ? NULL : __libc_malloc(size);
}

void *calloc(size_t count, size_t size)
{
	return fails(count * size) ? NULL : __libc_calloc(count, size);
}

void *realloc(void *old, size_t size)
{
	return fails(size) ? NULL : __libc_realloc(old, size);
}
