/* A rack's records: parsing them is nearly all the work of comparing them. */
#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "bench/record/arena.h"
#include "bench/record/load.h"

enum {
	MOST_THREADS = 4, /* each holds a whole record */
	FILES_PER_THREAD = 8,
};

struct queue {
	const char *const *paths;
	size_t count, taken, visited;
	record_visitor *visit;
	void *context;
	int status;
	struct error *err;
	pthread_mutex_t lock;
	pthread_cond_t advanced;
};

static void drop(struct record *record)
{
	if (record)
		record->loaded = NULL; /* it is in the arena, so there is no need to walk it */
	record_free(record);
	arena_clear();
}

static void *work(void *argument)
{
	struct queue *queue = argument;
	struct record *record = NULL;
	struct error err;

	arena_open();
	pthread_mutex_lock(&queue->lock);
	while (queue->status == 0 && queue->taken < queue->count) {
		size_t index = queue->taken++;

		pthread_mutex_unlock(&queue->lock);
		drop(record);
		record = record_load_to_compare(queue->paths[index], &err);
		pthread_mutex_lock(&queue->lock);
		while (queue->visited < index)
			pthread_cond_wait(&queue->advanced, &queue->lock);
		if (queue->status == 0 &&
		    queue->visit(record, queue->paths[index], queue->context, &err) < 0) {
			queue->status = -1;
			*queue->err = err;
		}
		queue->visited++;
		pthread_cond_broadcast(&queue->advanced);
	}
	pthread_mutex_unlock(&queue->lock);
	drop(record);
	arena_close();
	return NULL;
}

static int is_record_name(const struct dirent *entry)
{
	return fnmatch("*.json", entry->d_name, FNM_PERIOD | FNM_CASEFOLD) == 0;
}

int record_list(struct pool *pool, struct record_paths *paths, const char *path, struct error *err)
{
	struct dirent **entries;
	struct stat status;

	if (text_is(path, "-") || stat(path, &status) < 0 || !S_ISDIR(status.st_mode)) {
		list_add(pool, *paths, path);
		return 0;
	}

	int count = scandir(path, &entries, is_record_name, versionsort);
	const char *slash = path[strlen(path) - 1] == '/' ? "" : "/";

	if (count < 0)
		return error_set(err, ERROR_USAGE, "check its permissions", "cannot list %s: %s",
				 path, strerror(errno));
	for (int i = 0; i < count; i++) {
		list_add(pool, *paths,
			 pool_format(pool, "%s%s%s", path, slash, entries[i]->d_name));
		free(entries[i]);
	}
	free((void *)entries);
	return count ? 1
		     : error_set(err, ERROR_USAGE, "name the records themselves",
				 "the directory %s has no file named *.json", path);
}

int record_load_each(struct record_paths paths, record_visitor *visit, void *context,
		     struct error *err)
{
	struct queue queue = {
		.paths = paths.at,
		.count = paths.count,
		.visit = visit,
		.context = context,
		.err = err,
		.lock = PTHREAD_MUTEX_INITIALIZER,
		.advanced = PTHREAD_COND_INITIALIZER,
	};
	pthread_t threads[MOST_THREADS];
	cpu_set_t cpus;
	size_t allowed = sched_getaffinity(0, sizeof(cpus), &cpus) == 0 ? CPU_COUNT(&cpus) : 1;
	size_t wanted = MIN(MIN(allowed, MOST_THREADS), paths.count / FILES_PER_THREAD),
	       started = 0;

	while (started + 1 < wanted && pthread_create(&threads[started], NULL, work, &queue) == 0)
		started++;
	work(&queue);
	while (started > 0)
		pthread_join(threads[--started], NULL);
	return queue.status;
}
