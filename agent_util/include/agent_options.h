/* Options, described by a table from which both the parser and the help are driven. */
#ifndef AGENT_OPTIONS_H
#define AGENT_OPTIONS_H

#include "agent_text.h"

#ifdef __cplusplus
extern "C" {
#endif

/* A table has at most 32 rows, and then {0}. */
struct agent_option {
    const char *name;
    const char *fallback; /* the default, as a user would type it; NULL for zero, false or NULL */
    const char *help;     /* NULL hides the option */

    /* Where the value goes. Set one; it decides what the user may type. */
    bool *flag;        /* diff, diff=y, diff=no */
    int64_t *number;   /* 20 */
    int64_t *bytes;    /* 512k, 1.5M */
    int64_t *nanos;    /* 250ms, 30s, 5m */
    const char **text; /* anything without a comma */
    const char **list; /* like text, but repeats are joined with ';' */

    int64_t min, max;  /* bounds on what the user types; a max of 0 means none */
    bool stays;        /* keeps a one-shot agent running after an attach */
    bool *given;       /* if not NULL, learns whether the user typed the option */
    const char *shown; /* what follows the name in the help, as in "=a|b", if not the usual */
};

/* For an agent with no struct agent: reads args, which may be NULL, and stores the values. On bad
 * input it logs the cause, stores nothing and returns false. Texts last until the next call. */
bool agent_read_options(const struct agent_option *table, const char *args);
/* After that, for an agent with a syntax of its own: gives one row of the table a value, or NULL
 * for a name on its own; and adds the table's help. */
bool agent_set_option(const struct agent_option *row, const char *value);
void agent_options_help(struct agent_text *out);

/* Words as people type them. ASCII only, so that no locale changes the result. */

/* Cuts the white space from both ends, in place. */
char *agent_trim(char *text);
/* Equal but for letter case? */
bool agent_same_word(const char *a, const char *b);
/* How many insertions, deletions, changes and swaps of neighbours lead from typed to known.
 * A word that is cut short, such as max for maxDump, counts as two at most. */
int agent_word_distance(const char *typed, const char *known);
/* Keeps in *nearest, which starts as NULL, a copy of the known word that is most like the typed
 * one. */
void agent_keep_nearest(char **nearest, const char *typed, const char *known);

#ifdef __cplusplus
}
#endif

#endif
