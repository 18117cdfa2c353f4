#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "options/internal.h"
#include "os/internal.h"

enum {
    HELP_COLUMN = 18
};

struct kind {
    const char *placeholder; /* in the help */
    const char *expected;    /* in an error */
    const struct agent_unit *units;
};

static struct kind kind_of(const struct agent_option *option)
{
    if (option->flag)
        return (struct kind){"", "y or n", NULL};
    if (option->number)
        return (struct kind){"=N", "a whole number", agent_no_units};
    if (option->bytes)
        return (struct kind){"=SIZE", "a size such as 512k", agent_byte_units};
    if (option->nanos)
        return (struct kind){"=TIME", "a time with a unit, such as 30s", agent_time_units};
    return (struct kind){option->list ? "=A;B" : "=TEXT", "a value", NULL};
}

/* A NULL value is a name on its own. */
static bool read_value(struct agent_setting *setting, const char *value)
{
    const struct agent_unit *units = kind_of(&setting->option).units;
    if (setting->option.flag)
        return agent_read_flag(value ? value : "y", &setting->number);
    if (!value || !*value || (setting->option.list && !value[strspn(value, "; \t\r\n")]))
        return false;
    if (units)
        return agent_read_quantity(value, units, &setting->number);
    if (setting->option.list && setting->given)
        agent_append(&setting->text, ";", 1);
    else
        agent_text_finish(&setting->text);
    char *text = agent_typed_text(value);
    setting->text.failed |= !text;
    agent_append(&setting->text, text, text ? strlen(text) : 0);
    free(text);
    return true;
}

void agent_settings_add(struct agent_settings *settings, const struct agent_option *table)
{
    for (; table && table->name && settings->count < AGENT_MAX_OPTIONS; table++) {
        struct agent_setting *setting = &settings->items[settings->count++];
        *setting = (struct agent_setting){.option = *table};
        if (table->fallback)
            read_value(setting, table->fallback);
    }
    settings->overflowed = table && table->name;
}

void agent_settings_finish(struct agent_settings *settings)
{
    while (settings->count > 0)
        agent_text_finish(&settings->items[--settings->count].text);
}

static void append_bound(struct agent_text *error, const struct agent_option *option, int64_t bound)
{
    if (option->nanos)
        agent_appendf(error, "%gs", (double)bound / 1e9);
    else
        agent_appendf(error, "%" PRId64, bound);
}

static bool set_value(struct agent_setting *setting, const char *value, struct agent_text *error)
{
    const struct agent_option *option = &setting->option;
    if (!read_value(setting, value)) {
        agent_appendf(error, "Option %s needs %s", option->name, kind_of(option).expected);
        if (value && *value)
            agent_appendf(error, ", not \"%.100s\"", value);
        return false;
    }
    if (setting->text.failed) {
        agent_appendf(error, "No memory for option %s", option->name);
        return false;
    }
    bool low = setting->number < option->min;
    if (low || (option->max && setting->number > option->max)) {
        agent_appendf(error, "Option %s must be at %s ", option->name, low ? "least" : "most");
        append_bound(error, option, low ? option->min : option->max);
        agent_appendf(error, ", not %.100s", value);
        return false;
    }
    setting->given = true;
    return true;
}

static bool parse_item(struct agent_settings *sets[2], char *item, struct agent_text *error)
{
    char *value = strpbrk(item, "=:"); /* jcmd cuts an unquoted argument at its first '=' */
    if (value) {
        *value = '\0';
        value = agent_trim(value + 1);
    }
    const char *name = agent_trim(item);
    if (!*name && !value)
        return true;

    const char *nearest = NULL;
    int least = INT_MAX;
    for (int s = 0; s < 2; s++) {
        for (size_t i = 0; i < sets[s]->count; i++) {
            struct agent_setting *setting = &sets[s]->items[i];
            if (agent_same_word(name, setting->option.name))
                return set_value(setting, value, error);
            int distance = agent_word_distance(name, setting->option.name);
            if (setting->option.help && distance < least) {
                least = distance;
                nearest = setting->option.name;
            }
        }
    }
    if (!nearest)
        agent_appendf(error, "Unknown option: %.100s (this agent has no options)", name);
    else if (strpbrk(name, "./*") || (!value && least > 2 && *name >= 'A' && *name <= 'Z'))
        agent_appendf(error, "Unknown option: %.100s (within a value, separate with ';')", name);
    else
        agent_appendf(error, "Unknown option: %.100s (the nearest is %s)", name, nearest);
    return false;
}

static bool has_defaults(const struct agent_settings *settings)
{
    for (size_t i = 0; i < settings->count; i++) {
        if (settings->items[i].text.failed)
            return false;
    }
    return true;
}

bool agent_settings_parse(struct agent_settings *own, struct agent_settings *common,
                          const char *args, struct agent_text *error)
{
    args = args ? args : "";
    if (own->overflowed || common->overflowed) {
        agent_appendf(error, "The agent's table has more than %d options", AGENT_MAX_OPTIONS);
        return false;
    }
    if (strnlen(args, AGENT_MAX_ARGS + 1) > AGENT_MAX_ARGS) {
        agent_appendf(error, "The options are longer than %d bytes", AGENT_MAX_ARGS);
        return false;
    }
    char *copy = has_defaults(own) && has_defaults(common) ? strdup(args) : NULL;
    if (!copy) {
        agent_appendf(error, "No memory for the options");
        return false;
    }
    struct agent_settings *sets[] = {own, common};
    bool ok = true;
    for (char *rest = copy; ok && rest;)
        ok = parse_item(sets, strsep(&rest, ","), error);
    free(copy);
    return ok;
}

void agent_settings_apply(const struct agent_settings *settings)
{
    for (size_t i = 0; i < settings->count; i++) {
        const struct agent_setting *setting = &settings->items[i];
        const struct agent_option *option = &setting->option;
        if (option->given)
            *option->given = setting->given;
        if (option->flag)
            *option->flag = setting->number;
        if (option->number)
            *option->number = setting->number;
        if (option->bytes)
            *option->bytes = setting->number;
        if (option->nanos)
            *option->nanos = setting->number;
        if (option->text)
            *option->text = setting->text.bytes;
        if (option->list)
            *option->list = setting->text.bytes;
    }
}

void agent_settings_help(const struct agent_settings *settings, struct agent_text *out)
{
    for (size_t i = 0; i < settings->count; i++) {
        const struct agent_option *option = &settings->items[i].option;
        if (!option->help)
            continue;
        const char *value = option->shown ? option->shown : kind_of(option).placeholder;
        int gap = HELP_COLUMN - 2 - (int)(strlen(option->name) + strlen(value));
        /* An option that leaves no gap has its description on the next line. */
        agent_appendf(out, "  %s%s%s%*s%s", option->name, value, gap > 0 ? "" : "\n",
                      gap > 0 ? gap : HELP_COLUMN, "", option->help);
        if (option->fallback)
            agent_appendf(out, " (default: %s)", option->fallback);
        agent_append(out, "\n", 1);
    }
}

/* The table that agent_read_options was last given, and its values. */
static const struct agent_option *own_table;
static struct agent_settings own_settings;

static bool store_or_fail(bool ok, struct agent_text *error)
{
    if (ok)
        agent_settings_apply(&own_settings);
    else
        agent_fail("%s", error->failed ? "No memory for the options" : error->bytes);
    agent_text_finish(error);
    return ok;
}

bool agent_read_options(const struct agent_option *table, const char *args)
{
    static struct agent_settings none;
    struct agent_text error = {0};
    own_table = table;
    agent_settings_finish(&own_settings);
    agent_settings_add(&own_settings, table);
    return store_or_fail(agent_settings_parse(&own_settings, &none, args, &error), &error);
}

bool agent_set_option(const struct agent_option *row, const char *value)
{
    struct agent_text error = {0};
    return store_or_fail(set_value(&own_settings.items[row - own_table], value, &error), &error);
}

void agent_options_help(struct agent_text *out)
{
    agent_settings_help(&own_settings, out);
}
