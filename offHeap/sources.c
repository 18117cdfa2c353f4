#include <stddef.h>

#include "sources.h"

/* What zlib allocates with the settings that the JDK always gives it: a window of 15 bits, and
 * memory level 8. The formulas are those of zconf.h. An Inflater gets its window at first use. */
enum {
    KILOBYTE = 1024,
    INFLATER_BYTES = (32 + 7) * KILOBYTE,
    DEFLATER_BYTES = (128 + 128 + 6) * KILOBYTE
};

const struct kind_facts kinds[KINDS] = {
    [KIND_DIRECT] = {"direct", NULL},   [KIND_MAPPED] = {"mapped", NULL},
    [KIND_SEGMENT] = {"segment", NULL}, [KIND_UNSAFE] = {"unsafe", NULL},
    [KIND_ZIP] = {"zip", "estimated"},  [KIND_THREAD] = {"thread", "reserved, not resident"},
};

const struct source_facts sources[SOURCES] = {
    [DIRECT_BUFFER] = {KIND_DIRECT, "direct buffer", "direct buffers", 0},
    [MAPPING] = {KIND_MAPPED, "mapping of a file", "mappings of files", 0},
    [SEGMENT] = {KIND_SEGMENT, "segment", "segments", 0},
    [SEGMENT_IN_POOL] = {KIND_SEGMENT, "segment", "segments", 0},
    [UNSAFE_BLOCK] = {KIND_UNSAFE, "block from Unsafe", "blocks from Unsafe", 0},
    [NETTY_BUFFER] = {KIND_UNSAFE, "Netty buffer or chunk", "Netty buffers or chunks", 0},
    [TEMPORARY_BUFFER] = {KIND_UNSAFE, "temporary I/O buffer", "temporary I/O buffers", 0},
    [INFLATER] = {KIND_ZIP, "Inflater", "Inflaters", INFLATER_BYTES},
    [DEFLATER] = {KIND_ZIP, "Deflater", "Deflaters", DEFLATER_BYTES},
    [THREAD_STACK] = {KIND_THREAD, "thread", "threads", 0},
};
