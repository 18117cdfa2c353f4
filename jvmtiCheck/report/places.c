/* From return addresses to functions, files and lines. */
#include <inttypes.h>
#include <stdlib.h>

#include "report/report.h"
#include "system/system.h"

enum {
    OWN_FRAMES = 10 /* at most so many frames of jvmtiCheck's lie below the agent's */
};

static struct place place_at(const struct environment *environment, const void *return_address,
                             const struct visit *visit)
{
    struct place place = {environment, {return_address}, visit ? visit->callback : NULL};
    if (environment->has_forwarders)
        place_add_callers(&place);
    return place;
}

struct place place_of(const struct call *call)
{
    return place_at(call->environment, call->return_address, call->thread->visit);
}

struct place place_in_visit(const struct visit *visit, const void *return_address)
{
    return place_at(visit->environment, return_address, visit);
}

void place_add_callers(struct place *place)
{
    if (place->frames[1])
        return;
    void *stack[OWN_FRAMES + MOST_FRAMES];
    int count = system_backtrace(stack, OWN_FRAMES + MOST_FRAMES), first = 0;
    while (first < count && stack[first] != place->frames[0])
        first++;
    for (int i = 1; i < MOST_FRAMES && first + i < count; i++)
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
    if (is_last_call(place))
        return (const void *)place->callback;
    return place->frames[place->environment->has_forwarders && place->frames[1] ? 1 : 0];
}

static void ask_addr2line(const struct library *library, struct agent_text *output)
{
    char arguments[80];
    snprintf(arguments, sizeof arguments, "-f -i -C -s 0x%" PRIxPTR, library->offset);
    system_addr2line(library->path, arguments, output);
}

bool calls_through_forwarders(const void *return_address)
{
    struct library library;
    if (!system_find_library((const char *)return_address - 1, &library))
        return false;
    /* addr2line is slow, so it is asked only about a hidden function in a library of C++. */
    if (*library.symbol || !system_library_exports(&library, "__cxa_throw"))
        return agent_starts_with(library.symbol, "_ZN7JavaVM_");
    struct agent_text output = {0};
    ask_addr2line(&library, &output);
    int lines = 0;
    for (size_t i = 0; i < output.size; i++)
        lines += output.bytes[i] == '\n';
    bool is_a_function = lines == 2 && strstr(output.bytes, "JavaVM_::GetEnv"); /* not inlined */
    agent_text_finish(&output);
    return is_a_function;
}

/* Is this one of the C++ methods of jvmti.h and jni.h? Its line would tell the user nothing. */
static bool is_forwarder(const char *function)
{
    return agent_starts_with(function, "_jvmtiEnv::") || agent_starts_with(function, "JNIEnv_::") ||
           agent_starts_with(function, "JavaVM_::");
}

/* addr2line prints two lines for a function, and two more for each into which it was inlined: the
 * name, and then FILE:LINE. A question mark stands for what the library does not tell. */
static void describe_address(const struct library *library, const char *ending,
                             struct agent_text *lines)
{
    struct agent_text output = {0};
    ask_addr2line(library, &output);
    char *rest = output.failed ? NULL : output.bytes, *function, *source;
    const char *name = library->symbol;
    bool is_described = false;
    while ((function = strsep(&rest, "\n")) && (source = strsep(&rest, "\n"))) {
        char *remark = strstr(source, " (discriminator");
        if (remark)
            *remark = '\0';
        if (is_forwarder(function)) {
            is_described = true;
        } else if (!strchr(source, '?')) {
            is_described = true;
            agent_line(lines, "%s (%s)%s", function, source, ending);
        } else if (*function != '?' && !system_library_exports(library, function)) {
            /* In a stripped library, addr2line only guesses the nearest exported name. */
            name = function;
        }
    }
    if (!is_described)
        agent_line(lines, "%s%s(offset 0x%" PRIxPTR ")%s", name, *name ? " " : "", library->offset,
                   ending);
    agent_text_finish(&output);
}

void place_describe(const struct place *place, struct agent_text *lines)
{
    struct library first, library;
    if (!system_find_library(place_identity(place), &first)) {
        agent_line(lines, "an unknown place: build with -fno-optimize-sibling-calls, unless the "
                          "library has been unloaded");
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
        if (lines->size == 0) /* a forwarder, whose caller is not known */
            agent_line(lines, "a C++ method of jvmti.h");
    }
}
