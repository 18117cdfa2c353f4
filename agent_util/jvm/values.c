/* A jvalue as text and as JSON. */
#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "agent_stacks.h"
#include "agent_values.h"
#include "jvm/internal.h"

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
    jchar chars[AGENT_STRING_LENGTH];
    jsize length = (*jni)->GetStringLength(jni, string);
    shown->kind = STRING;
    shown->is_cut = length > AGENT_STRING_LENGTH;
    if (shown->is_cut)
        length = AGENT_STRING_LENGTH;
    (*jni)->GetStringRegion(jni, string, 0, length, chars);
    if (shown->is_cut && (chars[length - 1] & 0xFC00) == 0xD800)
        length--; /* the first half of a surrogate pair */
    agent_append(&shown->text, "", 0);
    for (jsize i = 0; i < length; i++)
        append_char(&shown->text, chars[i]);
}

static void show_object(struct shown *shown, jvmtiEnv *jvmti, JNIEnv *jni, jobject object)
{
    jclass klass = (*jni)->GetObjectClass(jni, object);
    char *signature = agent_class_signature(jvmti, klass);
    (*jni)->DeleteLocalRef(jni, klass);
    if (signature && strcmp(signature, "Ljava/lang/String;") == 0) {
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
        show_object(&shown, jvmti, jni, value.l);
    else
        agent_appendf(&shown.text, "null");
    return shown;
}

void agent_append_value(struct agent_text *out, jvmtiEnv *jvmti, JNIEnv *jni, char type,
                        jvalue value)
{
    struct shown shown = show(jvmti, jni, type, value);
    const char *quote = shown.kind == STRING ? "\"" : shown.kind == CHARACTER ? "'" : "";
    out->failed |= shown.text.failed;
    agent_appendf(out, "%s", quote);
    if (!out->failed)
        agent_append_name(out, shown.text.bytes, quote);
    agent_appendf(out, "%s%s%s%s", quote, shown.is_cut ? "..." : "", *shown.hash ? "@" : "",
                  shown.hash);
    agent_text_finish(&shown.text);
}

void agent_json_value(struct agent_text *out, const char *key, jvmtiEnv *jvmti, JNIEnv *jni,
                      char type, jvalue value)
{
    struct shown shown = show(jvmti, jni, type, value);
    if (shown.is_cut)
        agent_append(&shown.text, "...", 3);
    if (shown.text.failed) {
        out->failed = true;
    } else if (shown.kind == LITERAL) {
        agent_json_open(out, key, shown.text.bytes[0]); /* the key, and any first character */
        agent_append(out, shown.text.bytes + 1, shown.text.size - 1);
    } else if (shown.kind == OBJECT) {
        agent_json_open(out, key, '{');
        agent_json_class(out, shown.text.bytes);
        agent_json_text(out, "hash", shown.hash);
        agent_json_close(out, '}');
    } else {
        agent_json_text(out, key, shown.text.bytes);
    }
    agent_text_finish(&shown.text);
}
