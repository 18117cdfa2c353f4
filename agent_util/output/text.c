/* The record buffer, and the cleaning of names. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "output/internal.h"

enum {
    REPLACEMENT = 0xFFFD
};

void agent_text_finish(struct agent_text *out)
{
    free(out->bytes);
    *out = (struct agent_text){0};
}

/* Makes room for `more` bytes and a zero. */
static bool reserve(struct agent_text *out, size_t more)
{
    if (out->failed)
        return false;
    if (out->bytes && more < out->capacity - out->size)
        return true;
    out->failed = !agent_grow(&out->bytes, &out->capacity, 2 * (out->size + more) + 128, 1);
    return !out->failed;
}

void agent_append(struct agent_text *out, const void *bytes, size_t size)
{
    if (!reserve(out, size))
        return;
    if (size > 0) /* or else bytes may be NULL */
        memcpy(out->bytes + out->size, bytes, size);
    out->size += size;
    out->bytes[out->size] = '\0';
}

AGENT_VPRINTF(2)
static void append_formatted(struct agent_text *out, const char *format, va_list args)
{
    void *hosts = agent_use_c_locale(); /* the JVM adopts the user's, which may want a comma */
    int size = 0;
    while (reserve(out, size)) {
        size_t room = out->capacity - out->size;
        va_list copy;
        va_copy(copy, args);
        size = vsnprintf(out->bytes + out->size, room, format, copy);
        va_end(copy);
        out->failed = size < 0;
        if ((size_t)size < room) {
            out->size += size;
            break;
        }
    }
    agent_restore_locale(hosts);
}

void agent_appendf(struct agent_text *out, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    append_formatted(out, format, args);
    va_end(args);
}

/* Reads one UTF-8 sequence. It may be overlong or half of a surrogate pair, as the JVM's are. */
static uint32_t read_unit(const unsigned char **at)
{
    uint32_t unit = *(*at)++;
    if (unit < 0x80)
        return unit;
    if (unit < 0xC0 || unit > 0xF4)
        return REPLACEMENT;
    int more = unit >= 0xF0 ? 3 : unit >= 0xE0 ? 2 : 1;
    for (unit &= 0x3FU >> more; more > 0; more--) {
        if ((**at & 0xC0) != 0x80)
            return REPLACEMENT;
        unit = unit << 6 | (*(*at)++ & 0x3F);
    }
    return unit > 0x10FFFF ? REPLACEMENT : unit;
}

static uint32_t read_character(const unsigned char **at)
{
    uint32_t high = read_unit(at);
    if (high < 0xD800 || high > 0xDFFF)
        return high;
    const unsigned char *next = *at;
    uint32_t low = read_unit(&next);
    if (high > 0xDBFF || low < 0xDC00 || low > 0xDFFF)
        return REPLACEMENT;
    *at = next;
    return 0x10000 + ((high - 0xD800) << 10) + (low - 0xDC00);
}

static void append_utf8(struct agent_text *out, uint32_t character)
{
    static const unsigned char lead[] = {0x00, 0xC0, 0xE0, 0xF0};
    int more = (character >= 0x80) + (character >= 0x800) + (character >= 0x10000);
    unsigned char bytes[4];
    for (int i = more; i > 0; i--, character >>= 6)
        bytes[i] = 0x80 | (character & 0x3F);
    bytes[0] = lead[more] | character;
    agent_append(out, bytes, more + 1);
}

/* Could this character end a line or command a terminal? */
static bool is_control(uint32_t c)
{
    return (c < ' ' && c != '\t') || (c >= 0x7F && c < 0xA0) || c == 0x2028 || c == 0x2029;
}

void agent_append_name(struct agent_text *out, const char *name, const char *also)
{
    const unsigned char *at = (const unsigned char *)name;
    while (*at) {
        const unsigned char *plain = at; /* most of a name is copied as it is */
        while (*at >= ' ' && *at < 0x7F && !(*also && strchr(also, *at)))
            at++;
        agent_append(out, plain, at - plain);
        if (!*at)
            break;
        uint32_t c = read_character(&at);
        if (is_control(c) || (c < 0x80 && *also && strchr(also, (int)c)))
            agent_appendf(out, "\\u%04x", (unsigned)c);
        else
            append_utf8(out, c);
    }
}

char *agent_modified_utf8(const char *utf8)
{
    struct agent_text out = {0};
    agent_append(&out, "", 0);
    for (const unsigned char *at = (const unsigned char *)utf8; *at;) {
        uint32_t c = read_character(&at);
        if (c > 0xFFFF)
            append_utf8(&out, 0xD800 + ((c - 0x10000) >> 10));
        append_utf8(&out, c > 0xFFFF ? 0xDC00 + (c & 0x3FF) : c);
    }
    if (out.failed)
        agent_text_finish(&out);
    return out.bytes;
}

void agent_vline(struct agent_text *out, const char *format, va_list args)
{
    struct agent_text raw = {0};
    append_formatted(&raw, format, args);
    if (raw.failed)
        out->failed = true;
    else
        agent_append_name(out, raw.bytes, "");
    agent_append(out, "\n", 1);
    agent_text_finish(&raw);
}

void agent_line(struct agent_text *out, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    agent_vline(out, format, args);
    va_end(args);
}
