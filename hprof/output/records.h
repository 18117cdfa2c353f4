/* The binary format's numbers and framing. docs/hprof.md describes the records. */
#ifndef HPROF_RECORDS_H
#define HPROF_RECORDS_H

#include <string.h>

#include "agent_text.h"

enum record_tag {
    RECORD_STRING = 0x01,
    RECORD_LOAD_CLASS = 0x02,
    RECORD_FRAME = 0x04,
    RECORD_TRACE = 0x05,
    RECORD_SITES = 0x06,
    RECORD_HEAP_SUMMARY = 0x07,
    RECORD_THREAD_START = 0x0A,
    RECORD_THREAD_END = 0x0B,
    RECORD_CPU_SAMPLES = 0x0D,
    RECORD_SETTINGS = 0x0E,
    RECORD_HEAP_SEGMENT = 0x1C,
    RECORD_HEAP_END = 0x2C,
};

enum {
    ID_SIZE = 4,
    FIRST_CLASS_SERIAL = 100000,
    UNKNOWN_THREAD = 200000,
    EMPTY_TRACE = 300000,
};

/* Restarts the clock of the records, and all numbering. */
void records_restart(void);
/* Ids for objects and serials for classes. Any thread may ask; 0 when the ids have run out. */
uint32_t new_object_id(void);
uint32_t new_class_serial(void);

/* In memory, the result starts with the low `size` bytes of the value, the most significant first.
 */
static inline uint64_t big_endian(uint64_t value, int size)
{
    value <<= 64 - 8 * size;
    const uint8_t bytes[] = {value >> 56, value >> 48, value >> 40, value >> 32,
                             value >> 24, value >> 16, value >> 8,  value};
    memcpy(&value, bytes, sizeof value); /* compilers make one instruction of this */
    return value;
}

/* Adds those bytes. A heap dump does this for
 * every field, so where there is room, eight bytes are stored whatever the size. */
static inline void put(struct agent_text *out, int size, uint64_t value)
{
    uint64_t big = big_endian(value, size);
    if (out->capacity - out->size > sizeof big) {
        memcpy(out->bytes + out->size, &big, sizeof big);
        out->size += size;
    } else {
        agent_append(out, &big, size);
    }
}

static inline void put_words(struct agent_text *out, const uint32_t *words, size_t count)
{
    for (size_t i = 0; i < count; i++)
        put(out, 4, words[i]);
}

/* Adds values of `size` bytes each. */
void put_array(struct agent_text *out, int size, const void *values, size_t count);
#define PUT_U4(out, ...)                                                                           \
    put_words(out, (const uint32_t[]){__VA_ARGS__}, sizeof((const uint32_t[]){__VA_ARGS__}) / 4)
/* A total for a u4, which stops at its largest value. */
uint32_t saturated(int64_t total);

/* Adds the head of a record whose body of `size` bytes comes next. */
void put_record(struct agent_text *out, enum record_tag tag, uint64_t size);
/* Adds a whole record of u4 values. */
#define PUT_RECORD(out, tag, ...)                                                                  \
    (put_record(out, tag, sizeof((const uint32_t[]){__VA_ARGS__})), PUT_U4(out, __VA_ARGS__))
/* Adds a string record, and returns its id. NULL is 0. */
uint32_t put_string(struct agent_text *out, const char *text);

/* The format's number for the type that a descriptor starts with, and the size of a value. */
int value_type(char letter);
int value_size(char letter);

#endif
