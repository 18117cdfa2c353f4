/* Compressed files, by zlib. */
#include <limits.h>
#include <zlib.h>

#include "output/internal.h"

enum {
    GZIP_WINDOW = MAX_WBITS + 16, /* zlib's way of asking for a gzip header */
    ZLIB_MEMORY_LEVEL = 8,
    CHUNK = 4096
};

bool agent_gzip_begin(z_stream *zlib, int level)
{
    return deflateInit2(zlib, level, Z_DEFLATED, GZIP_WINDOW, ZLIB_MEMORY_LEVEL,
                        Z_DEFAULT_STRATEGY) == Z_OK;
}

void agent_gzip(struct agent_text *text)
{
    z_stream zlib = {.next_in = (unsigned char *)text->bytes, .avail_in = (uInt)text->size};
    struct agent_text out = {.failed = text->failed || text->size > UINT_MAX ||
                                       !agent_gzip_begin(&zlib, Z_DEFAULT_COMPRESSION)};
    for (int result = Z_OK; result == Z_OK && !out.failed;) {
        unsigned char packed[CHUNK];
        zlib.next_out = packed;
        zlib.avail_out = sizeof packed;
        result = deflate(&zlib, Z_FINISH);
        agent_append(&out, packed, sizeof packed - zlib.avail_out);
    }
    if (out.failed)
        agent_out_of_memory();
    deflateEnd(&zlib);
    agent_text_finish(text);
    *text = out;
}
