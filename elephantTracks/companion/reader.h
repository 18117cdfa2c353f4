/* Reads a plain or gzipped file by lines, or as trace records. Bad syntax ends the process. */
#ifndef READER_H
#define READER_H

#include <stdbool.h>
#include <stdint.h>
#include <zlib.h>

enum {
    READER_BUFFER = 1 << 20, /* a line may hold three names of 65,535 escaped characters */
    MAX_NUMBERS = 5,
};

struct reader {
    const char *path;
    uint64_t line; /* the number of the one last read */
    gzFile file;
    char *at, *end;
    char buffer[2 * READER_BUFFER];
};

struct record {
    char letter;
    int count;        /* of its numbers */
    const char *type; /* of an allocation, until the next read; otherwise NULL */
    union {
        uint64_t numbers[MAX_NUMBERS];
        struct {
            uint64_t id, size, site, length, thread;
        } made;
        struct {
            uint64_t old, holder, target, field, thread;
        } store; /* if count is 5 */
        struct {
            uint64_t method, receiver, exception;
        } call; /* an exception if count is 4; the thread is the last number */
    };
};

void reader_open(struct reader *reader, const char *path);

/* The next line without its newline, or NULL at the end. */
char *reader_line(struct reader *reader);
/* False at the end. */
bool reader_record(struct reader *reader, struct record *record);

static inline bool record_ticks(const struct record *record)
{
    char letter = record->letter;
    return letter == 'M' || letter == 'E' || letter == 'X' || letter == 'T' || letter == 'H';
}

#endif
