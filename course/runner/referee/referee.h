/* What the referee's own files share. */
#ifndef REFEREE_H
#define REFEREE_H

#include <stdbool.h>

#define REFEREE_API JNIEXPORT
#include "answer.h"

enum allocator {
    C_LIBRARY,
    JVMTI
};

/* Notes a block that `function` has just allocated. The address may be NULL. */
void blocks_add(enum allocator allocator, const char *function, void *address, size_t size);
/* The answer gives a block back to this allocator. True if the caller must really free it. */
bool blocks_release(enum allocator allocator, void *address);
/* The answer hands a class's new bytes to the JVM, which will deallocate them. */
void blocks_give_to_jvm(void *address);
/* At exit: looks for JVMTI's blocks that were never given back, and for writes out of place. */
void blocks_inspect(void);

#endif
