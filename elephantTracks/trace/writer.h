/* Turns batches into the text of the trace file, on a thread of its own. */
#ifndef WRITER_H
#define WRITER_H

#include <stdbool.h>

#include "agent_output.h"
#include "batch.h"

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
