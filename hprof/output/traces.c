#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "output.h"
#include "traces.h"

enum {
    HOOK_FRAMES = 4,
    FIRST_FRAME_ID = 0x70000001,
    UNKNOWN_LINE = -1,
};

/* Guards the tables and each trace's `shorter` and `serial`. Its holder never calls the JVM. */
static struct agent_mutex lock = AGENT_MUTEX_INIT;
static struct agent_table frames, frames_by_number, traces;
static struct agent_text pending; /* an array of struct trace * */
static int32_t frame_count;
static uint32_t last_serial = EMPTY_TRACE;

static const char *after(const char *text)
{
    return text + strlen(text) + 1;
}

/* The names point into the table's copy of the key. */
static void fill_frame(struct frame *frame, int32_t line)
{
    struct agent_method *method = &frame->method;
    method->class_name = agent_table_key(frame);
    method->name = after(method->class_name);
    method->descriptor = after(method->name);
    method->source = *after(method->descriptor) ? after(method->descriptor) : NULL;
    frame->line = line;
    frame->number = frame_count++;
    struct frame **entry =
        agent_table_put(&frames_by_number, &frame->number, sizeof(int32_t), sizeof(void *));
    if (entry)
        *entry = frame;
}

struct frame *frame_of(const struct agent_method *method, int32_t line)
{
    const char *parts[] = {method->class_name, method->name,
                           settings.binary || settings.old ? method->descriptor : "",
                           method->source ? method->source : ""};
    struct agent_text key = {0};
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++)
        agent_append(&key, parts[i], strlen(parts[i]) + 1);
    agent_append(&key, &line, sizeof line);

    agent_lock(&lock);
    struct frame *frame =
        key.failed ? NULL : agent_table_put(&frames, key.bytes, key.size, sizeof *frame);
    if (frame && !frame->method.name)
        fill_frame(frame, line);
    agent_unlock(&lock);
    agent_text_finish(&key);
    return frame;
}

struct frame *frame_numbered(int32_t number)
{
    agent_lock(&lock);
    struct frame **entry = agent_table_find(&frames_by_number, &number, sizeof number);
    agent_unlock(&lock);
    return entry ? *entry : NULL;
}

static struct trace *intern(struct trace *caller, struct frame *frame, uint32_t thread)
{
    uintptr_t key[] = {(uintptr_t)caller, frame ? (uintptr_t)frame : thread};
    struct trace *trace = agent_table_put(&traces, key, sizeof key, sizeof *trace);
    if (trace && !trace->length && !trace->thread && (frame || thread))
        *trace = (struct trace){frame, caller, thread, .length = caller ? caller->length + 1 : 0};
    return trace;
}

/* The trace without its outermost frame. Each node remembers its own, so few are ever missing. */
static struct trace *shorter(struct trace *trace)
{
    while (!trace->shorter) {
        struct trace *first = trace; /* the outermost node that lacks it */
        while (first->length > 1 && !first->caller->shorter)
            first = first->caller;
        first->shorter = first->length == 1
                             ? first->caller
                             : intern(first->caller->shorter, first->frame, first->thread);
        if (!first->shorter)
            return NULL;
    }
    return trace->shorter;
}

struct trace *trace_empty(uint32_t thread)
{
    agent_lock(&lock);
    struct trace *trace = intern(NULL, NULL, settings.thread ? thread : 0);
    agent_unlock(&lock);
    return trace;
}

struct trace *trace_call(struct trace *caller, struct frame *frame, int depth)
{
    if (depth == 0)
        return caller;
    agent_lock(&lock);
    while (caller && caller->length >= depth)
        caller = shorter(caller);
    struct trace *trace = caller && frame ? intern(caller, frame, caller->thread) : NULL;
    agent_unlock(&lock);
    return trace;
}

struct trace *trace_of(const struct agent_frame *named, size_t count, uint32_t thread)
{
    int depth = settings.depth;
    struct trace *trace = trace_empty(thread);
    for (size_t i = count < (size_t)depth ? count : (size_t)depth; i-- > 0;) {
        struct frame *frame = frame_of(named[i].method, settings.lineno ? named[i].line : 0);
        trace = trace_call(trace, frame, depth);
    }
    return trace;
}

struct trace *trace_of_raw(JNIEnv *jni, const jvmtiFrameInfo *raw, size_t count, uint32_t thread)
{
    struct agent_frame *named = agent_calloc(count, sizeof *named);
    struct trace *trace =
        named ? trace_of(named, agent_name_frames(jvmti, jni, raw, count, named), thread) : NULL;
    free(named);
    return trace;
}

jint trace_raw_depth(void)
{
    return settings.depth + (settings.track || settings.times || settings.old ? HOOK_FRAMES : 0);
}

struct trace *trace_of_block(JNIEnv *jni, uint32_t serial)
{
    jint depth = trace_raw_depth(), count;
    jvmtiFrameInfo *raw = agent_calloc(depth, sizeof *raw);
    if (!raw || (*jvmti)->GetStackTrace(jvmti, NULL, 0, depth, raw, &count) != JVMTI_ERROR_NONE)
        count = 0; /* the thread is ending */
    agent_mend_blocked_frame(jvmti, raw, count);
    struct trace *trace = trace_of_raw(jni, raw, count, serial);
    free(raw);
    return trace;
}

/* On JDK 8, GetThreadState and GetStackTrace take a lock that is freed with their thread, so one
 * that ends just then can hang the JVM. This function does all its work at a safepoint. */
struct trace *trace_of_thread(JNIEnv *jni, jthread thread, uint32_t serial, jint *state)
{
    jvmtiStackInfo *stack = NULL;
    *state = JVMTI_THREAD_STATE_TERMINATED;
    if (!thread ||
        (*jvmti)->GetThreadListStackTraces(jvmti, 1, &thread, trace_raw_depth(), &stack) !=
            JVMTI_ERROR_NONE ||
        !stack)
        return NULL;
    *state = stack->state;
    if (stack->state & JVMTI_THREAD_STATE_BLOCKED_ON_MONITOR_ENTER)
        agent_mend_blocked_frame(jvmti, stack->frame_buffer, stack->frame_count);
    struct trace *trace = trace_of_raw(jni, stack->frame_buffer, stack->frame_count, serial);
    agent_release(jvmti, stack);
    return trace;
}

static bool is_the_empty_trace(const struct trace *trace)
{
    return !trace || (!trace->length && !trace->thread);
}

uint32_t trace_serial(struct trace *trace)
{
    if (is_the_empty_trace(trace))
        return EMPTY_TRACE;
    if (trace->serial)
        return trace->serial;
    agent_lock(&lock);
    if (!trace->serial) {
        agent_append(&pending, &trace, sizeof(void *));
        trace->serial = ++last_serial;
    }
    uint32_t serial = trace->serial;
    agent_unlock(&lock);
    return serial;
}

static void write_text(const struct trace *trace, uint32_t serial)
{
    if (settings.thread)
        agent_line(output, "TRACE %u: (thread=%u)", serial,
                   trace->thread ? trace->thread : UNKNOWN_THREAD);
    else
        agent_line(output, "TRACE %u:", serial);
    if (!trace->frame)
        agent_line(output, "\t<empty>");
    for (; trace->frame; trace = trace->caller) {
        const struct agent_method *method = &trace->frame->method;
        char line[16] = "Unknown line";
        if (trace->frame->line)
            snprintf(line, sizeof line, "%d", trace->frame->line);
        agent_line(output, "\t%s.%s(%s:%s)", method->class_name, method->name,
                   method->source ? method->source : "<Unknown Source>", line);
    }
}

static void write_frame(struct frame *frame)
{
    const struct agent_method *method = &frame->method;
    uint32_t name = output_string(method->name), descriptor = output_string(method->descriptor);
    uint32_t source = output_string(method->source), klass = output_class(method->class_name);
    PUT_RECORD(output, RECORD_FRAME, FIRST_FRAME_ID + frame->number, name, descriptor, source,
               klass, frame->line ? frame->line : UNKNOWN_LINE);
    frame->written = true;
}

static void write_binary(const struct trace *trace, uint32_t serial)
{
    for (const struct trace *at = trace; at->frame; at = at->caller) {
        if (!at->frame->written)
            write_frame(at->frame);
    }
    put_record(output, RECORD_TRACE, 12 + (uint64_t)trace->length * ID_SIZE);
    PUT_U4(output, serial, trace->thread, trace->length);
    for (; trace->frame; trace = trace->caller)
        PUT_U4(output, FIRST_FRAME_ID + trace->frame->number);
}

static struct trace the_empty_trace;

void trace_write(struct trace *trace)
{
    if (is_the_empty_trace(trace))
        trace = &the_empty_trace;
    if (trace->written)
        return;
    trace->written = true;
    if (!settings.binary)
        write_text(trace, trace_serial(trace));
    else if (trace != &the_empty_trace) /* which comes with the header */
        write_binary(trace, trace_serial(trace));
    output_spill();
}

void traces_write_pending(void)
{
    agent_lock(&lock);
    struct agent_text taken = pending;
    pending = (struct agent_text){0};
    agent_unlock(&lock);
    output_catch_up(); /* a trace may name a thread that has only just started */
    trace_write(NULL);
    for (size_t i = 0; i < taken.size / sizeof(void *); i++)
        trace_write(((struct trace **)taken.bytes)[i]);
    agent_text_finish(&taken);
}

void traces_forget_written(void)
{
    agent_lock(&lock);
    for (struct frame *frame = agent_table_first(&frames); frame; frame = agent_table_next(frame))
        frame->written = false;
    pending.size = 0;
    for (struct trace *trace = agent_table_first(&traces); trace; trace = agent_table_next(trace)) {
        trace->written = false;
        if (trace->serial)
            agent_append(&pending, &trace, sizeof(void *));
    }
    the_empty_trace.written = false;
    agent_unlock(&lock);
}

void trace_draw(struct agent_profile *profile, const struct trace *trace, const char *leaf,
                const int64_t *values)
{
    struct agent_frame *named = agent_calloc(trace ? trace->length : 0, sizeof *named);
    if (!named)
        return;
    char thread[32] = "";
    if (trace && trace->thread)
        snprintf(thread, sizeof thread, "thread %u", trace->thread);
    size_t count = 0;
    for (; trace && trace->frame; trace = trace->caller)
        named[count++] = (struct agent_frame){&trace->frame->method, .line = trace->frame->line};
    agent_profile_add_values(profile, *thread ? thread : NULL, named, count,
                             leaf || count ? leaf : "<empty trace>", values);
    free(named);
}

void traces_finish(void)
{
    agent_lock(&lock);
    agent_table_finish(&traces);
    agent_table_finish(&frames_by_number);
    agent_table_finish(&frames);
    agent_text_finish(&pending);
    last_serial = EMPTY_TRACE;
    the_empty_trace.written = false;
    agent_unlock(&lock);
}
