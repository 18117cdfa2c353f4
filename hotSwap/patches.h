/* The class files of earlier swaps. They outlast the attach that brought them, because a class may
 * load at any later time, and must then get the swapped code too. Any thread may call these. */
#ifndef PATCHES_H
#define PATCHES_H

#include "files.h"

/* Keeps a copy of the file, and gives it from now on to each class of its name that loads.
 * `replaced` is the hash of the code that a loaded class had before (outline.h), or 0. */
void patches_keep(const struct class_file *file, uint64_t replaced);
/* Stops giving out the patches whose files have been removed from the directory `root`. */
void patches_retire(const struct agent_table *files, const char *root);
/* Do classes that load now get this very file? */
bool patches_has(const struct class_file *file);

/* The bytes of the patch with this name and hash, from Allocate; or NULL. */
unsigned char *patches_copy(jvmtiEnv *jvmti, const char *name, jlong hash, jint *size);
/* For ClassFileLoadHook: the bytes that a loading class is to have in place of `data`, from
 * Allocate; or NULL to leave it alone. `name` may be NULL. */
unsigned char *patches_for_load(jvmtiEnv *jvmti, const char *name, const unsigned char *data,
                                jint data_size, jint *size);

#endif
