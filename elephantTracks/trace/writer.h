/* Turns batches into the text of the trace file, on a thread of its own. A batch is records as they
 * wait in memory: what trace.c gives to writer.c. */
#ifndef WRITER_H
#define WRITER_H

#include <stdbool.h>

#include "agent_output.h"

/* In a batch, a record is a head, and then its columns but for the last, which is the thread. All
 * are words of 32 bits. A number that does not fit is WIDE and two more words. */
#define WIDE UINT32_MAX

/* A head has a letter in its first byte, and the number of columns in its second. */
enum {
    NO_LETTER = 0,    /* a tick that is not to be written */
    NEW_THREAD = '@', /* its column is the thread of the records that follow */
    COLUMN = 1 << 8,
    TICKS = 1 << 16,
    HAS_TYPE = 1 << 17, /* the third column is the address of a text */
};

struct array {
    void *items;
    size_t count, capacity;
};

/* A record that is put in afterwards. At one time they come in the order of their kinds. */
struct insert {
    uint64_t time;
    enum {
        CLEARING,
        LATE_USE,
        DEATH
    } kind;
    uint32_t field;
    uint64_t object;
    uint64_t other; /* the reference that is cleared, or the thread of a death */
};

static inline uint32_t *batch_put(uint32_t *at, uint64_t number)
{
    if (number >= WIDE) {
        *at++ = WIDE;
        *at++ = (uint32_t)(number >> 32);
    }
    *at++ = (uint32_t)number;
    return at;
}

static inline uint64_t batch_take(const uint32_t **at)
{
    uint64_t number = *(*at)++;
    if (number == WIDE) {
        number = (uint64_t)(*at)[0] << 32 | (*at)[1];
        *at += 2;
    }
    return number;
}

/* From writer_start to writer_await all of this belongs to that thread. */
struct writer {
    struct agent_stream *stream;
    bool show_fields;
    struct array words;   /* the batch, which is empty once it is written */
    struct array inserts; /* those that belong in a later batch stay */
    bool is_last;         /* the batch's last time does not go on in another */
    bool has_failed;

    uint64_t time, thread; /* where the previous batch ended */
    struct system_thread *running;
};

void writer_start(struct writer *writer);
/* Returns at once if no batch is being written. */
void writer_await(struct writer *writer);

#endif
