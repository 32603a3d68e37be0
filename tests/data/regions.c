/* A user's program, in C and C++: each operand names something to do, in turn. */
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>

#include "include/pmuaudit.h"

#define PAGE	4096
#define THREADS 4

static void touch(size_t pages)
{
	char *bytes = (char *)mmap(NULL, pages * PAGE, PROT_READ | PROT_WRITE,
				   MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (bytes == MAP_FAILED)
		abort();
	madvise(bytes, pages * PAGE, MADV_NOHUGEPAGE);
	for (size_t i = 0; i < pages; i++)
		bytes[i * PAGE] = 1;
	munmap(bytes, pages * PAGE);
}

static void *work(void *name)
{
	for (int i = 0; i < 50; i++) {
		pmuaudit_begin((const char *)name);
		touch(10);
		pmuaudit_end((const char *)name, 1);
	}
	return NULL;
}

static void in_threads(char *name)
{
	pthread_t threads[THREADS];

	for (int i = 0; i < THREADS; i++)
		pthread_create(&threads[i], NULL, work, name);
	for (int i = 0; i < THREADS; i++)
		pthread_join(threads[i], NULL);
}

static void in_children(char *name)
{
	for (int i = 0; i < THREADS; i++) {
		if (fork() == 0) {
			work(name);
			_exit(0);
		}
	}
	work(name);
	while (wait(NULL) > 0)
		;
}

static void *wait_then_touch(void *file)
{
	while (access((const char *)file, F_OK) != 0)
		usleep(10000);
	touch(5000);
	return NULL;
}

static void late_thread(char *file)
{
	pthread_t thread;

	pthread_create(&thread, NULL, wait_then_touch, file);
	puts("ready");
	fflush(stdout);
	pthread_join(thread, NULL);
}

/* As a daemon does. No mark may reach the socket that gets the old number. */
static void reuse_descriptors(void)
{
	int ends[2];
	char byte;

	for (int fd = 3; fd < 64; fd++)
		close(fd);
	socketpair(AF_UNIX, SOCK_STREAM, 0, ends);
	errno = EDOM;
	pmuaudit_begin("reused");
	pmuaudit_end("reused", 0);
	if (errno != EDOM || recv(ends[1], &byte, 1, MSG_DONTWAIT) >= 0)
		abort();
}

/* `size` bytes at a time, without ever reading an answer. */
static void send_rubbish(size_t size)
{
	const char *id = getenv(PMUAUDIT_VARIABLE);
	int fd = id ? pmuaudit_connect(id, 0, 0) : -1;
	uint64_t words[512] = { PMUAUDIT_BEGIN, 0, 0, 'x' };

	while (send(fd, words, size, MSG_NOSIGNAL) > 0)
		;
}

static void many_names(size_t count)
{
	char name[32];

	for (size_t i = 0; i < count; i++) {
		snprintf(name, sizeof(name), "r%zu", i);
		pmuaudit_begin(name);
		pmuaudit_end(name, 0);
	}
}

static double now_ns(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return 1e9 * (double)time.tv_sec + (double)time.tv_nsec;
}

/* As a program that is prepared for perf does, with descriptors 8 and 9. */
static void command(const char *text)
{
	char ack[5];

	if (write(8, text, strlen(text)) < 0 || read(9, ack, 5) != 5 || strcmp(ack, "ack\n") != 0)
		abort();
}

static void time_empty(size_t count, int by_control)
{
	double start = now_ns();

	for (size_t i = 0; i < count && by_control; i++) {
		command("enable\n");
		command("disable\n");
	}
	for (size_t i = 0; i < count && !by_control; i++) {
		pmuaudit_begin("empty");
		pmuaudit_end("empty", 0);
	}
	printf("%.2f\n", (now_ns() - start) / (double)count);
}

static void perform(const char *verb, char *text, uint64_t lines)
{
	size_t number = strtoul(text, NULL, 0);

	if (!strcmp(verb, "begin"))
		pmuaudit_begin(text);
	else if (!strcmp(verb, "end"))
		pmuaudit_end(text, lines);
	else if (!strcmp(verb, "touch"))
		touch(number);
	else if (!strcmp(verb, "sleep"))
		usleep(1000 * number);
	else if (!strcmp(verb, "threads"))
		in_threads(text);
	else if (!strcmp(verb, "children"))
		in_children(text);
	else if (!strcmp(verb, "late"))
		late_thread(text);
	else if (!strcmp(verb, "reuse"))
		reuse_descriptors();
	else if (!strcmp(verb, "rubbish"))
		send_rubbish(number);
	else if (!strcmp(verb, "names"))
		many_names(number);
	else if (!strcmp(verb, "control"))
		command(text);
	else if (!strcmp(verb, "raise"))
		raise((int)number);
	else if (!strcmp(verb, "time-marks") || !strcmp(verb, "time-control"))
		time_empty(number, !strcmp(verb, "time-control"));
	else
		abort();
}

/* VERB=TEXT, or VERB=TEXT=LINES. */
int main(int count, char **words)
{
	for (int i = 1; i < count; i++) {
		char *rest = words[i], *verb = strsep(&rest, "="), *text = strsep(&rest, "=");

		perform(verb, text ? text : verb, rest ? strtoull(rest, NULL, 0) : 0);
	}
	return 0;
}
