/* The trace file and its clock (docs/trace-format.md). Records wait in memory until the
 * deaths among them are known. Knows nothing of the JVM; locking is the caller's. */
#ifndef TRACE_H
#define TRACE_H

#include <stdbool.h>
#include <stdint.h>

#include "agent_output.h"

#define TRACE_LETTERS "ACDEHIMNPRTUVX"
#define TRACE_BIT(letter) (UINT32_C(1) << ((letter) - 'A'))

struct trace_format {
    uint32_t letters; /* the TRACE_BIT of each kind of record to write */
    bool show_fields;
    uint64_t batch_size;
};

struct trace_allocation {
    char letter;
    uint64_t id, size;
    const char *type; /* must last until the trace is closed */
    uint64_t site, length, thread;
};

/* The columns of a C record. */
enum trace_count {
    TRACE_BYTECODES,
    TRACE_READS,
    TRACE_WRITES,
    TRACE_REFERENCE_READS,
    TRACE_REFERENCE_WRITES,
    TRACE_COUNTS,
};

/* Takes over the stream. */
void trace_open(struct agent_stream *stream, const struct trace_format *format);
/* Writes all that is left. False if anything was lost, now or earlier. */
bool trace_close(void);

extern uint64_t trace_time; /* only trace_tick changes it */

uint64_t trace_records(void);

void trace_allocation(const struct trace_allocation *record);
void trace_store(uint64_t old, uint64_t holder, uint64_t target, uint64_t field, uint64_t thread);
/* M, E, X, T or H. The first two have no exception. */
void trace_tick(char letter, uint64_t method, uint64_t receiver, uint64_t exception,
                uint64_t thread);
void trace_use(uint64_t object, uint64_t thread);
void trace_count(enum trace_count column, uint64_t amount);

/* These two insert a record into the past, after the other records of `time`. That time may not be
 * before trace_earliest. */
void trace_clearing(uint64_t time, uint64_t referent, uint64_t reference, uint64_t field);
void trace_death(uint64_t time, uint64_t object, uint64_t thread, bool late);
uint64_t trace_earliest(void);

/* Is the batch full, or has memory run out? */
bool trace_is_due(void);
/* Starts a new batch, and begins to write the one before the last. A death that the collector
 * reveals a little late thus still finds its place. False if anything has been lost so far. */
bool trace_next_batch(void);

#endif
