/* Which library a JVM is to load, and how the library gets there. */
#ifndef LIBRARY_H
#define LIBRARY_H

#include "jvm.h"

struct library {
    char *agent;          /* its name */
    char *path;           /* as the JVM sees it, or with must_be_brought as this command does */
    bool must_be_brought; /* the JVM cannot read it where it is */
};

/* From an agent's name or a library's path. False with a message. Finish it in either case. */
bool library_choose(struct library *library, struct jvm *jvm, const char *typed);
/* For a path as the JVM sees it. */
void library_at(struct library *library, const char *path);
void library_finish(struct library *library);

/* Copies the library into a directory of the JVM's, and changes its path. False with a message. */
bool library_bring(struct library *library, const struct jvm *jvm,
                   const struct directory *directory);
/* If the JVM's C library is musl, says what to do about that, and returns true. */
bool library_explain_musl(const struct library *library, const struct jvm *jvm);

/* Makes sure that the JVM's table of files is filled. False with a message. */
bool library_list_loaded(struct jvm *jvm);
/* Is this value of that table one of our agents? No other library may be sent our options. */
bool library_is_agent(const struct jvm *jvm, const struct mapped_file *file);

#endif
