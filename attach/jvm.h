/* The JVMs of this machine. */
#ifndef JVM_H
#define JVM_H

#include "system/system.h"

struct jvm {
    struct process process;
    char *version, *main_class; /* "?" if unknown; the main class may be a jar */
    struct agent_table files;   /* a struct mapped_file by path, as the JVM sees the path */
};

struct mapped_file {
    bool is_deleted;
};

/* Opens the JVM that a pid names, or a part of its main class, if it is ready for an attach. Says
 * why if not. Close the JVM in either case. */
enum exit_status jvm_find(struct jvm *jvm, const char *target);
void jvm_close(struct jvm *jvm);
/* Adds a table of all JVMs. */
void jvm_list(struct agent_text *out);

void jvm_note_file(struct jvm *jvm, const char *path, bool is_deleted);
/* Fills `files` from lines such as those of a process's mapped_files. */
void jvm_note_files(struct jvm *jvm, const char *lines);
/* The path of the first mapped file that has this text in its path, or NULL. */
const char *jvm_file_with(const struct jvm *jvm, const char *text);
/* If a path begins with /proc/PID/root, the rest: that path as the JVM sees it. Otherwise NULL. */
const char *jvm_inner_path(const struct jvm *jvm, const char *path);

/* identity.c: sets the version and the main class, with no help from the JVM. Either path may be
 * NULL. */
void jvm_identify(struct jvm *jvm, const char *library_path, const char *counters_path);

#endif
