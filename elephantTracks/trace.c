#include "trace.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "agent_log.h"

enum {
    LINE_SIZE = 128,      /* holds any record, but for its type */
    FULL_TEXT = 1 << 30,  /* bytes at which a batch is full, whatever its number of records */
    FIRST_SIZE = 1 << 16, /* of an array */
};

struct array {
    void *items;
    size_t count, capacity;
};

struct batch {
    uint64_t first_time;
    uint64_t records;
    struct array text;
    struct array ticks; /* uint32_t: where in the text each time ends, from first_time on */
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

static struct trace {
    struct agent_stream *stream;
    struct trace_format format;
    uint64_t time, written;
    uint64_t counts[TRACE_COUNTS];
    struct batch older, current;
    struct array inserts;
    bool out_of_memory;
} trace;

static bool grow(struct array *array, size_t count, size_t item_size)
{
    size_t capacity = 2 * array->capacity + count + FIRST_SIZE;
    bool may = !trace.out_of_memory && capacity <= UINT32_MAX;
    void *items = may ? reallocarray(array->items, capacity, item_size) : NULL;
    if (!items) {
        agent_out_of_memory();
        trace.out_of_memory = true;
        return false;
    }
    array->items = items;
    array->capacity = capacity;
    return true;
}

/* Room for so many more items, or NULL. After one failure there is none: the trace has no gaps. */
static inline void *room(struct array *array, size_t count, size_t item_size)
{
    bool fits = count <= array->capacity - array->count && !trace.out_of_memory;
    return fits || grow(array, count, item_size) ? (char *)array->items + array->count * item_size
                                                 : NULL;
}

static inline char *put_hex(char *at, uint64_t number)
{
    int digits = (67 - __builtin_clzll(number | 1)) / 4;
    *at = ' ';
    for (int i = digits; i > 0; i--, number >>= 4)
        at[i] = "0123456789abcdef"[number & 15];
    return at + digits + 1;
}

static char *put_store(char *at, uint64_t old, uint64_t holder, uint64_t target, uint64_t field,
                       uint64_t thread)
{
    at = put_hex(put_hex(put_hex(at, old), holder), target);
    return put_hex(trace.format.show_fields ? put_hex(at, field) : at, thread);
}

static bool is_wanted(char letter)
{
    return trace.format.letters & TRACE_BIT(letter);
}

static void end_line(char *at)
{
    *at++ = '\n';
    trace.current.text.count = at - (char *)trace.current.text.items;
    trace.written++;
}

static void put_counts(void)
{
    const uint64_t *n = trace.counts;
    char *at = room(&trace.current.text, LINE_SIZE, 1);
    if (at && is_wanted('C'))
        end_line(at + sprintf(at, "C %" PRIu64 " %" PRIu64 " %" PRIu64 " %" PRIu64 " %" PRIu64,
                              n[0], n[1], n[2], n[3], n[4]));
    memset(trace.counts, 0, sizeof trace.counts);
}

/* Where the columns of a new record go, or NULL if it is not to be written. */
static inline char *begin_line(char letter, size_t extra)
{
    if (!is_wanted(letter))
        return NULL;
    if (trace.counts[TRACE_BYTECODES])
        put_counts();
    char *at = room(&trace.current.text, LINE_SIZE + extra, 1);
    if (at)
        *at++ = letter;
    return at;
}

void trace_open(struct agent_stream *stream, const struct trace_format *format)
{
    trace = (struct trace){.stream = stream, .format = *format};
}

uint64_t trace_time(void)
{
    return trace.time;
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
    char *at = begin_line(record->letter, strlen(record->type));
    if (!at)
        return;
    at = put_hex(put_hex(at, record->id), record->size);
    *at++ = ' ';
    at = stpcpy(at, record->type);
    end_line(put_hex(put_hex(put_hex(at, record->site), record->length), record->thread));
}

void trace_store(uint64_t old, uint64_t holder, uint64_t target, uint64_t field, uint64_t thread)
{
    trace.current.records++;
    char *at = begin_line('U', 0);
    if (at)
        end_line(put_store(at, old, holder, target, field, thread));
}

void trace_tick(char letter, uint64_t method, uint64_t receiver, uint64_t exception,
                uint64_t thread)
{
    struct batch *batch = &trace.current;
    if (trace.counts[TRACE_BYTECODES] && is_wanted(letter))
        put_counts(); /* they belong to the time that ends */
    uint32_t *end = room(&batch->ticks, 1, sizeof *end);
    if (!end)
        return;
    *end = batch->text.count;
    batch->ticks.count++;
    batch->records++;
    trace.time++;

    char *at = begin_line(letter, 0);
    if (!at)
        return;
    at = put_hex(put_hex(at, method), receiver);
    end_line(put_hex(letter == 'M' || letter == 'E' ? at : put_hex(at, exception), thread));
}

/* Uses do not fill a batch, so that asking for them moves no collection, and no death. */
void trace_use(uint64_t object, uint64_t thread)
{
    char *at = begin_line('R', 0);
    if (at)
        end_line(put_hex(put_hex(at, object), thread));
}

void trace_count(enum trace_count column, uint64_t amount)
{
    trace.counts[column] += amount;
}

static void insert(char letter, struct insert record)
{
    struct insert *place = is_wanted(letter) ? room(&trace.inserts, 1, sizeof record) : NULL;
    if (place) {
        *place = record;
        trace.inserts.count++;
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

static int in_file_order(const void *a, const void *b)
{
    const struct insert *x = a, *y = b;
    if (x->time != y->time)
        return x->time < y->time ? -1 : 1;
    if (x->kind != y->kind)
        return x->kind < y->kind ? -1 : 1;
    if (x->object != y->object)
        return x->object < y->object ? -1 : 1;
    return (x->other > y->other) - (x->other < y->other);
}

static void write_insert(const struct insert *record)
{
    char line[LINE_SIZE] = {"URD"[record->kind]};
    char *at = record->kind == CLEARING
                   ? put_store(line + 1, record->object, record->other, 0, record->field, 0)
                   : put_hex(put_hex(line + 1, record->object), record->other);
    *at++ = '\n';
    agent_stream_write(trace.stream, line, at - line);
    trace.written++;
}

static void write_text(const struct batch *batch, size_t from, size_t to)
{
    if (from < to)
        agent_stream_write(trace.stream, (char *)batch->text.items + from, to - from);
}

/* Writes a batch with its inserts. Its last time goes on in the next batch, if there is one. */
static void write_batch(const struct batch *batch, bool is_last)
{
    struct insert *inserts = trace.inserts.items;
    const uint32_t *ends = batch->ticks.items;
    if (trace.inserts.count > 0)
        qsort(inserts, trace.inserts.count, sizeof *inserts, in_file_order);

    size_t done = 0, from = 0;
    for (; done < trace.inserts.count; done++) {
        uint64_t tick = inserts[done].time - batch->first_time;
        if (tick >= batch->ticks.count && !is_last)
            break;
        size_t to = tick < batch->ticks.count ? ends[tick] : batch->text.count;
        write_text(batch, from, to);
        write_insert(&inserts[done]);
        from = to;
    }
    write_text(batch, from, batch->text.count);
    trace.inserts.count -= done;
    if (done > 0)
        memmove(inserts, inserts + done, trace.inserts.count * sizeof *inserts);
}

bool trace_is_due(void)
{
    return trace.current.records >= trace.format.batch_size ||
           trace.current.text.count >= FULL_TEXT || trace.out_of_memory;
}

bool trace_next_batch(void)
{
    struct batch spare = trace.older;
    write_batch(&spare, false);
    spare.first_time = trace.time;
    spare.records = spare.text.count = spare.ticks.count = 0;
    trace.older = trace.current;
    trace.current = spare;
    return agent_stream_flush(trace.stream) && !trace.out_of_memory;
}

bool trace_close(void)
{
    if (trace.counts[TRACE_BYTECODES])
        put_counts();
    write_batch(&trace.older, false);
    write_batch(&trace.current, true);
    free(trace.older.text.items);
    free(trace.older.ticks.items);
    free(trace.current.text.items);
    free(trace.current.ticks.items);
    free(trace.inserts.items);
    bool whole = agent_stream_close(trace.stream) && !trace.out_of_memory;
    trace = (struct trace){.written = trace.written}; /* a straggling record goes nowhere */
    return whole;
}
