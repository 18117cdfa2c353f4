/* Folds the lines of a text report to a terminal's width. Nothing is left out. */
#include <string.h>

#include "output/internal.h"

#define INDENT "        "

/* Where to fold a line so that it takes at most `room` columns: best after a space or a comma, and
 * else after a part of a name. A character from U+1000 on may be two columns wide. */
static const char *fold_at(const char *line, const char *end, int64_t room)
{
    const char *after_word = NULL, *after_part = NULL, *text = line + strspn(line, " ");
    for (const char *at = line; at < end; at++) {
        unsigned char c = *at;
        room -= c == '\t' ? 8 : c > 0xE0 ? 2 : (c & 0xC0) != 0x80;
        if (room < 0)
            return after_word ? after_word : after_part ? after_part : at;
        if (at > text && (c == ' ' || c == ',') && at - text > 8)
            after_word = at + 1;
        else if (c == '.' || c == '/' || c == '(' || c == ';')
            after_part = at + 1;
    }
    return end;
}

void agent_wrap(struct agent_text *text, int64_t width)
{
    struct agent_text out = {.failed = text->failed};
    agent_append(&out, "", 0);
    for (const char *at = text->bytes; *at;) {
        const char *end = at + strcspn(at, "\n"), *fold = fold_at(at, end, width);
        while (fold < end) {
            agent_append(&out, at, fold - at);
            agent_appendf(&out, "\n" INDENT);
            at = fold;
            fold = fold_at(at, end, width - (int64_t)strlen(INDENT));
        }
        end += *end == '\n';
        agent_append(&out, at, end - at);
        at = end;
    }
    agent_text_finish(text);
    *text = out;
}
