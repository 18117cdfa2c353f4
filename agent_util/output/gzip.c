/* A gzip file (RFC 1952) of blocks that are stored as they are (RFC 1951), which takes no zlib. */
#include "output/internal.h"

enum {
    LONGEST_BLOCK = 0xFFFF
};

static void put_little_endian(struct agent_text *out, uint32_t value, int size)
{
    for (; size > 0; size--, value >>= 8)
        agent_append(out, &(unsigned char){value}, 1);
}

static uint32_t checksum(const struct agent_text *text)
{
    uint32_t crc = UINT32_MAX;
    for (size_t i = 0; i < text->size; i++) {
        crc ^= (unsigned char)text->bytes[i];
        for (int bit = 0; bit < 8; bit++)
            crc = crc >> 1 ^ (crc & 1 ? 0xEDB88320 : 0);
    }
    return ~crc;
}

void agent_gzip(struct agent_text *text)
{
    static const unsigned char header[] = {0x1F, 0x8B, 8 /* deflate */, [9] = 0xFF /* any OS */};
    struct agent_text out = {.failed = text->failed};
    agent_append(&out, header, sizeof header);
    size_t done = 0;
    do {
        size_t size = text->size - done < LONGEST_BLOCK ? text->size - done : LONGEST_BLOCK;
        put_little_endian(&out, done + size == text->size, 1); /* is it the last? */
        put_little_endian(&out, size, 2);
        put_little_endian(&out, ~size, 2);
        agent_append(&out, text->bytes + done, size);
        done += size;
    } while (done < text->size);
    put_little_endian(&out, checksum(text), 4);
    put_little_endian(&out, text->size, 4);
    agent_text_finish(text);
    *text = out;
}
