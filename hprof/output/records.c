#include <string.h>

#include "agent.h"
#include "records.h"

static int64_t started;
static _Atomic uint64_t next_object;
static _Atomic uint32_t next_class, next_string;

void records_restart(void)
{
    started = agent_now();
    next_object = 0x50000001;
    next_class = FIRST_CLASS_SERIAL;
    next_string = 0xA0000001;
}

uint32_t new_object_id(void)
{
    uint64_t id = next_object++;
    return id <= UINT32_MAX ? id : 0;
}

uint32_t new_class_serial(void)
{
    return next_class++;
}

/* Turns values in this machine's order into the format's. */
static inline void make_big_endian(char *at, const char *end, int size)
{
    for (uint64_t value = 0; __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ && at < end; at += size) {
        memcpy(&value, at, size);
        uint64_t big = big_endian(value, size);
        memcpy(at, &big, size);
    }
}

void put_array(struct agent_text *out, int size, const void *values, size_t count)
{
    size_t start = out->size;
    agent_append(out, values, count * size);
    /* With a constant size, each value takes a few instructions. */
    if (size == 2)
        make_big_endian(out->bytes + start, out->bytes + out->size, 2);
    else if (size == 4)
        make_big_endian(out->bytes + start, out->bytes + out->size, 4);
    else if (size == 8)
        make_big_endian(out->bytes + start, out->bytes + out->size, 8);
}

uint32_t saturated(int64_t total)
{
    return total < UINT32_MAX ? total : UINT32_MAX;
}

void put_record(struct agent_text *out, enum record_tag tag, uint64_t size)
{
    put(out, 1, tag);
    PUT_U4(out, (agent_now() - started) / 1000, size);
}

uint32_t put_string(struct agent_text *out, const char *text)
{
    if (!text)
        return 0;
    uint32_t id = next_string++;
    put_record(out, RECORD_STRING, ID_SIZE + strlen(text));
    PUT_U4(out, id);
    agent_append(out, text, strlen(text));
    return id;
}

int value_type(char letter)
{
    static const char letters[] = "ZCFDBSIJ";
    const char *found = strchr(letters, letter);
    return found ? 4 + (int)(found - letters) : 2;
}

int value_size(char letter)
{
    switch (letter) {
    case 'Z':
    case 'B':
        return 1;
    case 'C':
    case 'S':
        return 2;
    case 'J':
    case 'D':
        return 8;
    default:
        return 4; /* int, float, and a reference's id */
    }
}
