#include <stdlib.h>

#include "call.h"

/* As in Hook.java: the places in a call's Object[], and in its long[]. */
enum {
    NUMBERS,
    EARLY_TEXT,
    ARGUMENTS
};

enum {
    HOOK_FRAMES = 3 /* show, end, and returned or threw */
};

struct value value_of(char type, jlong bits, jobject object)
{
    switch (type) {
    case 'Z':
        return (struct value){type, {.z = bits != 0}};
    case 'B':
        return (struct value){type, {.b = (jbyte)bits}};
    case 'C':
        return (struct value){type, {.c = (jchar)bits}};
    case 'S':
        return (struct value){type, {.s = (jshort)bits}};
    case 'I':
    case 'F': /* the union's float has the bits of its int, and its double those of its long */
        return (struct value){type, {.i = (jint)bits}};
    case 'J':
    case 'D':
        return (struct value){type, {.j = bits}};
    default:
        return (struct value){'L', {.l = object}};
    }
}

struct value late_value(const struct variables *variables, const struct ending *ending, int which)
{
    if (which == THROWN || (which == RESULT && ending->threw))
        return value_of('L', 0, which == THROWN && ending->threw ? ending->object : NULL);
    if (which == RESULT && !variables->is_constructor)
        return value_of(variables->result_type, ending->bits, ending->object);
    bool is_unfinished = variables->is_constructor && ending->threw;
    return (struct value){is_unfinished ? AGENT_IDENTITY : 'L', {.l = ending->self}};
}

static struct value argument_at(const struct call *call, int index)
{
    JNIEnv *jni = call->jni;
    const struct variables *variables = call->watch->data;
    jlongArray numbers = (*jni)->GetObjectArrayElement(jni, call->items, NUMBERS);
    jlong bits;
    (*jni)->GetLongArrayRegion(jni, numbers, ARGUMENTS + index, 1, &bits);
    (*jni)->DeleteLocalRef(jni, numbers);
    return value_of(variables->items[index].type, bits,
                    (*jni)->GetObjectArrayElement(jni, call->items, ARGUMENTS + index));
}

/* Two texts, with a zero byte between them: the members of `arguments`, and the first of `shown`.
 */
static struct agent_text read_arguments(const struct call *call)
{
    const struct variables *variables = call->watch->data;
    struct agent_text both = {0}, shown = {0};
    agent_declare_references(call->jni, variables->count);
    for (int index = variables->first; index < variables->count; index++) {
        struct value argument = argument_at(call, index);
        const char *name = variables->items[index].name;
        if (variables_hide(call->watch, index))
            argument.type = AGENT_HIDDEN;
        agent_write_variable(&both, name, call->jvmti, call->jni, argument.type, argument.value);
        for (struct agent_path *path = call->values->shown; path; path = path->next) {
            if (variables_find(variables, path->variable) == index)
                agent_write_path(&shown, path, call->jvmti, call->jni, argument.type,
                                 argument.value);
        }
    }
    agent_append(&both, "", 1);
    agent_append(&both, shown.bytes, shown.size);
    both.failed |= shown.failed;
    agent_text_finish(&shown);
    return both;
}

jbyteArray call_read_early(const struct call *call)
{
    JNIEnv *jni = call->jni;
    struct agent_text text = read_arguments(call);
    jbyteArray bytes = text.failed ? NULL : (*jni)->NewByteArray(jni, (jsize)text.size);
    if (bytes)
        (*jni)->SetByteArrayRegion(jni, bytes, 0, (jsize)text.size, (jbyte *)text.bytes);
    (*jni)->ExceptionClear(jni); /* on a full heap, the arguments are read at the end instead */
    agent_text_finish(&text);
    return bytes;
}

static struct agent_text copy_early_text(JNIEnv *jni, jbyteArray array)
{
    struct agent_text text = {0};
    jsize size = (*jni)->GetArrayLength(jni, array);
    jbyte *bytes = agent_calloc(size, 1);
    if (bytes) {
        (*jni)->GetByteArrayRegion(jni, array, 0, size, bytes);
        agent_append(&text, bytes, size);
    }
    text.failed |= !bytes;
    free(bytes);
    return text;
}

/* The probe for an exception stands at the end of the method's code, whose line would mislead. */
static void write_thread(struct agent_text *out, const struct call *call, bool threw, jint depth)
{
    jvmtiEnv *jvmti = call->jvmti;
    jvmtiFrameInfo frames[AGENT_MAX_DEPTH + 1]; /* one more tells that the stack was cut */
    jint count = 0;
    AGENT_OK((*jvmti)->GetStackTrace(jvmti, NULL, HOOK_FRAMES, depth + 1, frames, &count));
    if (threw)
        frames[0].location = 0;
    agent_write_thread_at(out, jvmti, call->jni, NULL /* this thread */, frames, count, depth);
}

static void write_shown(struct agent_text *out, const struct call *call,
                        const struct ending *ending, const char *early)
{
    const struct variables *variables = call->watch->data;
    agent_begin_row(out, "shown");
    agent_append(out, early, strlen(early));
    for (struct agent_path *path = call->values->shown; path; path = path->next) {
        int which = variables_find(variables, path->variable);
        if (which >= NO_VARIABLE)
            continue;
        struct value late = late_value(variables, ending, which);
        agent_write_path(out, path, call->jvmti, call->jni, late.type, late.value);
    }
    agent_end(out);
}

/* A void method's result is null in JSON, and has no line in text. */
static void write_outcome(struct agent_text *out, const struct call *call,
                          const struct ending *ending)
{
    const struct variables *variables = call->watch->data;
    struct value outcome = late_value(variables, ending, ending->threw ? THROWN : RESULT);
    if (ending->threw || variables->result_type != 'V' || variables->is_constructor)
        agent_write_variable(out, ending->threw ? "thrown" : "result", call->jvmti, call->jni,
                             outcome.type, outcome.value);
    else
        agent_write_cells(out, NULL, (struct agent_cell[]){AGENT_STRING("result", NULL), {0}});
}

bool call_show(const struct call *call, struct ending ending, int64_t duration, jint depth)
{
    JNIEnv *jni = call->jni;
    const struct variables *variables = call->watch->data;
    jbyteArray early = (*jni)->GetObjectArrayElement(jni, call->items, EARLY_TEXT);
    struct agent_text arguments = early ? copy_early_text(jni, early) : read_arguments(call);
    const struct agent_cell cells[] = {
        AGENT_STRING("at", call->watch->point->name),
        AGENT_NUMBER("duration_ns", duration),
        {0},
    };
    const struct agent_cell late[] = {
        AGENT_FLAG("read_late", !early && variables->count > variables->first),
        {0},
    };
    ending.self = variables->first ? argument_at(call, 0).value.l : NULL;

    struct agent_text out = {.failed = arguments.failed};
    if (!arguments.failed) {
        agent_begin_record(&out, "call");
        agent_write_cells(&out, "Call {at} took {duration_ns:.3ms} ms", cells);
        write_thread(&out, call, ending.threw, depth);
        agent_write_cells(
            &out, "[{read_late}    (the arguments' fields are as the call left them)\n]", late);
        agent_begin_row(&out, "arguments");
        agent_append(&out, arguments.bytes, strlen(arguments.bytes));
        agent_end(&out);
        write_outcome(&out, call, &ending);
        if (call->values->shown)
            write_shown(&out, call, &ending, strchr(arguments.bytes, '\0') + 1);
        agent_end(&out);
    }
    agent_emit(&out);
    agent_text_finish(&arguments);
    return early != NULL;
}
