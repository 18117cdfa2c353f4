/* From return addresses to functions, files and lines. */
#include <inttypes.h>
#include <stdlib.h>

#include "report/report.h"
#include "system/system.h"

enum {
    OWN_FRAMES = 8 /* at most so many frames of jvmtiCheck's lie below the agent's */
};

struct place place_of(const struct call *call)
{
    const struct visit *visit = call->thread->visit;
    return (struct place){
        call->environment, {call->return_address}, visit ? visit->callback : NULL};
}

struct place place_in_visit(const struct visit *visit, const void *return_address)
{
    return (struct place){visit->environment, {return_address}, visit->callback};
}

void place_add_callers(struct place *place)
{
    void *stack[OWN_FRAMES + MOST_FRAMES];
    int count = system_backtrace(stack, OWN_FRAMES + MOST_FRAMES), first = 0;
    while (first < count && stack[first] != place->frames[0])
        first++;
    for (int i = 1; i < MOST_FRAMES && first + i < count && !place->frames[i]; i++)
        place->frames[i] = stack[first + i];
}

/* An optimizing compiler turns a function's last call into a jump. The return address then lies in
 * whoever called the agent, and all that is known is the callback. */
static bool is_last_call(const struct place *place)
{
    return !place->frames[0] || was_loaded_first(place->frames[0]);
}

const void *place_identity(const struct place *place)
{
    return is_last_call(place) ? (const void *)place->callback : place->frames[0];
}

/* addr2line prints two lines for a function, and two more for each into which it was inlined: the
 * name, and then FILE:LINE. A question mark stands for what the library does not tell. */
static void describe_address(const struct library *library, const char *ending,
                             struct agent_text *lines)
{
    char arguments[80];
    snprintf(arguments, sizeof arguments, "-f -i -C -s 0x%" PRIxPTR, library->offset);
    struct agent_text output = {0};
    system_addr2line(library->path, arguments, &output);
    char *rest = output.failed ? NULL : output.bytes, *function, *source;
    const char *name = library->symbol;
    size_t size_before = lines->size;
    while ((function = strsep(&rest, "\n")) && (source = strsep(&rest, "\n"))) {
        char *remark = strstr(source, " (discriminator");
        if (remark)
            *remark = '\0';
        if (!strchr(source, '?'))
            agent_line(lines, "%s (%s)%s", function, source, ending);
        /* In a stripped library, addr2line takes the nearest exported function for the right one.
         */
        else if (*function != '?' && !system_library_exports(library, function))
            name = function;
    }
    if (lines->size == size_before)
        agent_line(lines, "%s%s(offset 0x%" PRIxPTR ")%s", name, *name ? " " : "", library->offset,
                   ending);
    agent_text_finish(&output);
}

void place_describe(const struct place *place, struct agent_text *lines)
{
    struct library first, library;
    if (!system_find_library(place_identity(place), &first)) {
        agent_line(lines, "a function's last call, or a library that has been unloaded since");
    } else if (is_last_call(place)) {
        describe_address(&first, ", in its last call", lines);
    } else {
        /* A return address lies just after its call, perhaps on the next line. */
        for (int i = 0; i < MOST_FRAMES && place->frames[i]; i++) {
            if (!system_find_library((const char *)place->frames[i] - 1, &library) ||
                library.base != first.base)
                break;
            describe_address(&library, "", lines);
        }
    }
}
