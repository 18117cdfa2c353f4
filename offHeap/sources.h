/* The sorts of memory that the agent knows. A source is one way to get memory outside the heap. A
 * kind is a row of the report's totals, and covers one source or a few. */
#ifndef SOURCES_H
#define SOURCES_H

#include <stdbool.h>
#include <stdint.h>

enum kind {
    KIND_DIRECT,
    KIND_MAPPED,
    KIND_SEGMENT,
    KIND_UNSAFE,
    KIND_ZIP,
    KIND_THREAD,
    KINDS
};

enum source {
    DIRECT_BUFFER,
    MAPPING,
    SEGMENT,
    SEGMENT_IN_POOL, /* one that the JDK charges to its pool of direct buffers */
    UNSAFE_BLOCK,
    NETTY_BUFFER,     /* from Unsafe too, but Netty keeps a count of these bytes */
    TEMPORARY_BUFFER, /* for input and output. On JDK 21 and older these are direct buffers */
    INFLATER,
    DEFLATER,
    THREAD_STACK,
    SOURCES
};

struct kind_facts {
    const char *name;
    const char *caveat; /* if the bytes are an estimate: in what way. Otherwise NULL */
};

struct source_facts {
    enum kind kind;
    const char *one, *many; /* "direct buffer", "direct buffers" */
    int64_t estimate;       /* of each block's size, if the JDK does not know the size */
};

extern const struct kind_facts kinds[KINDS];
extern const struct source_facts sources[SOURCES];

#endif
