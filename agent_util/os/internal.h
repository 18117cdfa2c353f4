/* What agent_util asks of the operating system, beyond agent_os.h. A function that can fail returns
 * false, NULL or -1, with errno set. */
#ifndef AGENT_OS_INTERNAL_H
#define AGENT_OS_INTERNAL_H

#include "agent_os.h"

struct tm agent_calendar(int64_t wall_time, bool local);
uintptr_t agent_thread_id(void);
int agent_pid(void);
const char *agent_library_path(void);
void agent_keep_library_loaded(void);
/* Between these two, this thread prints and reads numbers as C does, whatever the user's locale. */
void *agent_use_c_locale(void);
void agent_restore_locale(void *previous);
/* What was typed on a command line, as UTF-8. The caller frees it. */
char *agent_typed_text(const char *typed);

/* Files. On Windows a descriptor is not the C library's: only these functions take one. */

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
void agent_close(int fd);

/* For the files that jvmti-attach makes. */

/* Opens a file that exists, and is no link, to add to it. */
int agent_open_to_add(const char *path);
/* False if the file is locked through another opening. A lock lasts until the file is closed. */
bool agent_try_lock(int fd);
/* The directory that the command's cwd names. The caller frees it. */
char *agent_read_link(const char *path);
bool agent_is_removed(int fd);

#endif
