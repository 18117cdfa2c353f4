/* What jvmti-attach asks of the operating system. Each file of this directory is empty but on its
 * own systems. A function that can fail returns false, NULL or -1, with errno set. */
#ifndef SYSTEM_H
#define SYSTEM_H

#include "../common.h"

#if defined(_WIN32)
#define LIBRARY_PREFIX ""
#define LIBRARY_SUFFIX ".dll"
#elif defined(__APPLE__)
#define LIBRARY_PREFIX "lib"
#define LIBRARY_SUFFIX ".dylib"
#else
#define LIBRARY_PREFIX "lib"
#define LIBRARY_SUFFIX ".so"
#endif

/* This program. */

/* Makes the arguments UTF-8, and from now on counts Ctrl-C and the like, and does not end. */
void system_begin(int argc, char **argv);
int system_interruptions(void);
bool system_shows_progress(void); /* is stderr a terminal? */
char *system_own_path(void);      /* the caller frees it */
/* Loads a library, and finds a function. */
void *system_find_function(const char *library, const char *name);

/* Programs that this one starts. Ctrl-C does not reach them. */

struct child {
    intptr_t id;  /* 0 if the child has ended, or there is none */
    FILE *output; /* its stdout and stderr */
};

/* Looks for argv[0] on the PATH. Fails with ENOENT if it is not there. */
bool child_start(struct child *child, char *const *argv);
bool child_runs(struct child *child);
void child_kill(struct child *child);

/* Other processes. */

struct process {
    int pid;
    char *user;
    bool is_permitted;  /* this user may attach to it */
    bool is_stopped;    /* as by Ctrl-Z */
    bool is_unready;    /* the signal that begins an attach would kill it */
    bool has_own_files; /* a path may lead it to another file than it leads this program */
    bool is_stranger;   /* it has its own files, or another user */
    bool is_hidden;     /* it has its own files, and only root may see them */
    bool has_vm_thread; /* a sign of a JVM, where the mapped files cannot be seen */
    /* A line for each file in its memory. The path begins at the line's first '/', if any. */
    struct agent_text mapped_files;
    struct agent_text arguments; /* each ends with a zero byte; empty where they cannot be seen */

    /* Private. */
    int root;
    unsigned user_id, group_id;
    unsigned *groups;
    size_t group_count;
};

/* The ids of all processes, as ints. */
void system_list_processes(struct agent_text *pids);
/* False if there is no such process. Close it in either case. */
bool process_open(struct process *process, int pid);
void process_close(struct process *process);
/* For process_open on Linux and macOS: sets `user` and `is_permitted` from `user_id`. */
void process_look_up_user(struct process *process);
/* In any unit. -1 if the process has ended. */
int64_t process_cpu_time(const struct process *process);

/* A process's files, by its own paths and with the rights of its user. No link in a container is
 * followed: this program would take the link's text for a path of its own. */

FILE *process_open_file(const struct process *process, const char *path);
/* Does an absolute path lead the process to the same file as it leads this program, and may the
 * process read that file, or write it? */
bool process_can_reach(const struct process *process, const char *path, bool to_write);

/* A new directory among a process's temporary files, which only its user may enter. */
struct directory {
    char *path; /* for that process; NULL if there is no directory */

    /* Private. */
    const struct process *owner;
    int fd, parent;
};

bool directory_create(struct directory *directory, const struct process *owner);
/* Returns a descriptor of agent_util's, to read and write. */
int directory_add_file(const struct directory *directory, const char *name);
/* What agent_read_link reads. */
bool directory_add_link(const struct directory *directory, const char *name, const char *target);
bool directory_allows_libraries(const struct directory *directory);
void directory_remove_file(const struct directory *directory, const char *name);
/* Removes a directory that is empty. */
void directory_remove(struct directory *directory);

/* Reads on from *offset, in a file that another process adds to. Where the system can, it takes
 * back the disk space of what has been read. */
size_t system_take(int fd, uint64_t *offset, char *bytes, size_t size);
/* Makes a directory the current one. Without follows_links, a link in the path gives ENOTDIR. */
bool system_enter(const char *path, bool follows_links);

#endif
