#include "bench/machine/memory.h"

#include <errno.h>
#include <limits.h>
#include <numaif.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/random.h>

#include "bench/machine/headroom.h"
#include "msr/base/text.h"

enum {
	MAX_NODES = 1024, /* Linux's own limit on x86 */
	QUERY_PAGES = 1024,
	QUERY_RETRIES = 3,
};

/* Whole huge pages, so that a small buffer can have one too. */
static size_t mapped_bytes(const struct buffer *buffer)
{
	return roundup(buffer->bytes, MAX(page_bytes(buffer->pages), HUGE_PAGE_BYTES));
}

/*
 * An inaccessible page on each side catches overruns, and keeps the kernel from merging the
 * mapping with a neighbour, which would blur its entry in smaps.
 */
static char *map_aligned(size_t bytes)
{
	size_t reserved = bytes + HUGE_PAGE_BYTES + PAGE_BYTES;
	char *low = mmap(NULL, reserved, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (low == MAP_FAILED)
		return NULL;

	size_t before = HUGE_PAGE_BYTES - (uintptr_t)low % HUGE_PAGE_BYTES;
	char *start = low + before;

	if (mprotect(start, bytes, PROT_READ | PROT_WRITE) < 0) {
		munmap(low, reserved);
		return NULL;
	}
	if (before > PAGE_BYTES)
		munmap(low, before - PAGE_BYTES);
	if (before < HUGE_PAGE_BYTES)
		munmap(start + bytes + PAGE_BYTES, HUGE_PAGE_BYTES - before);
	return start;
}

size_t memory_gigantic_pages(unsigned node)
{
	char path[128];
	long pages = 0;

	snprintf(path, sizeof(path),
		 "/sys/devices/system/node/node%u/hugepages/hugepages-1048576kB/free_hugepages",
		 node);
	text_read_long(path, &pages);
	return pages;
}

static char *map_gigantic(size_t bytes)
{
	char *start = mmap(NULL, bytes, PROT_READ | PROT_WRITE,
			   MAP_PRIVATE | MAP_ANONYMOUS | MAP_HUGETLB | 30 << MAP_HUGE_SHIFT, -1, 0);

	return start == MAP_FAILED ? NULL : start;
}

static int no_gigantic_pages(struct error *err)
{
	return error_set(err, ERROR_UNAVAILABLE, "reserve more, or stop what else uses them",
			 "the pool of 1 GiB pages has run out");
}

/* A container may bar the NUMA calls, and a kernel may lack them. */
static bool needless(const struct buffer *buffer, int errnum)
{
	return buffer->only_node && (errnum == EPERM || errnum == ENOSYS);
}

static int unproven(const char *call, int errnum, struct error *err)
{
	const char *remedy = "choose a node that has memory and is in this process's cpuset";

	if (errnum == ENOSYS)
		remedy = "use a kernel built with CONFIG_NUMA";
	else if (errnum == EPERM)
		remedy = "let the container make NUMA calls (--cap-add SYS_NICE, and a seccomp "
			 "profile that allows mbind and move_pages), or run outside it";
	return error_set(err, ERROR_PLACEMENT, remedy, "placement unproven: %s failed: %s", call,
			 strerror(errnum));
}

static int set_policy(const struct buffer *buffer, struct error *err)
{
	unsigned long mask[MAX_NODES / LONG_BIT] = { 0 };
	unsigned own = buffer->node;
	bool interleaved = buffer->interleave.count;
	const struct node_ids nodes =
		interleaved ? buffer->interleave : (struct node_ids){ &own, 1 };

	for_each (node, nodes)
		if (node < MAX_NODES)
			mask[node / LONG_BIT] |= BIT(node % LONG_BIT);
	/* The kernel takes one off the count of bits. */
	if (mbind(buffer->state, mapped_bytes(buffer), interleaved ? MPOL_INTERLEAVE : MPOL_BIND,
		  mask, MAX_NODES + 1, 0) < 0 &&
	    !needless(buffer, errno))
		return unproven("mbind", errno, err);
	return 0;
}

static int populate(struct buffer *buffer, struct error *err)
{
	const struct kernel_plan each_page = kernel_plan(
		KERNEL_STORE, ISA_SCALAR, roundup(buffer->bytes, PAGE_BYTES), PAGE_BYTES);

	if (!buffer->first_touch && set_policy(buffer, err) < 0)
		return -1;
	/* Where the node's pool is empty, a system call fails; a store would raise SIGBUS. */
	for (size_t at = 0; buffer->pages == PAGES_GIGANTIC && at < buffer->bytes; at += GIB)
		if (getrandom((char *)buffer->state + at, 1, 0) < 0)
			return no_gigantic_pages(err);
	/* Only advice: what came of it is read from smaps. */
	madvise(buffer->state, mapped_bytes(buffer),
		buffer->pages == PAGES_SMALL ? MADV_NOHUGEPAGE : MADV_HUGEPAGE);
	kernel_run(&each_page, buffer->state, 1);
	return memory_verify(buffer, err);
}

int memory_allocate(struct buffer *buffer, struct error *err)
{
	bool gigantic = buffer->pages == PAGES_GIGANTIC;
	unsigned node = buffer->interleave.count ? ANY_NODE : buffer->node;

	if (!gigantic && headroom_check("", buffer->bytes, node, err) < 0)
		return -1;
	buffer->state = (gigantic ? map_gigantic : map_aligned)(mapped_bytes(buffer));
	if (!buffer->state)
		return gigantic ? no_gigantic_pages(err) : error_no_memory(err);
	if (populate(buffer, err) == 0)
		return 0;
	memory_release(buffer);
	return -1;
}

static bool all_on_huge_pages(const struct buffer *buffer)
{
	static const char key[] = "AnonHugePages:";
	FILE *smaps = fopen("/proc/self/smaps", "re");
	char line[256], start[32];
	bool inside = false;
	uint64_t kib = 0;

	if (!smaps)
		return false;
	snprintf(start, sizeof(start), "%08lx-", (unsigned long)buffer->state);
	while (fgets(line, sizeof(line), smaps)) {
		inside |= strncmp(line, start, strlen(start)) == 0;
		if (inside && strncmp(line, key, strlen(key)) == 0) {
			kib = strtoull(line + strlen(key), NULL, 10);
			break;
		}
	}
	fclose(smaps);
	return kib * KIB >= mapped_bytes(buffer);
}

/* A page is briefly absent while the kernel compacts it. Reading it waits for that to end. */
static int settled_node(void *page, int node)
{
	for (int retry = 0; node < 0 && retry < QUERY_RETRIES; retry++) {
		(void)*(volatile char *)page;
		move_pages(0, 1, &page, NULL, &node, 0);
	}
	return node;
}

int memory_verify(struct buffer *buffer, struct error *err)
{
	size_t total = howmany(buffer->bytes, PAGE_BYTES), strays = 0;
	void *pages[QUERY_PAGES];
	int nodes[QUERY_PAGES];

	buffer->huge = buffer->pages == PAGES_GIGANTIC || all_on_huge_pages(buffer);
	for (size_t done = 0; done < total; done += QUERY_PAGES) {
		size_t count = MIN(total - done, QUERY_PAGES);

		for (size_t i = 0; i < count; i++) {
			pages[i] = (char *)buffer->state + (done + i) * PAGE_BYTES;
			nodes[i] = -ENOENT;
		}
		if (move_pages(0, count, pages, NULL, nodes, 0) < 0)
			return needless(buffer, errno) ? 0 : unproven("move_pages", errno, err);
		for (size_t i = 0; i < count; i++)
			strays += buffer_note_page(buffer, done + i,
						   settled_node(pages[i], nodes[i]));
	}
	return buffer_check_strays(buffer, strays, err);
}

void memory_release(struct buffer *buffer)
{
	size_t guard = buffer->pages == PAGES_GIGANTIC ? 0 : PAGE_BYTES;

	if (buffer->state)
		munmap((char *)buffer->state - guard, mapped_bytes(buffer) + 2 * guard);
	free(buffer->page_nodes);
	*buffer = (struct buffer){ .state = NULL };
}
