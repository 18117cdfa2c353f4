/* Writes the values that have no parts: primitives, strings and big numbers. */
#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "values/internal.h"

enum {
    STRING_LENGTH = 200 /* the most chars that are shown of a string or number */
};

/* `text` is in modified UTF-8, and has room for three more characters. */
static void write_text(struct agent_text *out, const char *name, char *text, const char *quote,
                       bool is_cut)
{
    if (agent_format() == AGENT_JSON) {
        if (is_cut)
            memcpy(text + strlen(text), "...", sizeof "...");
        agent_json_text(out, name, text);
    } else {
        agent_append(out, quote, strlen(quote));
        agent_append_name(out, text, quote);
        agent_appendf(out, "%s%s", quote, is_cut ? "..." : "");
    }
}

/* `chars` has the first STRING_LENGTH characters of `length`. */
static void write_chars(struct agent_text *out, const char *name, const jchar *chars, jsize length,
                        const char *quote)
{
    char text[3 * (size_t)STRING_LENGTH + sizeof "..."], *end = text;
    bool is_cut = length > STRING_LENGTH;
    if (is_cut) /* but not in the middle of a surrogate pair */
        length = STRING_LENGTH - ((chars[STRING_LENGTH - 1] & 0xFC00) == 0xD800);
    for (const jchar *c = chars; c < chars + length; c++) {
        if (*c > 0 && *c < 0x80) {
            *end++ = (char)*c;
        } else { /* agent_append_name takes three bytes for any char, even 0 */
            *end++ = (char)(0xE0 | *c >> 12);
            *end++ = (char)(0x80 | (*c >> 6 & 0x3F));
            *end++ = (char)(0x80 | (*c & 0x3F));
        }
    }
    *end = '\0';
    write_text(out, name, text, quote, is_cut);
}

void agent_write_string(struct agent_text *out, const char *name, JNIEnv *jni, jstring string,
                        const char *quote)
{
    jchar chars[STRING_LENGTH];
    jsize length = (*jni)->GetStringLength(jni, string);
    (*jni)->GetStringRegion(jni, string, 0, length < STRING_LENGTH ? length : STRING_LENGTH, chars);
    write_chars(out, name, chars, length, quote);
}

jsize agent_read_builder(JNIEnv *jni, jobject builder, const struct layout *layout, jchar *chars,
                         jsize most)
{
    jarray array = object_at(jni, builder, layout, 0);
    if (!array)
        return 0;
    /* From JDK 9 on the array has bytes: one for each char, or two if the coder is 1. */
    bool has_bytes = layout->fields[2] != NULL;
    jsize width = has_bytes && (*jni)->GetByteField(jni, builder, layout->ids[2]) ? 2 : 1;
    jsize length = int_at(jni, builder, layout, 1),
          room = (*jni)->GetArrayLength(jni, array) / width;
    if (length < 0 || length > room) /* another thread is changing the builder */
        length = room;
    jsize count = length < most ? length : most;
    if (has_bytes)
        (*jni)->GetByteArrayRegion(jni, array, 0, count * width, (jbyte *)chars);
    else
        (*jni)->GetCharArrayRegion(jni, array, 0, count, chars);
    while (has_bytes && width == 1 && count-- > 0) /* widens the bytes in place */
        chars[count] = ((unsigned char *)chars)[count];
    (*jni)->DeleteLocalRef(jni, array);
    return length;
}

void agent_write_builder(struct agent_text *out, const char *name, JNIEnv *jni, jobject builder,
                         const struct layout *layout)
{
    jchar chars[STRING_LENGTH];
    jsize length = agent_read_builder(jni, builder, layout, chars, STRING_LENGTH);
    write_chars(out, name, chars, length, "\"");
}

void agent_write_decimal(struct agent_text *out, const char *name, const struct reader *reader,
                         jobject number, const struct layout *layout)
{
    struct decimal decimal;
    struct agent_text whole = {0};
    char text[STRING_LENGTH + sizeof "..."];
    if (agent_read_decimal(reader, number, layout, &decimal))
        agent_append_decimal(&whole, &decimal);
    snprintf(text, STRING_LENGTH + 1, "%s", whole.bytes ? whole.bytes : "");
    write_text(out, name, text, "", whole.size == 0 || whole.size > STRING_LENGTH);
    agent_text_finish(&whole);
}

/* With the fewest digits that give the same number back, but for the zeros of 100.0. */
static void append_real(struct agent_text *out, double number, bool is_float)
{
    int digits = is_float ? FLT_DIG : DBL_DIG;
    for (char tried[32]; digits < DBL_DECIMAL_DIG; digits++) {
        snprintf(tried, sizeof tried, "%.*g", digits, number); /* both in the host's locale */
        if ((is_float ? strtof(tried, NULL) : strtod(tried, NULL)) == number)
            break;
    }
    agent_appendf(out, "%.*g", digits, number);
    if (!out->failed && !strpbrk(out->bytes, ".e"))
        agent_append(out, ".0", 2);
}

void agent_write_primitive(struct agent_text *out, const char *name, char type, jvalue value)
{
    double real = type == 'F' ? value.f : type == 'D' ? value.d : 0;
    if (type == 'C') {
        write_chars(out, name, &value.c, 1, "'");
        return;
    }
    if (!isfinite(real)) { /* JSON has no such numbers */
        char text[16];
        snprintf(text, sizeof text, "%s",
                 isnan(real) ? "NaN"
                 : real < 0  ? "-Infinity"
                             : "Infinity");
        write_text(out, name, text, "", false);
        return;
    }
    struct agent_text text = {0};
    if (type == 'Z')
        agent_appendf(&text, "%s", value.z ? "true" : "false");
    else if (type == 'F' || type == 'D')
        append_real(&text, real, type == 'F');
    else if (is_reference(type))
        agent_appendf(&text, "null");
    else
        agent_appendf(&text, "%" PRId64, integer_of(type, value));
    out->failed |= text.failed;
    if (!text.failed && agent_format() == AGENT_JSON) {
        agent_json_open(out, name, text.bytes[0]); /* the name, and any first character */
        agent_append(out, text.bytes + 1, text.size - 1);
    } else if (!text.failed) {
        agent_append(out, text.bytes, text.size);
    }
    agent_text_finish(&text);
}

bool agent_write_message(struct agent_text *out, const char *name, jvmtiEnv *jvmti, JNIEnv *jni,
                         jthrowable throwable)
{
    const struct layout *layout = agent_known_layout(THROWABLE);
    if (!layout)
        layout = agent_layout_of(&(struct reader){jvmti, jni, NULL}, throwable);
    jstring message = layout->shape == THROWABLE ? object_at(jni, throwable, layout, 0) : NULL;
    if (!message) {
        agent_write_primitive(out, name, 'L', (jvalue){.l = NULL});
        return false;
    }
    agent_write_string(out, name, jni, message, "");
    (*jni)->DeleteLocalRef(jni, message);
    return true;
}
