#include "trace.h"

#include <stdlib.h>
#include <string.h>

#include "agent_log.h"
#include "writer.h"

enum {
    RECORD_WORDS = 20,    /* hold any record, with a change of thread before it */
    FULL_WORDS = 1 << 27, /* at which a batch is full, whatever its number of records */
    FIRST_SIZE = 1 << 16, /* of an array */
};

struct batch {
    uint64_t first_time;
    uint64_t records;
    struct array words;
};

uint64_t trace_time;

static struct trace {
    struct trace_format format;
    uint64_t written;
    uint64_t thread; /* of the latest record */
    uint64_t counts[TRACE_COUNTS];
    struct batch older, current;
    bool out_of_memory;
    struct writer writer;
} trace;

static bool grow(struct array *array, size_t count, size_t item_size)
{
    size_t wanted = array->count + count + FIRST_SIZE;
    if (!trace.out_of_memory && !agent_grow(&array->items, &array->capacity, wanted, item_size))
        trace.out_of_memory = true;
    return !trace.out_of_memory;
}

/* Room for so many more items, or NULL. After one failure there is none: the trace has no gaps. */
static inline void *room(struct array *array, size_t count, size_t item_size)
{
    bool fits = count <= array->capacity - array->count && !trace.out_of_memory;
    return fits || grow(array, count, item_size) ? (char *)array->items + array->count * item_size
                                                 : NULL;
}

static bool is_wanted(char letter)
{
    return trace.format.letters & TRACE_BIT(letter);
}

static inline void add(uint32_t head, const uint64_t *columns, uint32_t count, uint64_t thread)
{
    struct array *words = &trace.current.words;
    uint32_t *at = room(words, RECORD_WORDS, sizeof *at);
    if (!at)
        return;
    if (thread != trace.thread) {
        *at++ = NEW_THREAD;
        at = batch_put(at, trace.thread = thread);
    }
    *at++ = head + count * COLUMN;
    for (uint32_t i = 0; i < count; i++)
        at = batch_put(at, columns[i]);
    words->count = at - (uint32_t *)words->items;
    trace.written += (char)head != NO_LETTER;
}

static void add_counts(void)
{
    if (is_wanted('C'))
        add('C', trace.counts, TRACE_COUNTS, trace.thread);
    memset(trace.counts, 0, sizeof trace.counts);
}

static inline void add_if_wanted(uint32_t head, const uint64_t *columns, uint32_t count,
                                 uint64_t thread)
{
    if (!is_wanted((char)head))
        return;
    if (trace.counts[TRACE_BYTECODES])
        add_counts();
    add(head, columns, count, thread);
}

void trace_open(struct agent_stream *stream, const struct trace_format *format)
{
    trace = (struct trace){.format = *format};
    trace.writer = (struct writer){.stream = stream, .show_fields = format->show_fields};
}

uint64_t trace_earliest(void)
{
    return trace.older.first_time;
}

uint64_t trace_records(void)
{
    return trace.written;
}

void trace_allocation(const struct trace_allocation *record)
{
    trace.current.records++;
    uint64_t columns[] = {record->id, record->size, (uintptr_t)record->type, record->site,
                          record->length};
    add_if_wanted(record->letter | HAS_TYPE, columns, 5, record->thread);
}

void trace_store(uint64_t old, uint64_t holder, uint64_t target, uint64_t field, uint64_t thread)
{
    trace.current.records++;
    add_if_wanted('U', (uint64_t[]){old, holder, target, field}, trace.format.show_fields ? 4 : 3,
                  thread);
}

void trace_tick(char letter, uint64_t method, uint64_t receiver, uint64_t exception,
                uint64_t thread)
{
    trace.current.records++;
    trace_time++;
    if (!is_wanted(letter))
        add(NO_LETTER | TICKS, NULL, 0, thread);
    else if (letter == 'M' || letter == 'E')
        add_if_wanted(letter | TICKS, (uint64_t[]){method, receiver}, 2, thread);
    else
        add_if_wanted(letter | TICKS, (uint64_t[]){method, receiver, exception}, 3, thread);
}

/* Uses do not fill a batch, so that asking for them moves no collection, and no death. */
void trace_use(uint64_t object, uint64_t thread)
{
    add_if_wanted('R', &object, 1, thread);
}

void trace_count(enum trace_count column, uint64_t amount)
{
    trace.counts[column] += amount;
}

static void insert(char letter, struct insert record)
{
    writer_await(&trace.writer);
    struct array *inserts = &trace.writer.inserts;
    struct insert *place = is_wanted(letter) ? room(inserts, 1, sizeof record) : NULL;
    if (place) {
        *place = record;
        inserts->count++;
        trace.written++;
    }
}

void trace_clearing(uint64_t time, uint64_t referent, uint64_t reference, uint64_t field)
{
    insert('U', (struct insert){time, CLEARING, field, referent, reference});
}

void trace_death(uint64_t time, uint64_t object, uint64_t thread, bool late)
{
    if (late)
        insert('R', (struct insert){time, LATE_USE, .object = object});
    insert('D', (struct insert){time, DEATH, .object = object, .other = thread});
}

bool trace_is_due(void)
{
    return trace.current.records >= trace.format.batch_size ||
           trace.current.words.count >= FULL_WORDS || trace.out_of_memory;
}

/* Three arrays go round: one is filled, one is held back, and one is written. */
bool trace_next_batch(void)
{
    struct writer *writer = &trace.writer;
    writer_await(writer);
    bool whole = !writer->has_failed && !trace.out_of_memory;
    struct array spare = writer->words;
    writer->words = trace.older.words;
    trace.older = trace.current;
    trace.current = (struct batch){.first_time = trace_time, .words = spare};
    writer_start(writer);
    return whole;
}

bool trace_close(void)
{
    if (trace.counts[TRACE_BYTECODES])
        add_counts();
    trace_next_batch();
    writer_await(&trace.writer);
    trace.writer.is_last = true;
    trace_next_batch();
    writer_await(&trace.writer);
    free(trace.older.words.items);
    free(trace.current.words.items);
    free(trace.writer.words.items);
    free(trace.writer.inserts.items);
    bool whole = agent_stream_close(trace.writer.stream) && !trace.out_of_memory;
    trace = (struct trace){.written = trace.written}; /* a straggling record goes nowhere */
    return whole;
}
