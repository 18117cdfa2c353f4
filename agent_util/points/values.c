/* What the record of an event shows: values, and the thread's stack. */
#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "agent_points.h"
#include "jvm/internal.h"
#include "profile/internal.h"

enum {
    STRING_LENGTH = 200 /* the most chars that are shown of a String */
};

/* What both formats make of a value. */
struct shown {
    enum {
        LITERAL,
        NOT_FINITE,
        CHARACTER,
        STRING,
        OBJECT
    } kind;
    struct agent_text text; /* in modified UTF-8; of an object, its class */
    bool is_cut;
    char hash[9];
};

/* With the fewest digits that give the same number back, but for the zeros of 100.0. */
static void show_real(struct shown *shown, double number, bool is_float)
{
    if (!isfinite(number)) {
        shown->kind = NOT_FINITE;
        agent_appendf(&shown->text, "%s",
                      isnan(number) ? "NaN"
                      : number < 0  ? "-Infinity"
                                    : "Infinity");
        return;
    }
    int digits = is_float ? FLT_DIG : DBL_DIG;
    for (char tried[32]; digits < DBL_DECIMAL_DIG; digits++) {
        snprintf(tried, sizeof tried, "%.*g", digits, number); /* both in the host's locale */
        if ((is_float ? strtof(tried, NULL) : strtod(tried, NULL)) == number)
            break;
    }
    agent_appendf(&shown->text, "%.*g", digits, number);
    if (!shown->text.failed && !strpbrk(shown->text.bytes, ".e"))
        agent_append(&shown->text, ".0", 2);
}

/* Always in three bytes, which agent_append_name takes for any char, even 0. */
static void append_char(struct agent_text *out, jchar c)
{
    unsigned char bytes[] = {0xE0 | c >> 12, 0x80 | (c >> 6 & 0x3F), 0x80 | (c & 0x3F)};
    agent_append(out, bytes, sizeof bytes);
}

static void show_string(struct shown *shown, JNIEnv *jni, jstring string)
{
    jchar chars[STRING_LENGTH];
    jsize length = (*jni)->GetStringLength(jni, string);
    shown->kind = STRING;
    shown->is_cut = length > STRING_LENGTH;
    if (shown->is_cut)
        length = STRING_LENGTH;
    (*jni)->GetStringRegion(jni, string, 0, length, chars);
    if (shown->is_cut && (chars[length - 1] & 0xFC00) == 0xD800)
        length--; /* the first half of a surrogate pair */
    agent_append(&shown->text, "", 0);
    for (jsize i = 0; i < length; i++)
        append_char(&shown->text, chars[i]);
}

static void show_object(struct shown *shown, jvmtiEnv *jvmti, JNIEnv *jni, char type,
                        jobject object)
{
    jclass klass = (*jni)->GetObjectClass(jni, object);
    char *signature = agent_class_signature(jvmti, klass);
    (*jni)->DeleteLocalRef(jni, klass);
    if (type != AGENT_IDENTITY && signature && strcmp(signature, "Ljava/lang/String;") == 0) {
        show_string(shown, jni, object);
    } else {
        char *name = signature ? agent_type_name(signature) : NULL;
        jint hash = 0;
        AGENT_OK((*jvmti)->GetObjectHashCode(jvmti, object, &hash));
        shown->kind = OBJECT;
        agent_appendf(&shown->text, "%s", name ? name : "unknown");
        snprintf(shown->hash, sizeof shown->hash, "%x", (unsigned)hash);
        free(name);
    }
    free(signature);
}

static struct shown show(jvmtiEnv *jvmti, JNIEnv *jni, char type, jvalue value)
{
    struct shown shown = {.kind = type == 'C' ? CHARACTER : LITERAL};
    if (type == 'Z')
        agent_appendf(&shown.text, "%s", value.z ? "true" : "false");
    else if (type == 'C')
        append_char(&shown.text, value.c);
    else if (type == 'B' || type == 'S')
        agent_appendf(&shown.text, "%d", type == 'B' ? value.b : value.s);
    else if (type == 'I' || type == 'J')
        agent_appendf(&shown.text, "%" PRId64, type == 'I' ? value.i : (int64_t)value.j);
    else if (type == 'F' || type == 'D')
        show_real(&shown, type == 'F' ? value.f : value.d, type == 'F');
    else if (value.l)
        show_object(&shown, jvmti, jni, type, value.l);
    else
        agent_appendf(&shown.text, "null");
    return shown;
}

static void write_text(struct agent_text *out, const struct shown *shown)
{
    const char *quote = shown->kind == STRING ? "\"" : shown->kind == CHARACTER ? "'" : "";
    agent_appendf(out, "%s", quote);
    agent_append_name(out, shown->text.bytes, quote);
    agent_appendf(out, "%s%s%s%s", quote, shown->is_cut ? "..." : "", *shown->hash ? "@" : "",
                  shown->hash);
}

static void write_json(struct agent_text *out, const char *name, struct shown *shown)
{
    if (shown->is_cut)
        agent_append(&shown->text, "...", 3);
    const char *text = shown->text.bytes;
    if (shown->kind == LITERAL) {
        agent_json_open(out, name, text[0]); /* the name, and any first character */
        agent_append(out, text + 1, shown->text.size - 1);
    } else if (shown->kind == OBJECT) {
        agent_json_open(out, name, '{');
        agent_write_cells(
            out, NULL,
            (struct agent_cell[]){AGENT_CLASS(text), AGENT_STRING("hash", shown->hash), {0}});
        agent_json_close(out, '}');
    } else {
        agent_json_text(out, name, text);
    }
}

void agent_write_value(struct agent_text *out, const char *name, jvmtiEnv *jvmti, JNIEnv *jni,
                       char type, jvalue value)
{
    struct shown shown = show(jvmti, jni, type, value);
    if (!shown.text.failed && agent_format() == AGENT_JSON)
        write_json(out, name, &shown);
    else if (!shown.text.failed)
        write_text(out, &shown);
    out->failed |= shown.text.failed;
    agent_text_finish(&shown.text);
}

void agent_write_thread_here(struct agent_text *out, jvmtiEnv *jvmti, JNIEnv *jni, jthread thread,
                             jint depth)
{
    jvmtiFrameInfo raw[AGENT_MAX_DEPTH + 1]; /* one more tells that the stack was cut */
    jint count = 0;
    struct agent_frame *frames = agent_calloc(depth, sizeof *frames);
    if (frames && !AGENT_OK((*jvmti)->GetStackTrace(jvmti, NULL, 0, depth + 1, raw, &count)))
        count = 0;
    struct agent_stack stack = {.frames = frames,
                                .remark = count > depth ? AGENT_CUT_REMARK : NULL};
    stack.depth = agent_name_frames(jvmti, jni, raw, count > depth ? depth : count, frames);
    char *name = agent_thread_name(jvmti, jni, thread);
    agent_write_cells(
        out, " in thread \"{thread}\"\n{stack}",
        (struct agent_cell[]){AGENT_STRING("thread", name), AGENT_STACK(&stack), {0}});
    free(name);
    free(frames);
}
