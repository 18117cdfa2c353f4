/* A growing buffer in which records are put together. Start from {0}. If memory runs out, the
 * user is told, the buffer is marked as failed, and further calls do nothing, so callers need not
 * check each one.
 *
 * Names may come straight from the JVM: modified UTF-8 becomes UTF-8, and control characters
 * become \uXXXX. Numbers are formatted in the C locale, whatever the host's is. */
#ifndef AGENT_TEXT_H
#define AGENT_TEXT_H

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#ifdef __cplusplus
#include <atomic>
#define AGENT_ATOMIC(type) std::atomic<type>
extern "C" {
#else
#define AGENT_ATOMIC(type) _Atomic(type)
#endif

/* Has the compiler check the format, which is parameter n. */
#if defined(__MINGW32__) && !defined(__clang__)
#define AGENT_FORMAT(n, first) __attribute__((format(gnu_printf, n, first)))
#elif defined(__GNUC__) || defined(__clang__)
#define AGENT_FORMAT(n, first) __attribute__((format(printf, n, first)))
#else
#define AGENT_FORMAT(n, first)
#endif
#define AGENT_PRINTF(n) AGENT_FORMAT(n, (n) + 1)
#define AGENT_VPRINTF(n) AGENT_FORMAT(n, 0)

struct agent_text {
    char *bytes; /* NULL, or followed by a zero byte */
    size_t size;
    size_t capacity;
    bool failed;
    char brackets[8]; /* private: those that agent_end has yet to write */
};

void agent_text_finish(struct agent_text *out);

/* These two add their bytes as they are. */
void agent_append(struct agent_text *out, const void *bytes, size_t size);
AGENT_PRINTF(2) void agent_appendf(struct agent_text *out, const char *format, ...);

/* Adds a name as valid UTF-8. The ASCII characters in `also` are written as \uXXXX too. */
void agent_append_name(struct agent_text *out, const char *name, const char *also);

/* What a user typed, in the JVM's modified UTF-8, where a character beyond U+FFFF is two of three
 * bytes each. For NewStringUTF, and to compare with the JVM's names. The caller frees it.
 * NULL if memory ran out. */
char *agent_modified_utf8(const char *utf8);

static inline bool agent_starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

/* Adds one line and its newline. It stays one line whatever the arguments hold. */
AGENT_PRINTF(2) void agent_line(struct agent_text *out, const char *format, ...);

/* JSON by hand, whatever the format in force. agent_rows.h is built on these, and is the usual way
 * to write a record. Inside an array the key is NULL. A NULL text gives null. */
void agent_json_begin(struct agent_text *out, const char *type);
void agent_json_end(struct agent_text *out);
void agent_json_open(struct agent_text *out, const char *key, char bracket);
void agent_json_close(struct agent_text *out, char bracket);
void agent_json_text(struct agent_text *out, const char *key, const char *text);
void agent_json_number(struct agent_text *out, const char *key, int64_t number);
void agent_json_bool(struct agent_text *out, const char *key, bool value);

#ifdef __cplusplus
}
#endif

#endif
