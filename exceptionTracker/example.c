#include <stdlib.h>

#include "example.h"

enum {
    MOST_FRAMES = 16,
    MOST_BYTES = 16 * 1024, /* no further frame is begun after these */
};

static void note_message(struct agent_text *out, jvmtiEnv *jvmti, JNIEnv *jni, jobject exception)
{
    agent_write_cells(out, "  Message: ", NULL);
    bool has_message = agent_write_message(out, "message", jvmti, jni, exception);
    agent_write_cells(out, "\n", NULL);
    if (!has_message)
        agent_text_finish(out);
}

static void note_frame(struct agent_text *out, jvmtiEnv *jvmti, JNIEnv *jni,
                       const struct agent_frame *frame, const struct agent_locals *locals)
{
    const struct agent_cell cells[] = {
        AGENT_NUMBER("depth", locals->depth),
        AGENT_CLASS(frame->method->class_name),
        AGENT_STRING("method", frame->method->name),
        AGENT_NUMBER("line", frame->line),
        {0},
    };
    agent_begin_row(out, NULL);
    agent_write_cells(out, "  In {class}.{method}, line {line}:\n", cells);
    agent_write_locals(out, locals, jvmti, jni);
    agent_end(out);
}

static void note_frames(struct agent_text *out, jvmtiEnv *jvmti, JNIEnv *jni,
                        const struct agent_stack *stack)
{
    jvmtiFrameInfo frames[MOST_FRAMES];
    jint count, depth = 0;
    if (!AGENT_OK((*jvmti)->GetStackTrace(jvmti, NULL, 0, MOST_FRAMES, frames, &count)))
        return;
    agent_begin_list(out, "frames");
    for (; depth < count && (size_t)depth < stack->depth && out->size < MOST_BYTES; depth++) {
        struct agent_frame named;
        struct agent_locals locals;
        agent_locals_init(&locals, jvmti, jni, depth, frames[depth]);
        if (locals.count > 0 && agent_name_frames(jvmti, jni, &frames[depth], 1, &named))
            note_frame(out, jvmti, jni, &named, &locals);
        agent_locals_finish(&locals);
    }
    if (agent_format() == AGENT_JSON) /* agent_end would take this for the end of a record */
        agent_json_close(out, ']');
    bool is_cut = (size_t)depth < stack->depth;
    agent_write_cells(out, is_cut ? "  The variables of deeper frames are left out\n" : NULL,
                      (struct agent_cell[]){AGENT_FLAG("frames_cut", is_cut), {0}});
}

struct example *example_create(jvmtiEnv *jvmti, JNIEnv *jni, jobject exception, jint hash,
                               const struct agent_stack *stack)
{
    struct example *example = agent_calloc(1, sizeof *example);
    if (!example)
        return NULL;
    example->exception = hash;
    example->users = 1;
    note_message(&example->message, jvmti, jni, exception);
    if (stack)
        note_frames(&example->frames, jvmti, jni, stack);
    return example;
}

struct example *example_share(struct example *example)
{
    if (example)
        example->users++;
    return example;
}

void example_release(struct example *example)
{
    if (!example || --example->users > 0)
        return;
    agent_text_finish(&example->message);
    agent_text_finish(&example->frames);
    free(example);
}

/* In JSON a part is members of the row, which has others before them. */
static bool write_part(struct agent_text *out, const struct agent_text *part)
{
    if (part->size == 0 || part->failed)
        return false;
    if (agent_format() == AGENT_JSON)
        agent_append(out, ",", 1);
    agent_append(out, part->bytes, part->size);
    return true;
}

void write_message(struct agent_text *out, const struct example *example)
{
    if (!example || !write_part(out, &example->message))
        agent_write_cells(out, NULL, (struct agent_cell[]){AGENT_STRING("message", NULL), {0}});
}

void write_frames(struct agent_text *out, const struct example *example)
{
    if (example)
        write_part(out, &example->frames);
}
