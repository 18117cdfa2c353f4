/* Compares what a path leads to with the value in a when=. This may run at every call of a hot
 * method, so the right side is read only once, and each JNI call here counts. */
#include <math.h>
#include <stdlib.h>

#include "agent_options.h"
#include "values/paths.h"

/* In place of an enum order: values of this type can never be what the user has typed. */
#define UNFIT 0U

#define ORDER_OF(a, b) ((a) < (b) ? LESS : (a) > (b) ? GREATER : EQUAL)

static unsigned compare_integer(const struct path *path, char type, int64_t number)
{
    const struct wanted *wanted = &path->wanted;
    int64_t most = type == 'I'   ? INT32_MAX
                   : type == 'J' ? INT64_MAX
                   : type == 'S' ? INT16_MAX
                                 : INT8_MAX;
    bool is_possible = wanted->rest == 0 && wanted->whole <= most && wanted->whole >= -most - 1;
    if (!wanted->is_decimal || (is_equality(path) && !is_possible))
        return UNFIT;
    return number != wanted->whole ? ORDER_OF(number, wanted->whole) : ORDER_OF(0, wanted->rest);
}

static unsigned compare_primitive(const struct path *path, char type, jvalue value)
{
    const struct wanted *wanted = &path->wanted;
    if (type == 'Z') {
        if (!(wanted->is_true || wanted->is_false) || !is_equality(path))
            return UNFIT;
        return (value.z != 0) == wanted->is_true ? EQUAL : DIFFERENT;
    }
    if (type == 'C')
        return wanted->length == 1 ? ORDER_OF(value.c, wanted->chars[0]) : UNFIT;
    if (type != 'F' && type != 'D')
        return compare_integer(path, type, integer_of(type, value));
    if (!wanted->is_real)
        return UNFIT;
    double real = type == 'F' ? value.f : value.d;
    double other = type == 'F' ? wanted->as_float : wanted->as_double;
    if (isnan(real) || isnan(other))
        return isnan(real) && isnan(other) ? EQUAL : DIFFERENT;
    return ORDER_OF(real, other);
}

/* `chars` has at least as many of its `length` characters as the wanted text. */
static unsigned compare_chars(const struct wanted *wanted, const jchar *chars, jsize length)
{
    for (jsize i = 0; i < length && i < wanted->length; i++) {
        if (chars[i] != wanted->chars[i])
            return ORDER_OF(chars[i], wanted->chars[i]);
    }
    return ORDER_OF(length, wanted->length);
}

static unsigned compare_string(const struct path *path, JNIEnv *jni, jstring string)
{
    const struct wanted *wanted = &path->wanted;
    jchar chars[MOST_WANTED_CHARS];
    jsize length = (*jni)->GetStringLength(jni, string);
    if (length != wanted->length && is_equality(path))
        return DIFFERENT;
    (*jni)->GetStringRegion(jni, string, 0, length < wanted->length ? length : wanted->length,
                            chars);
    return compare_chars(wanted, chars, length);
}

static unsigned compare_builder(const struct wanted *wanted, JNIEnv *jni, jobject builder,
                                const struct layout *layout)
{
    jchar chars[MOST_WANTED_CHARS];
    return compare_chars(wanted, chars,
                         agent_read_builder(jni, builder, layout, chars, wanted->length));
}

static unsigned compare_big_number(const struct reader *reader, const struct wanted *wanted,
                                   jobject object, const struct layout *layout)
{
    struct decimal number;
    if (!wanted->is_decimal || !agent_read_decimal(reader, object, layout, &number))
        return UNFIT;
    int order = agent_compare_decimals(&number, &wanted->decimal);
    return ORDER_OF(order, 0);
}

/* Has the enum a constant of the wanted name? Each constant is a static field of the enum's type.
 */
static void check_constant(const struct reader *reader, struct path *path, jobject constant)
{
    JNIEnv *jni = reader->jni;
    if ((*jni)->PushLocalFrame(jni, 8) != JNI_OK)
        return;
    /* A constant with a body is of a subclass. Above the enum there are only Enum and Object. */
    jclass klass = (*jni)->GetObjectClass(jni, constant), super = (*jni)->GetSuperclass(jni, klass);
    if ((*jni)->GetSuperclass(jni, (*jni)->GetSuperclass(jni, super)))
        klass = super;
    jint count;
    struct agent_field *fields = agent_class_fields(reader->jvmti, klass, &count);
    char *nearest = NULL, *signature = agent_class_signature(reader->jvmti, klass);
    for (jint i = 0; signature && i < count; i++) {
        if (!fields[i].is_static || strcmp(fields[i].descriptor, signature) != 0)
            continue;
        if (strcmp(fields[i].name, path->wanted.text) == 0)
            note_success(&path->comparison_check);
        agent_keep_nearest(&nearest, path->wanted.text, fields[i].name);
    }
    char *name = signature ? agent_type_name(signature) : NULL;
    if (name)
        agent_note_problem(path, &path->comparison_check, nearest, "%s has no constant %s", name,
                           path->wanted.text);
    free(name);
    free(signature);
    free(nearest);
    free(fields);
    (*jni)->PopLocalFrame(jni, NULL);
}

static unsigned compare_constant(const struct reader *reader, struct path *path, jobject constant,
                                 const struct layout *layout)
{
    if (!is_equality(path))
        return UNFIT;
    jstring name = object_at(reader->jni, constant, layout, 0);
    if (name && compare_string(path, reader->jni, name) == EQUAL)
        return EQUAL;
    if (is_undecided(&path->comparison_check))
        check_constant(reader, path, constant);
    return DIFFERENT;
}

static void explain_unfit(const struct reader *reader, struct path *path, const struct position *at)
{
    char *type = agent_name_type(reader, at->type, at->value);
    if (type)
        agent_note_problem(path, &path->comparison_check, NULL,
                           "%s is of type %s, which cannot be %s %s", path->head.text, type,
                           is_equality(path) ? "equal to" : "less or greater than",
                           path->wanted.text);
    free(type);
}

static unsigned compare(const struct reader *reader, struct path *path, const struct position *at)
{
    JNIEnv *jni = reader->jni;
    jobject object = at->value.l;
    unsigned order = UNFIT;
    bool proves_fit = true; /* does getting a result show that the comparison makes sense? */
    if (!is_reference(at->type)) {
        order = compare_primitive(path, at->type, at->value);
    } else if (path->wanted.is_null || !object) {
        order = path->wanted.is_null && !object ? EQUAL : DIFFERENT;
        proves_fit = path->wanted.is_null;
    } else if (at->type != AGENT_IDENTITY) {
        struct known_class spare;
        const struct layout *layout = agent_know_class(reader, object, at->holder, &spare)->layout;
        if (layout->shape == STRING) {
            order = compare_string(path, jni, object);
        } else if (layout->shape == BOX) {
            char type = content_type(layout);
            order = compare_primitive(path, type,
                                      agent_get_field(jni, NULL, object, layout->ids[0], type));
        } else if (layout->shape == ENUM) {
            order = compare_constant(reader, path, object, layout);
            proves_fit = order == EQUAL;
        } else if (layout->shape == BUILDER) {
            order = compare_builder(&path->wanted, jni, object, layout);
        } else if (layout->shape == BIG_INTEGER || layout->shape == BIG_DECIMAL) {
            order = compare_big_number(reader, &path->wanted, object, layout);
        }
    }
    if (order != UNFIT && proves_fit)
        note_success(&path->comparison_check);
    else if (order == UNFIT && is_undecided(&path->comparison_check))
        explain_unfit(reader, path, at);
    return order == UNFIT ? DIFFERENT : order;
}

bool agent_path_holds(struct agent_path *condition, jvmtiEnv *jvmti, JNIEnv *jni, char type,
                      jvalue value)
{
    struct path *path = (struct path *)condition;
    const struct reader reader = {jvmti, jni, &path->end_classes};
    struct position at = {type, value, NULL};
    bool needs_frame = path->needs_frame && is_reference(type);
    if (is_remark(type) ||
        (needs_frame && (*jni)->PushLocalFrame(jni, 2 * MOST_STEPS + 8) != JNI_OK))
        return false;
    bool holds = (path->step_count == 0 || agent_follow_path(path, jvmti, jni, &at)) &&
                 compare(&reader, path, &at) & path->accepted;
    if (needs_frame)
        (*jni)->PopLocalFrame(jni, NULL);
    return holds;
}
