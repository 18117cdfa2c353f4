/* What agents commonly ask of the operating system, the same on Linux, macOS and Windows. A
 * function that can fail returns false or NULL, with errno set, and logs nothing. */
#ifndef AGENT_OS_H
#define AGENT_OS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#ifndef _WIN32
#include <pthread.h>
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* Time, in nanoseconds. A deadline is a time of agent_now's. */

int64_t agent_now(void);         /* on the monotonic clock */
int64_t agent_wall_time(void);   /* since 1970 */
void agent_sleep(int64_t nanos); /* 0 only lets other threads run */

/* Locks. The JVM knows nothing of these: a thread that calls the JVM while it holds a
 * lock can be stopped there, by a collection or a debugger. */

/* clang-format off */
#ifdef _WIN32
struct agent_mutex { void *private_mutex; };
struct agent_condition { void *private_condition; };
typedef unsigned long agent_key;
#define AGENT_MUTEX_INIT {NULL}
#else
struct agent_mutex { pthread_mutex_t private_mutex; };
struct agent_condition { pthread_cond_t private_condition; };
typedef pthread_key_t agent_key;
#define AGENT_MUTEX_INIT {PTHREAD_MUTEX_INITIALIZER}
#endif
/* clang-format on */

void agent_lock(struct agent_mutex *mutex);
bool agent_lock_until(struct agent_mutex *mutex, int64_t deadline);
void agent_unlock(struct agent_mutex *mutex);

void agent_condition_init(struct agent_condition *condition);
bool agent_wait_until(struct agent_condition *condition, struct agent_mutex *mutex,
                      int64_t deadline);
void agent_notify_all(struct agent_condition *condition);

/* A value for each of the system's threads, which many virtual threads may share. */
bool agent_key_create(agent_key *key, void (*at_thread_end)(void *value));
void *agent_key_get(agent_key key);
void agent_key_set(agent_key key, void *value);

/* Zeroed memory that costs nothing until it is touched, and the way to make it so again. */
void *agent_reserve(size_t size);
void agent_clear_reserved(void *memory, size_t size);

/* Files. A path is UTF-8, and no child process inherits a file. */

/* How many bytes at the start of a path tie it to a place: 0 for one that is relative. */
size_t agent_root_size(const char *path);
/* fopen, with no translation of line ends. */
FILE *agent_open_file(const char *path, const char *mode);
/* A file that has no name, to write and then read: beside a regular file at that path, which may
 * be NULL, or failing that in the temporary directory. */
FILE *agent_open_scratch(const char *beside);

#ifdef _WIN32 /* whose C library lacks these */
void *agent_memmem(const void *bytes, size_t size, const void *wanted, size_t wanted_size);
char *agent_strndup(const char *text, size_t limit);
char *agent_strsep(char **rest, const char *separators);
#define memmem agent_memmem
#define strndup agent_strndup
#define strsep agent_strsep
#endif

#ifdef __cplusplus
}
#endif

#endif
