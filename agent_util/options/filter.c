#include <stdlib.h>
#include <string.h>

#include "options/internal.h"

/* Steps to the next item of a list. Start with item->end at the list, which may be NULL. */
static bool next_item(struct agent_filter_item *item)
{
    if (!item->end)
        return false;
    item->start = item->end + strspn(item->end, ";, \t\r\n");
    item->end = item->start + strcspn(item->start, ";,");
    while (item->end > item->start && strchr(" \t\r\n", item->end[-1]))
        item->end--;
    return item->end > item->start;
}

/* package.Class.method, without the copy that joining them would take. */
struct subject {
    const char *class_name, *method;
    size_t dot;
};

static int plain(int c)
{
    return c == '/' ? '.' : c;
}

static int character_at(const struct subject *subject, size_t i)
{
    if (i == subject->dot)
        return '.';
    return plain(i < subject->dot ? subject->class_name[i] : subject->method[i - subject->dot - 1]);
}

/* A character beyond U+FFFF is four bytes as typed, and six in the JVM's modified UTF-8. */
static bool is_same_wide_character(const char *typed, const struct subject *subject, size_t i)
{
    const unsigned char *b = (const unsigned char *)typed;
    if (b[0] < 0xF0 || strnlen(typed, 4) < 4)
        return false;
    int plane = (b[0] & 7) << 2 | (b[1] >> 4 & 3);
    int pair[] = {0xED, 0xA0 + plane - 1,   0x80 | (b[1] & 15) << 2 | (b[2] >> 4 & 3),
                  0xED, 0xB0 | (b[2] & 15), b[3]};
    for (size_t k = 0; k < 6; k++) {
        if ((character_at(subject, i + k) & 0xFF) != pair[k])
            return false;
    }
    return true;
}

enum match {
    NO,
    MAYBE, /* the subject ran out: a longer one might match */
    YES
};

/* Matches a pattern against the subject from position i on. A mismatch only ever goes back to
 * the latest star, so the time is at most the product of the two lengths. */
static enum match match_from(struct agent_filter_item pattern, const struct subject *subject,
                             size_t i)
{
    const char *at = pattern.start, *after_star = NULL;
    size_t star_i = 0;
    while (at < pattern.end) {
        int c = character_at(subject, i);
        if (*at == '*') {
            after_star = ++at;
            star_i = i;
        } else if (c == '\0') {
            return MAYBE;
        } else if (c == plain(*at)) {
            at++, i++;
        } else if (is_same_wide_character(at, subject, i)) {
            at += 4, i += 6;
        } else if (after_star) {
            at = after_star;
            i = ++star_i;
        } else {
            return NO;
        }
    }
    return YES;
}

/* The length of a class's name, without the suffix of a Scala or Kotlin object. */
static size_t length_in_source(const char *class_name)
{
    const char *last = strrchr(class_name, '$');
    return last && is_object_suffix(last) ? (size_t)(last - class_name) : strlen(class_name);
}

/* With NULL for the method, the name is that of a type, and is matched as it stands. */
static enum match match(struct agent_filter_item item, const char *class_name, const char *method)
{
    struct subject subject = {class_name, method ? method : "", strlen(class_name)};
    if (!method)
        return match_from(item, &subject, 0);
    if (*item.start == '*' && item.start + strcspn(item.start, "./") >= item.end) {
        item.start++; /* an item with no dot is about the method alone */
        return match_from(item, &subject, subject.dot + 1);
    }
    struct subject in_source = {class_name, method, length_in_source(class_name)};
    enum match found = match_from(item, &subject, 0);
    enum match other = in_source.dot < subject.dot ? match_from(item, &in_source, 0) : NO;
    return found > other ? found : other;
}

static bool excluded(const struct agent_filter *filter, const char *class_name, const char *method)
{
    for (struct agent_filter_item item = {.end = filter->exclude}; next_item(&item);) {
        if (match(item, class_name, method) == YES)
            return true;
    }
    return false;
}

static bool includes_all(const struct agent_filter *filter)
{
    return !next_item(&(struct agent_filter_item){.end = filter->include});
}

bool agent_filter_is_empty(const struct agent_filter *filter)
{
    return !filter->include && !filter->exclude;
}

bool agent_filter_method(const struct agent_filter *filter, const char *class_name,
                         const char *method)
{
    bool included = includes_all(filter);
    for (struct agent_filter_item item = {.end = filter->include}; next_item(&item);) {
        if (match(item, class_name, method) != YES)
            continue;
        included = true;
        if (filter->used && !filter->used[item.start - filter->include])
            filter->used[item.start - filter->include] = true;
    }
    return included && !excluded(filter, class_name, method);
}

bool agent_filter_class(const struct agent_filter *filter, const char *class_name)
{
    if (filter->of_types)
        return agent_filter_method(filter, class_name, NULL);
    bool included = includes_all(filter);
    for (struct agent_filter_item item = {.end = filter->include}; !included && next_item(&item);)
        included = match(item, class_name, "") != NO;
    return included && !excluded(filter, class_name, "");
}

bool agent_filter_init(struct agent_filter *filter)
{
    filter->used = agent_calloc(filter->include ? strlen(filter->include) : 1, sizeof(bool));
    return filter->used != NULL;
}

void agent_filter_finish(struct agent_filter *filter)
{
    free((void *)filter->used);
    filter->used = NULL;
}

bool agent_filter_next_unused(const struct agent_filter *filter, struct agent_filter_item *item)
{
    while (next_item(item)) {
        if (!filter->used[item->start - filter->include])
            return true;
    }
    return false;
}
