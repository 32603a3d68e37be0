/*
 * Marks regions of a C or C++ program for `pmuaudit stat`. There is nothing to link, and outside
 * `stat` the calls do nothing.
 *
 *	pmuaudit_begin("sum");
 *	for (size_t i = 0; i < n; i++)
 *		sum += a[i];
 *	pmuaudit_end("sum", n * sizeof(*a) / 64);
 *
 * `lines` is how many 64-byte lines the region must fetch from memory, or 0 if that is unknown.
 * A name has 1 to 63 bytes. Both calls keep errno, and any thread may make them.
 */
#ifndef PMUAUDIT_H
#define PMUAUDIT_H

#include <errno.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

/* All but the last two functions is private. */
#define PMUAUDIT_VARIABLE "PMUAUDIT_REGIONS"
#define PMUAUDIT_BEGIN	  1
#define PMUAUDIT_END	  2

#ifdef __cplusplus
#define PMUAUDIT_CAST(type, value) static_cast<type>(value)
#else
#define PMUAUDIT_CAST(type, value) ((type)(value))
#endif

/* `stat` answers each with one byte, once it has read the counters. Programs outlive releases. */
struct pmuaudit_mark {
	uint64_t kind, lines;
	union {
		const void *address;
		uint64_t id;
	} thread;
	char name[64];
};

union pmuaudit_address {
	struct sockaddr any;
	struct sockaddr_un local;
};

/* In the abstract namespace, so it serves a process whose launcher has closed every descriptor. */
static inline void pmuaudit_address_of(union pmuaudit_address *address, const char *id)
{
	memset(address, 0, sizeof(*address));
	address->local.sun_family = AF_UNIX;
	memcpy(address->local.sun_path + 1, "pmuaudit-", 9);
	strncpy(address->local.sun_path + 10, id, 64);
}

static inline int pmuaudit_await(int fd)
{
	ssize_t length;
	char answer;

	do
		length = recv(fd, &answer, 1, 0);
	while (length < 0 && errno == EINTR);
	return length == 1;
}

/* The kept connection if it is this process's, or a new one; -1 once `stat` has gone. */
static inline int pmuaudit_connect(const char *id, uint64_t kept, uint64_t process)
{
	union pmuaudit_address address, peer;
	socklen_t size = sizeof(peer.local);
	int fd = PMUAUDIT_CAST(int, (kept & 0xffffffff)), status;

	pmuaudit_address_of(&address, id);
	/* The program may have closed that descriptor, and used its number again. */
	if (kept && getpeername(fd, &peer.any, &size) == 0 && size == sizeof(peer.local) &&
	    memcmp(&peer.local, &address.local, size) == 0) {
		if (kept >> 32 == process)
			return fd;
		close(fd);
	}
	fd = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0);
	if (fd < 0)
		return -1;
	do
		status = connect(fd, &address.any, sizeof(address.local));
	while (status < 0 && errno == EINTR);
	/* The greeting also takes the page faults of a first recv() out of the region. */
	if (status == 0 && pmuaudit_await(fd))
		return fd;
	close(fd);
	return -1;
}

/*
 * A thread takes the kept connection or makes its own, so there is no lock for fork() to copy.
 * Returns 0 outside `stat`.
 */
static __attribute__((noinline, unused)) int pmuaudit_send(uint64_t kind, const char *name,
							   uint64_t lines)
{
	static uint64_t kept; /* a process ID, above a descriptor */
	const char *id = getenv(PMUAUDIT_VARIABLE);
	struct pmuaudit_mark mark;
	uint64_t process, none = 0;
	int saved_errno = errno, fd;
	ssize_t sent;
	size_t i;

	if (!id)
		return 0;
	memset(&mark, 0, sizeof(mark));
	mark.kind = kind;
	mark.lines = lines;
	mark.thread.address = &errno;
	for (i = 0; name && i < sizeof(mark.name) && name[i]; i++)
		mark.name[i] = name[i];
	process = PMUAUDIT_CAST(uint64_t, getpid());
	fd = pmuaudit_connect(id, __atomic_exchange_n(&kept, 0, __ATOMIC_ACQ_REL), process);
	if (fd >= 0) {
		do
			sent = send(fd, &mark, sizeof(mark), MSG_NOSIGNAL);
		while (sent < 0 && errno == EINTR);
		if (sent < 0 || !pmuaudit_await(fd) ||
		    !__atomic_compare_exchange_n(&kept, &none,
						 process << 32 | PMUAUDIT_CAST(uint64_t, fd), 0,
						 __ATOMIC_ACQ_REL, __ATOMIC_RELAXED))
			close(fd);
	}
	errno = saved_errno;
	return 1;
}

static inline void pmuaudit_mark_if_counted(uint64_t kind, const char *name, uint64_t lines)
{
	static int outside;

	/* The compiler must not move the region's loads and stores across its ends. */
	__asm__ __volatile__("" : : : "memory");
	if (!__atomic_load_n(&outside, __ATOMIC_RELAXED) && !pmuaudit_send(kind, name, lines))
		__atomic_store_n(&outside, 1, __ATOMIC_RELAXED);
	__asm__ __volatile__("" : : : "memory");
}

static inline void pmuaudit_begin(const char *name)
{
	pmuaudit_mark_if_counted(PMUAUDIT_BEGIN, name, 0);
}

static inline void pmuaudit_end(const char *name, uint64_t lines)
{
	pmuaudit_mark_if_counted(PMUAUDIT_END, name, lines);
}

#endif
