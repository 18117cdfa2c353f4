/* The class files under the root of a class path. */
#ifndef FILES_H
#define FILES_H

#include "agent.h"

struct class_file {
    char *path;
    unsigned char *bytes; /* NULL until it is read */
    size_t size;
    jlong hash; /* of the bytes; 0 until it is read */
    bool is_loaded;
};

/* Fills a table of struct class_file, by the class's name as the JVM spells it: java/lang/String.
 * False, with errno set, if a directory cannot be listed. */
bool list_class_files(struct agent_table *files, const char *root);
void finish_class_files(struct agent_table *files);

/* Does nothing if it is read already. False, with errno set, on failure. */
bool read_class_file(struct class_file *file);

/* A number that changes whenever a class file is written, added or removed. Reads no file. */
uint64_t fingerprint(const char *root);

#endif
