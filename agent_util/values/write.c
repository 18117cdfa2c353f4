/* Writes a value with its parts, as one line of text or as JSON. The brackets of JSON are written
 * by hand, since a value can be deeper than agent_begin_row allows. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "agent_rows.h"
#include "agent_table.h"
#include "values/internal.h"

/* The limits of one value. Whatever they leave out is marked. */
enum {
    MOST_PARTS = 400,
    MOST_BYTES = 16 * 1024, /* no new part is begun after these */
    MOST_DEPTH = 12,
};

static int expand = -1; /* changes only while the agent is stopped */

struct printer {
    struct reader reader;
    struct agent_text *out;
    bool is_json;
    size_t start; /* of the value in `out` */
    int parts, depth;
    jobject outer[MOST_DEPTH]; /* the objects that are being written, to notice a cycle */
};

/* `levels` is how many levels of fields are still to be shown. */
static void write_any(struct printer *p, const char *name, char type, jvalue value, int levels);

void agent_set_expand(int levels)
{
    expand = levels;
}

static void add_text(struct printer *p, const char *text)
{
    if (!p->is_json)
        agent_append(p->out, text, strlen(text));
}

static void open_json(struct printer *p, const char *name, char bracket)
{
    if (p->is_json)
        agent_json_open(p->out, name, bracket);
}

static void close_json(struct printer *p, char bracket)
{
    if (p->is_json)
        agent_json_close(p->out, bracket);
}

/* A remark is a flag in JSON. */
static void add_remark(struct printer *p, const char *flag, const char *text)
{
    if (p->is_json)
        agent_json_bool(p->out, flag, true);
    add_text(p, text);
}

static bool has_room(const struct printer *p)
{
    return p->parts < MOST_PARTS && p->out->size - p->start < MOST_BYTES;
}

static void write_items(struct printer *p, const struct items *items, int levels)
{
    if (p->is_json)
        agent_json_number(p->out, "size", items->size);
    else
        agent_appendf(p->out, " size=%" PRId64 " %c", items->size, items->is_map ? '{' : '[');
    open_json(p, items->is_map ? "entries" : "elements", '[');
    int i = 0;
    for (; i < items->count && has_room(p); i++) {
        add_text(p, i > 0 ? ", " : "");
        if (items->is_map) {
            bool is_hidden = agent_hides_key(&p->reader, items->keys[i]);
            open_json(p, NULL, '{');
            write_any(p, "key", 'L', (jvalue){.l = items->keys[i]}, levels);
            add_text(p, ": ");
            write_any(p, "value", is_hidden ? AGENT_HIDDEN : 'L', items->values[i], levels);
            close_json(p, '}');
        } else {
            write_any(p, NULL, items->type, items->values[i], levels);
        }
    }
    close_json(p, ']');
    if (i < items->size)
        add_remark(p, "cut", i > 0 ? ", ..." : "...");
    add_text(p, items->is_map ? "}" : "]");
}

/* Of the fields that Throwable itself declares, only a cause that has been set is of interest. */
static bool is_of_interest(struct printer *p, jobject throwable, const struct field_walk *walk,
                           jvalue value)
{
    JNIEnv *jni = p->reader.jni;
    char *owner = agent_class_name(p->reader.jvmti, walk->klass);
    bool is_own = owner && strcmp(owner, "java/lang/Throwable") == 0;
    free(owner);
    return !is_own || (strcmp(walk->field->name, "cause") == 0 && value.l &&
                       !(*jni)->IsSameObject(jni, value.l, throwable));
}

/* A field that a subclass has declared again is written as super.NAME, so that no name repeats. */
static void write_field(struct printer *p, struct agent_table *names, const char *field, char type,
                        jvalue value, int levels)
{
    struct agent_text name = {0};
    agent_appendf(&name, "%s", field);
    while (!name.failed && agent_table_find(names, name.bytes, name.size)) {
        struct agent_text longer = {0};
        agent_appendf(&longer, "super.%s", name.bytes);
        agent_text_finish(&name);
        name = longer;
    }
    if (name.failed || !agent_table_put(names, name.bytes, name.size, 0)) {
        p->out->failed = true;
    } else {
        if (!p->is_json)
            agent_append_name(p->out, name.bytes, "");
        add_text(p, "=");
        write_any(p, name.bytes, type, value, levels);
    }
    agent_text_finish(&name);
}

static void write_fields(struct printer *p, jobject object, jclass klass, enum shape shape,
                         int levels)
{
    JNIEnv *jni = p->reader.jni;
    struct agent_table names = {0};
    struct field_walk walk = {.klass = klass};
    bool is_cut = false, has_hidden_key = false;
    open_json(p, "fields", '{');
    while (!is_cut && agent_next_field(&p->reader, &walk)) {
        const char *name = walk.field->name;
        char type = walk.field->descriptor[0];
        jvalue value = agent_get_field(jni, NULL, object, walk.field->id, type);
        if (shape != THROWABLE || is_of_interest(p, object, &walk, value)) {
            /* An entry of a map has a key, and after that a field named value or val. */
            has_hidden_key |=
                type == 'L' && strcmp(name, "key") == 0 && agent_hides_key(&p->reader, value.l);
            bool is_hidden =
                agent_hides(name) || (has_hidden_key && agent_starts_with(name, "val"));
            add_text(p, agent_table_count(&names) ? ", " : " {");
            is_cut = !has_room(p);
            if (!is_cut)
                write_field(p, &names, name, (char)(is_hidden ? AGENT_HIDDEN : type), value,
                            levels - 1);
        }
        if (is_reference(type))
            (*jni)->DeleteLocalRef(jni, value.l);
    }
    close_json(p, '}');
    if (is_cut)
        add_remark(p, "cut", "...");
    add_text(p, is_cut || agent_table_count(&names) ? "}" : "");
    agent_field_walk_finish(&p->reader, &walk);
    agent_table_finish(&names);
}

/* Adds the items or the fields, unless the object lies within itself, or too deep. */
static void write_parts(struct printer *p, jobject object, jclass klass,
                        const struct layout *layout, int levels)
{
    JNIEnv *jni = p->reader.jni;
    struct items items = {.wanted = MOST_ITEMS};
    bool has_items = agent_read_items(&p->reader, object, layout, &items);
    if (!has_items && levels == 0)
        return;
    for (int i = 0; i < p->depth; i++) {
        if ((*jni)->IsSameObject(jni, object, p->outer[i])) {
            add_remark(p, "cycle", " (cycle)");
            return;
        }
    }
    if (p->depth == MOST_DEPTH) {
        add_remark(p, "cut", " ...");
        return;
    }
    p->outer[p->depth++] = object;
    if (has_items)
        write_items(p, &items, levels);
    else
        write_fields(p, object, klass, layout->shape, levels);
    p->depth--;
}

static void write_identity(struct printer *p, jobject object, jclass klass)
{
    jvmtiEnv *jvmti = p->reader.jvmti;
    char hash[9], *name = agent_class_type_name(jvmti, klass);
    jint number = 0;
    AGENT_OK((*jvmti)->GetObjectHashCode(jvmti, object, &number));
    snprintf(hash, sizeof hash, "%x", (unsigned)number);
    const struct agent_cell cells[] = {
        AGENT_CLASS(name ? name : "unknown"), AGENT_STRING("hash", hash), {0}};
    agent_write_cells(p->out, "{class}@{hash}", cells);
    free(name);
}

/* Writes the object if it stands for one plain value. The caller pops the local frame. */
static bool write_as_plain(struct printer *p, const char *name, jobject object,
                           const struct layout *layout)
{
    JNIEnv *jni = p->reader.jni;
    if (layout->shape == BOX) {
        char type = content_type(layout);
        agent_write_primitive(p->out, name, type,
                              agent_get_field(jni, NULL, object, layout->ids[0], type));
        return true;
    }
    /* The field is null until the constructor has set it, and JDK 8 crashes if it is asked for the
     * length of a String before that. */
    bool is_string = layout->shape == STRING;
    jobject content = is_string || layout->shape == ENUM ? object_at(jni, object, layout, 0) : NULL;
    if (content)
        agent_write_string(p->out, name, jni, is_string ? object : content, is_string ? "\"" : "");
    return content != NULL;
}

static void write_object(struct printer *p, const char *name, char type, jobject object, int levels)
{
    JNIEnv *jni = p->reader.jni;
    jclass klass = (*jni)->GetObjectClass(jni, object);
    const struct layout *layout =
        type == AGENT_IDENTITY ? NULL : agent_class_layout(&p->reader, klass);
    if (layout && write_as_plain(p, name, object, layout))
        return;
    enum shape shape = layout ? layout->shape : PLAIN;
    bool is_number = shape == BIG_INTEGER || shape == BIG_DECIMAL;
    open_json(p, name, '{');
    if (p->is_json || !(is_number || shape == BUILDER))
        write_identity(p, object, klass);
    jstring message = shape == THROWABLE ? object_at(jni, object, layout, 0) : NULL;
    if (message) {
        add_text(p, " ");
        agent_write_string(p->out, "message", jni, message, "\"");
    } else if (shape == THROWABLE && p->is_json) {
        agent_json_text(p->out, "message", NULL);
    }
    if (is_number)
        agent_write_decimal(p->out, "value", &p->reader, object, layout);
    else if (shape == BUILDER)
        agent_write_builder(p->out, "value", jni, object, layout);
    else if (layout)
        write_parts(p, object, klass, layout, levels);
    close_json(p, '}');
}

static void write_instead(struct printer *p, const char *name, const char *flag, const char *text)
{
    open_json(p, name, '{');
    add_remark(p, flag, text);
    close_json(p, '}');
}

static void write_any(struct printer *p, const char *name, char type, jvalue value, int levels)
{
    JNIEnv *jni = p->reader.jni;
    p->parts++;
    if (type == AGENT_HIDDEN) {
        write_instead(p, name, "hidden", "(hidden)");
    } else if (type == AGENT_MISSING) {
        write_instead(p, name, "missing", "(missing)");
    } else if (type != AGENT_UNREADABLE && (!is_reference(type) || !value.l)) {
        agent_write_primitive(p->out, name, type, value);
    } else if (type != AGENT_UNREADABLE && (*jni)->PushLocalFrame(jni, ITEM_REFERENCES) == JNI_OK) {
        write_object(p, name, type, value.l, levels);
        (*jni)->PopLocalFrame(jni, NULL);
    } else {
        write_instead(p, name, "unreadable", "(unreadable)");
    }
}

void agent_write_value(struct agent_text *out, const char *name, jvmtiEnv *jvmti, JNIEnv *jni,
                       char type, jvalue value)
{
    struct printer printer = {
        {jvmti, jni, NULL}, out, agent_format() == AGENT_JSON, .start = out->size};
    write_any(&printer, name, type, value, expand >= 0 ? expand : printer.is_json ? 0 : 1);
}

void agent_write_variable(struct agent_text *out, const char *name, jvmtiEnv *jvmti, JNIEnv *jni,
                          char type, jvalue value)
{
    agent_write_cells(out,
                      "    {#name} = ", (struct agent_cell[]){AGENT_STRING("#name", name), {0}});
    agent_write_value(out, name, jvmti, jni, (char)(agent_hides(name) ? AGENT_HIDDEN : type),
                      value);
    agent_write_cells(out, "\n", NULL);
}
