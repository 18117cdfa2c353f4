/* A libFuzzer target: the filter agrees with docs/using.md, written here by way of fnmatch.
 * The input is include|exclude|class|method. */
#include <assert.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "agent_filter.h"
#include "agent_text.h"

#define SPACE " \t\r\n"

static void append_dotted(struct agent_text *out, const char *text, size_t size, bool quoted)
{
    for (size_t i = 0; i < size; i++)
        agent_appendf(out, quoted && text[i] != '*' ? "\\%c" : "%c",
                      text[i] == '/' ? '.' : text[i]);
}

static bool item_matches(const char *item, size_t size, const char *class_name, const char *method)
{
    bool method_only = *item == '*' && !strpbrk(item, "./");
    struct agent_text pattern = {0}, subject = {0};
    append_dotted(&pattern, item + method_only, size - method_only, true);
    agent_appendf(&pattern, "*");
    append_dotted(&subject, class_name, method_only ? 0 : strlen(class_name), false);
    agent_appendf(&subject, "%s", method_only ? "" : ".");
    append_dotted(&subject, method, strlen(method), false);
    bool matches = fnmatch(pattern.bytes, subject.bytes, 0) == 0;
    agent_text_finish(&pattern);
    agent_text_finish(&subject);
    return matches;
}

static bool matches_without(const char *ending, const char *item, size_t size,
                            const char *class_name, const char *method)
{
    size_t length = strlen(class_name) - strlen(ending);
    if (strlen(class_name) < strlen(ending) || strcmp(class_name + length, ending) != 0)
        return false;
    char *shorter = strndup(class_name, length);
    bool matches = item_matches(item, size, shorter, method);
    free(shorter);
    return matches;
}

static bool list_matches(const char *list, const char *class_name, const char *method,
                         bool if_empty)
{
    char *copy = strdup(list);
    bool empty = true, matches = false;
    for (char *rest = copy, *item; (item = strsep(&rest, ";,"));) {
        item += strspn(item, SPACE);
        size_t size = strlen(item);
        while (size > 0 && strchr(SPACE, item[size - 1]))
            size--;
        empty &= size == 0;
        static const char *const endings[] = {"", "$", "$Companion"};
        for (size_t i = 0; size > 0 && i < sizeof endings / sizeof *endings; i++)
            matches |= matches_without(endings[i], item, size, class_name, method);
    }
    free(copy);
    return empty ? if_empty : matches;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *input = strndup((const char *)data, size), *rest = input, *parts[4];
    for (int i = 0; i < 4; i++) /* each in a block of its own, so that an overrun shows */
        parts[i] = strdup(rest ? strsep(&rest, "|") : "");
    const char *class_name = parts[2], *method = parts[3];

    struct agent_filter filter = {.include = parts[0], .exclude = parts[1]};
    agent_filter_init(&filter);
    bool passes = agent_filter_method(&filter, class_name, method);
    assert(passes == (list_matches(filter.include, class_name, method, true) &&
                      !list_matches(filter.exclude, class_name, method, false)));
    assert(agent_filter_class(&filter, class_name) || !passes);
    agent_filter_finish(&filter);

    for (int i = 0; i < 4; i++)
        free(parts[i]);
    free(input);
    return 0;
}
