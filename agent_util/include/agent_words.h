/* Words and quantities as people type them. ASCII only, so that no locale changes the result. */
#ifndef AGENT_WORDS_H
#define AGENT_WORDS_H

#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Cuts the white space from both ends, in place. */
char *agent_trim(char *text);
/* Equal but for letter case? */
bool agent_same_word(const char *a, const char *b);
/* How many insertions, deletions, changes and swaps of neighbours lead from typed to known. */
int agent_word_distance(const char *typed, const char *known);

struct agent_unit {
    const char *name;
    int64_t size;
};

/* These end with {0}. */
extern const struct agent_unit agent_no_units[], agent_byte_units[], agent_time_units[];

/* Reads "20", "1.5 s" or "512K". False if it is no such thing, or too large. */
bool agent_read_quantity(const char *text, const struct agent_unit *units, int64_t *value);
/* Reads y, yes, true, on, 1 and their opposites. */
bool agent_read_flag(const char *text, int64_t *value);

#ifdef __cplusplus
}
#endif

#endif
