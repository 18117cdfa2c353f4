/* All that an agent asks of the operating system. os/ has a set of files for POSIX and one for
 * Windows. Those that can fail return false, NULL or -1, with errno set; none logs. */
#ifndef AGENT_OS_H
#define AGENT_OS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <time.h>
#ifndef _WIN32
#include <pthread.h>
#endif

#include "agent_libc.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Time, in nanoseconds. A deadline is a time of agent_now's. */

int64_t agent_now(void);       /* on the monotonic clock */
int64_t agent_wall_time(void); /* since 1970 */
int64_t agent_thread_cpu_time(void);
struct tm agent_calendar(int64_t wall_time, bool local);
void agent_sleep(int64_t nanos); /* 0 only lets other threads run */

/* Locks and threads. The JVM knows nothing of these: a thread that calls the JVM while it holds a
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

void agent_mutex_init(struct agent_mutex *mutex); /* for one that is not static */
void agent_lock(struct agent_mutex *mutex);
bool agent_lock_until(struct agent_mutex *mutex, int64_t deadline);
void agent_unlock(struct agent_mutex *mutex);

void agent_condition_init(struct agent_condition *condition);
bool agent_wait_until(struct agent_condition *condition, struct agent_mutex *mutex,
                      int64_t deadline);
void agent_notify_all(struct agent_condition *condition);

/* A thread that must not call the JVM. The second waits for its end, and frees it. */
struct agent_os_thread *agent_start_os_thread(void (*work)(void *argument), void *argument);
void agent_join_os_thread(struct agent_os_thread *thread);

/* As if each thread of the process ran a full memory fence, wherever it is. It takes microseconds.
 * Where it has succeeded once, it always does. */
bool agent_fence_all_threads(void);

/* These belong to the system's thread, which many virtual threads may share. */
uintptr_t agent_thread_id(void);
bool agent_key_create(agent_key *key, void (*at_thread_end)(void *value));
void *agent_key_get(agent_key key);
void agent_key_set(agent_key key, void *value);

/* The process. */

int agent_pid(void);
const char *agent_library_path(void);
void agent_keep_library_loaded(void);
/* Zeroed memory that costs nothing until it is touched, and the way to make it so again. */
void *agent_reserve(size_t size);
void agent_unreserve(void *memory, size_t size);
void agent_clear_reserved(void *memory, size_t size);
/* Between these two, this thread prints and reads numbers as C does, whatever the user's locale. */
void *agent_use_c_locale(void);
void agent_restore_locale(void *previous);

/* What was typed on a command line, as UTF-8. The caller frees it. */
char *agent_typed_text(const char *typed);
/* For a program's main: makes its arguments UTF-8, and has its stdin and stdout pass bytes as they
 * are. */
void agent_begin_program(int *argc, char ***argv);

/* Files. A path is UTF-8. No child process inherits a descriptor. On Windows a descriptor is not
 * the C library's: only these functions take one. */

/* How many bytes at the start of a path tie it to a place: 0 for one that is relative. */
size_t agent_root_size(const char *path);
/* fopen, with no translation of line ends. */
FILE *agent_open_file(const char *path, const char *mode);

enum {
    AGENT_STDOUT = 1,
    AGENT_STDERR = 2,
    /* For agent_claim_file, which fails with EWOULDBLOCK if another agent is writing the file. */
    AGENT_TRUSTED = 1, /* the user named it; or else it must be a plain file of this user's */
    AGENT_SECRET = 2,  /* only its owner may read it */
    AGENT_KEEP = 4,    /* it is not emptied */
    AGENT_NEW = 8,     /* it must not exist */
};
int agent_claim_file(const char *path, int flags);
/* Is the path a pipe, a device, or a file that the program has open? Then *fd only adds to it. */
bool agent_borrow_file(const char *path, int *fd);
/* Puts a new file with these bytes, in one step, in the place of the claimed one. */
bool agent_replace_file(int *fd, const char *path, const char *bytes, size_t size);
/* Replaces any file at `to`, which must not be open. */
bool agent_rename_file(const char *from, const char *to);
bool agent_copy_permissions(int from, int to);
int64_t agent_modified_time(int fd); /* since 1970 */
bool agent_has_moved(int fd, const char *path);
/* Takes bytes off the end: all of them, if there are not so many. */
bool agent_shorten_file(int fd, uint64_t size);
int agent_last_byte(int fd);
/* Tells a file as it is now from any other, and from itself after a change. */
struct agent_file_mark {
    uint64_t device, number;
    int64_t size, modified;
};
bool agent_mark_file(int fd, struct agent_file_mark *mark);
/* Does nothing, and succeeds, if the path no longer leads straight to that file. */
bool agent_remove_marked_file(const char *path, const struct agent_file_mark *mark);
char *agent_real_path(const char *path); /* the caller frees it */
/* Returns how much was written. Gives up with ETIMEDOUT on a reader that takes nothing for 10 s. */
size_t agent_write(int fd, const char *bytes, size_t size);
int agent_duplicate(int fd);
void agent_close(int fd);

/* A file that has no name, to write and then read: beside a regular file at that path, which may
 * be NULL, or failing that in the temporary directory. */
FILE *agent_open_scratch(const char *beside);

/* Runs a line in the shell, and returns a descriptor for its input. Once that is closed, the second
 * waits for the command, and says whether it succeeded. */
struct agent_command;
int agent_start_command(const char *line, struct agent_command **command);
bool agent_finish_command(struct agent_command *command);

struct agent_file_info {
    const char *path;
    const char *name; /* the part of the path below the root, with '/' between directories */
    int64_t size;
    int64_t changed; /* since 1970; a copy that keeps the file's date changes this all the same */
};
typedef bool agent_file_visitor(const struct agent_file_info *info, void *argument);
/* Visits each regular file under a directory, and fails if a visit returns false. Below the root it
 * follows links to files, but not to directories. */
bool agent_list_files(const char *root, agent_file_visitor *visit, void *argument);
/* All of a file that has at most `limit` bytes. The caller frees it. */
void *agent_read_file(const char *path, size_t limit, size_t *size);

/* Opens the files out, err and status in the attach command's directory, and locks the first. */
bool agent_open_terminal(const char *directory, int fds[3]);
/* The directory that the command's cwd names. The caller frees it. */
char *agent_read_link(const char *path);
bool agent_is_removed(int fd);

/* Sockets. If there is no connection, *error says why. Receiving waits for all the bytes. */

int agent_connect(const char *host, const char *port, const char **error);
bool agent_receive(int fd, void *bytes, size_t size);
void agent_disconnect(int fd); /* closes it, and wakes a thread that receives on a duplicate */

#ifdef __cplusplus
}
#endif

#endif
