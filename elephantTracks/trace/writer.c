#include "writer.h"

#include <inttypes.h>
#ifdef _MSC_VER
#include <intrin.h>
#endif

#include "system/system.h"

enum {
    LINE_SIZE = 128, /* holds any record, but for its type */
    TEXT_SIZE = 16384,
};

/* How many bits a number needs. It must not be 0. */
static inline int bit_width(uint64_t number)
{
#ifdef _MSC_VER
    unsigned long highest;
    _BitScanReverse64(&highest, number);
    return (int)highest + 1;
#else
    return 64 - __builtin_clzll(number);
#endif
}

static inline char *put_hex(char *at, uint64_t number)
{
    int digits = (bit_width(number | 1) + 3) / 4;
    *at = ' ';
    for (int i = digits; i > 0; i--, number >>= 4)
        at[i] = "0123456789abcdef"[number & 15];
    return at + digits + 1;
}

static bool precedes(const struct insert *a, const struct insert *b)
{
    if (a->time != b->time)
        return a->time < b->time;
    if (a->kind != b->kind)
        return a->kind < b->kind;
    return a->object != b->object ? a->object < b->object : a->other < b->other;
}

/* Shell's sort. qsort allocates, and glibc would keep that memory for each new thread's arena. */
static void sort(struct insert *inserts, size_t count)
{
    for (size_t gap = count; gap > 1;) {
        gap = gap * 3 / 7 | 1;
        for (size_t i = gap, at; i < count; i++) {
            struct insert next = inserts[i];
            for (at = i; at >= gap && precedes(&next, &inserts[at - gap]); at -= gap)
                inserts[at] = inserts[at - gap];
            inserts[at] = next;
        }
    }
}

/* Lines on their way to the stream. */
struct text {
    struct agent_stream *stream;
    char bytes[TEXT_SIZE];
};

static char *drain(struct text *text, char *at)
{
    agent_stream_write(text->stream, text->bytes, at - text->bytes);
    return text->bytes;
}

static inline char *end_line(struct text *text, char *at)
{
    *at++ = '\n';
    return at - text->bytes > TEXT_SIZE - LINE_SIZE ? drain(text, at) : at;
}

static char *put_insert(struct text *text, char *at, const struct insert *record, bool show_fields)
{
    *at++ = "URD"[record->kind];
    at = put_hex(put_hex(at, record->object), record->other);
    if (record->kind == CLEARING) {
        at = put_hex(at, 0);
        at = put_hex(show_fields ? put_hex(at, record->field) : at, 0);
    }
    return end_line(text, at);
}

static char *put_type(struct text *text, char *at, uint64_t address)
{
    const char *type = (const char *)(uintptr_t)address; /* NOLINT(performance-no-int-to-ptr) */
    *at++ = ' ';
    at = drain(text, at);
    agent_stream_write(text->stream, type, strlen(type));
    return at;
}

static inline char *put_record(struct text *text, char *at, uint32_t head, const uint32_t **columns,
                               uint64_t thread)
{
    char letter = *at++ = (char)head;
    for (int i = 0; i < (uint8_t)(head / COLUMN); i++) {
        uint64_t number = batch_take(columns);
        if (letter == 'C')
            at += sprintf(at, " %" PRIu64, number);
        else
            at = i == 2 && (head & HAS_TYPE) ? put_type(text, at, number) : put_hex(at, number);
    }
    return end_line(text, letter == 'C' ? at : put_hex(at, thread));
}

/* Returns how many inserts it has used. Each stands before the tick that ends its time. */
static size_t write_records(struct writer *writer)
{
    const struct insert *inserts = writer->inserts.items;
    const uint32_t *words = writer->words.items, *word = words;
    /* In locals, since the recording threads may write to the same cache lines. */
    size_t word_count = writer->words.count, insert_count = writer->inserts.count, done = 0;
    uint64_t time = writer->time, thread = writer->thread;
    struct text text = {writer->stream, {0}};
    char *at = text.bytes;
    while ((size_t)(word - words) < word_count) {
        uint32_t head = *word++;
        if (head & TICKS) {
            while (done < insert_count && inserts[done].time <= time)
                at = put_insert(&text, at, &inserts[done++], writer->show_fields);
            time++;
        }
        if ((char)head == NEW_THREAD)
            thread = batch_take(&word);
        else if ((char)head != NO_LETTER)
            at = put_record(&text, at, head, &word, thread);
    }
    while (writer->is_last && done < insert_count)
        at = put_insert(&text, at, &inserts[done++], writer->show_fields);
    drain(&text, at);
    writer->time = time;
    writer->thread = thread;
    return done;
}

static void write_batch(void *argument)
{
    struct writer *writer = argument;
    struct insert *inserts = writer->inserts.items;
    sort(inserts, writer->inserts.count);
    size_t done = write_records(writer);
    writer->words.count = 0;
    writer->inserts.count -= done;
    if (done > 0)
        memmove(inserts, inserts + done, writer->inserts.count * sizeof *inserts);
    writer->has_failed = !agent_stream_flush(writer->stream);
}

void writer_start(struct writer *writer)
{
    writer->running = system_start_thread(write_batch, writer);
    if (!writer->running)
        write_batch(writer); /* the program may have used up the threads */
}

void writer_await(struct writer *writer)
{
    if (writer->running)
        system_join_thread(writer->running);
    writer->running = NULL;
}
