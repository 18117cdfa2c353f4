/* Big-endian reading and writing. Failure is sticky, so callers check once, at the end. */
#ifndef CLASSFILE_BYTES_H
#define CLASSFILE_BYTES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

static inline uint16_t load_u2(const uint8_t *at)
{
    return (uint16_t)(at[0] << 8 | at[1]);
}

static inline uint32_t load_u4(const uint8_t *at)
{
    return (uint32_t)load_u2(at) << 16 | load_u2(at + 2);
}

/* A read past the end gives zero and sets `failed`. */
struct reader {
    const uint8_t *at;
    size_t left;
    bool failed;
};

/* Consumes `size` bytes and returns a reader of just those. */
static inline struct reader read_part(struct reader *in, size_t size)
{
    if (size > in->left) {
        in->left = size = 0;
        in->failed = true;
    }
    struct reader part = {in->at, size, in->failed};
    in->at += size;
    in->left -= size;
    return part;
}

static inline uint8_t read_u1(struct reader *in)
{
    struct reader part = read_part(in, 1);
    return part.left ? *part.at : 0;
}

static inline uint16_t read_u2(struct reader *in)
{
    struct reader part = read_part(in, 2);
    return part.left ? load_u2(part.at) : 0;
}

static inline uint32_t read_u4(struct reader *in)
{
    struct reader part = read_part(in, 4);
    return part.left ? load_u4(part.at) : 0;
}

static inline bool read_exactly(const struct reader *in)
{
    return !in->failed && in->left == 0;
}

/* A write for which there is no memory is dropped and sets `failed`. */
struct buffer {
    uint8_t *data;
    size_t size;
    size_t capacity;
    bool failed;
};

/* Appends `size` undefined bytes and returns them, or NULL. */
static inline void *put_space(struct buffer *out, size_t size)
{
    if (!out->data || size > out->capacity - out->size) {
        size_t capacity = 2 * out->capacity + size + 256;
        uint8_t *data = realloc(out->data, capacity);
        if (!data) {
            out->failed = true;
            return NULL;
        }
        out->data = data;
        out->capacity = capacity;
    }
    out->size += size;
    return out->data + out->size - size;
}

static inline void put_bytes(struct buffer *out, const void *data, size_t size)
{
    void *space = size ? put_space(out, size) : NULL;
    if (space)
        memcpy(space, data, size);
}

static inline void put_u1(struct buffer *out, uint32_t value)
{
    put_bytes(out, (uint8_t[]){value}, 1);
}

static inline void put_u2(struct buffer *out, uint32_t value)
{
    put_bytes(out, (uint8_t[]){value >> 8, value}, 2);
}

static inline void put_u4(struct buffer *out, uint32_t value)
{
    put_bytes(out, (uint8_t[]){value >> 24, value >> 16, value >> 8, value}, 4);
}

/* Overwrites `width` bytes that were put earlier. */
static inline void patch(struct buffer *out, size_t position, size_t width, uint32_t value)
{
    for (size_t i = 0; i < width && out->data && !out->failed; i++)
        out->data[position + i] = (uint8_t)(value >> 8 * (width - 1 - i));
}

#endif
