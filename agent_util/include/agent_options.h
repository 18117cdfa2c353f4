/* Options, described by a table from which both the parser and the help are driven. */
#ifndef AGENT_OPTIONS_H
#define AGENT_OPTIONS_H

#include "agent_text.h"

#ifdef __cplusplus
extern "C" {
#endif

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

enum {
    AGENT_MAX_OPTIONS = 32,  /* in one table */
    AGENT_MAX_ARGS = 1 << 16 /* bytes in an option string */
};

/* The values for one table. They are parsed first and stored later, so that a second attach
 * cannot change the options of an agent that is running. Start from {0}. */
struct agent_settings {
    size_t count;
    struct agent_setting {
        struct agent_option option;
        bool given;
        int64_t number;
        struct agent_text text;
    } items[AGENT_MAX_OPTIONS];
    bool overflowed; /* the table was too long, so parsing fails */
};

/* Offers a table's options, with their defaults. The table ends with {0}, and is copied. */
void agent_settings_add(struct agent_settings *settings, const struct agent_option *table);
void agent_settings_finish(struct agent_settings *settings);

/* Reads args, which may be NULL, into two sets of options. On bad input it stops there, leaves a
 * message in error and returns false. */
bool agent_settings_parse(struct agent_settings *own, struct agent_settings *common,
                          const char *args, struct agent_text *error);
/* For an agent with a syntax of its own: these find one option, or NULL, and give it a value. */
struct agent_setting *agent_settings_find(struct agent_settings *settings, const char *name);
bool agent_setting_set(struct agent_setting *setting, const char *value, struct agent_text *error);
/* Stores the values where the table says. Texts last until agent_settings_finish. */
void agent_settings_apply(const struct agent_settings *settings);
void agent_settings_help(const struct agent_settings *settings, struct agent_text *out);

#ifdef __cplusplus
}
#endif

#endif
