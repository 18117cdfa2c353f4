/* What the files of this part share with the rest of agent_util, and not with agents. */
#ifndef AGENT_OPTIONS_INTERNAL_H
#define AGENT_OPTIONS_INTERNAL_H

#include <string.h>

#include "agent_filter.h"
#include "agent_log.h"
#include "agent_options.h"

/* options.c */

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
/* Stores the values where the table says. Texts last until agent_settings_finish. */
void agent_settings_apply(const struct agent_settings *settings);
void agent_settings_help(const struct agent_settings *settings, struct agent_text *out);

/* words.c */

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

/* filter.c */

struct agent_filter_item {
    const char *start, *end;
};

/* After agent_filter_init: steps to the next include item that has matched nothing so far. Start
 * with the item's end at the filter's include. */
bool agent_filter_next_unused(const struct agent_filter *filter, struct agent_filter_item *item);

/* The members of a Scala object are in the class NAME$, and those of a Kotlin companion object in
 * NAME$Companion. Is this what follows NAME in such a class's name? */
static inline bool is_object_suffix(const char *suffix)
{
    return strcmp(suffix, "$") == 0 || strcmp(suffix, "$Companion") == 0;
}

#endif
