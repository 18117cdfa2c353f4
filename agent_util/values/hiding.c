/* Which names have their values masked: the option hide=. */
#include <stdlib.h>

#include "agent_options.h"
#include "values/internal.h"

enum {
    KEY_LENGTH = 256 /* the most chars of a map's key that are looked at */
};

static const char defaults[] = "*password*;*secret*;*token*";
/* Patterns in modified UTF-8, with ';' between them; NULL for the defaults. Changes only while the
 * agent is stopped. */
static char *patterns;

bool agent_set_hidden(const char *list)
{
    free(patterns);
    patterns = NULL;
    if (!list)
        return true;
    char *copy = agent_modified_utf8(list);
    if (!copy)
        return false;
    struct agent_text all = {0};
    bool has_defaults = true;
    for (char *rest = copy; rest;) {
        const char *item = agent_trim(strsep(&rest, ";"));
        if (agent_same_word(item, "none"))
            has_defaults = false;
        else if (*item)
            agent_appendf(&all, "%s;", item);
    }
    agent_appendf(&all, "%s", has_defaults ? defaults : "");
    free(copy);
    if (all.failed)
        agent_text_finish(&all);
    patterns = all.bytes;
    return patterns != NULL;
}

static int lower_case(char c)
{
    return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c;
}

/* A mismatch only ever goes back to the latest star, which then takes one more character. */
static bool matches(const char *pattern, const char *end, const char *name)
{
    const char *after_star = NULL, *star_name = NULL;
    while (*name) {
        if (pattern < end && *pattern == '*') {
            after_star = ++pattern;
            star_name = name;
        } else if (pattern < end && lower_case(*pattern) == lower_case(*name)) {
            pattern++, name++;
        } else if (after_star) {
            pattern = after_star;
            name = ++star_name;
        } else {
            return false;
        }
    }
    return pattern + strspn(pattern, "*") == end;
}

bool agent_hides(const char *name)
{
    for (const char *pattern = patterns ? patterns : defaults; *pattern;) {
        const char *end = pattern + strcspn(pattern, ";");
        if (matches(pattern, end, name))
            return true;
        pattern = end + (*end == ';');
    }
    return false;
}

bool agent_hides_key(const struct reader *reader, jobject key)
{
    JNIEnv *jni = reader->jni;
    if (!key || agent_layout_of(reader, key)->shape != STRING)
        return false;
    char name[3 * KEY_LENGTH + 1] = "";
    jsize length = (*jni)->GetStringLength(jni, key);
    (*jni)->GetStringUTFRegion(jni, key, 0, length < KEY_LENGTH ? length : KEY_LENGTH, name);
    return agent_hides(name);
}
