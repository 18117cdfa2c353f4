/* The class files under the root of a class path. */
#ifndef FILES_H
#define FILES_H

#include "agent.h"

struct class_file {
    char *path;
    unsigned char *bytes; /* NULL until it is read */
    size_t size;
    jlong hash;         /* of the bytes; 0 until it is read */
    struct pair *pairs; /* the loaded classes of its name: see swap.h */
    bool is_for_later;  /* it has changed, and its class is not loaded */
};

/* Fills a table of struct class_file, by the class's name as the JVM spells it: java/lang/String.
 * False, with errno set, if a directory cannot be listed. */
bool list_class_files(struct agent_table *files, const char *root);
void finish_class_files(struct agent_table *files);

/* Is it a directory that can be listed? With `may_come` it need not be there yet, if its parent is.
 * Logs what is wrong. */
bool check_directory(const char *root, bool may_come);

/* Remembers the files that are there when the JVM starts. Those files count as unchanged for as
 * long as their bytes stay the same. The caller must not run these three functions at the same
 * time. */
void remember_originals(const char *root);
bool is_original(struct class_file *file);
void forget_originals(void);

/* Does nothing if it is read already. False, with errno set, on failure. */
bool read_class_file(struct class_file *file);

/* Adds bytes to a hash, which starts as 0. */
uint64_t hash_of(uint64_t hash, const void *bytes, size_t size);

/* A number that changes whenever a class file is written, added or removed. Reads no file. */
uint64_t fingerprint(const char *root);

#endif
