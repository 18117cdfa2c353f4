/* Buffered and compressed output. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#include "output/internal.h"

enum {
    BUFFER_SIZE = 256 * 1024
};

struct agent_stream {
    struct agent_file file;
    bool (*send)(const void *bytes, size_t size);
    bool failed, has_strayed;
    z_stream zlib;
    size_t used;
    unsigned char plain[BUFFER_SIZE], packed[BUFFER_SIZE];
};

static struct agent_stream *create(struct agent_file *file, const struct agent_target *target)
{
    struct agent_stream *stream = agent_calloc(1, sizeof *stream);
    if (stream && (!file->compressed || agent_gzip_begin(&stream->zlib, Z_BEST_SPEED))) {
        stream->file = *file;
        stream->send = target->send;
        return stream;
    }
    agent_out_of_memory();
    agent_file_close(file);
    free(stream);
    return NULL;
}

struct agent_stream *agent_stream_open(const struct agent_target *target)
{
    if (target->send) {
        struct agent_file none = {.fd = -1, .path = agent_strdup(target->path), .borrowed = true};
        return none.path ? create(&none, target) : NULL;
    }
    struct agent_output *output = agent_current_output();
    struct agent_file file = {.whole = target->whole,
                              .users_choice = target->users_choice,
                              .secret = target->secret,
                              .instead = target->instead};
    if (output && output->appends && target->whole) {
        agent_fail(
            "This format holds one run: put %%p or %%t in the file's name, in place of append");
        return NULL;
    }
    if (!agent_output_open_file(output, &file, target->path))
        return NULL;
    return create(&file, target);
}

static void put(struct agent_stream *stream, const unsigned char *bytes, size_t size)
{
    stream->has_strayed = size > 0 ? agent_file_has_moved(&stream->file) : stream->has_strayed;
    if (stream->failed ||
        (stream->send ? stream->send(bytes, size)
                      : agent_file_write(&stream->file, (const char *)bytes, size)))
        return;
    stream->failed = true;
    agent_fail("Cannot write %s: %s; the rest of this output is lost", stream->file.path,
               strerror(errno));
}

/* Empties the buffer. Z_FINISH ends a gzip member; readers take any number of them as one file. */
static void drain(struct agent_stream *stream, int flush)
{
    z_stream *zlib = &stream->zlib;
    if (!stream->file.compressed) {
        put(stream, stream->plain, stream->used);
    } else if (stream->used > 0 || zlib->total_in > 0) {
        zlib->next_in = stream->plain;
        zlib->avail_in = stream->used;
        do {
            zlib->next_out = stream->packed;
            zlib->avail_out = BUFFER_SIZE;
            deflate(zlib, flush);
            put(stream, stream->packed, BUFFER_SIZE - zlib->avail_out);
        } while (zlib->avail_out == 0);
        if (flush == Z_FINISH)
            deflateReset(zlib);
    }
    stream->used = 0;
}

bool agent_stream_write(struct agent_stream *stream, const void *bytes, size_t size)
{
    while (size > 0 && !stream->failed) {
        size_t room = BUFFER_SIZE - stream->used, part = size < room ? size : room;
        memcpy(stream->plain + stream->used, bytes, part);
        stream->used += part;
        bytes = (const char *)bytes + part;
        size -= part;
        if (stream->used == BUFFER_SIZE)
            drain(stream, Z_NO_FLUSH);
    }
    return !stream->failed;
}

bool agent_stream_flush(struct agent_stream *stream)
{
    if (!stream->failed)
        drain(stream, Z_FINISH);
    return !stream->failed;
}

bool agent_stream_follow(struct agent_stream *stream)
{
    return agent_file_has_moved(&stream->file) && agent_stream_flush(stream) &&
           agent_file_follow(&stream->file);
}

bool agent_stream_close(struct agent_stream *stream)
{
    if (!stream)
        return true;
    bool whole = agent_stream_flush(stream);
    if (stream->has_strayed)
        agent_warn("%s was moved or removed while it was being written", stream->file.path);
    if (stream->file.compressed)
        deflateEnd(&stream->zlib);
    agent_file_close(&stream->file);
    free(stream);
    return whole;
}

const char *agent_stream_name(const struct agent_stream *stream)
{
    return stream->file.path;
}
