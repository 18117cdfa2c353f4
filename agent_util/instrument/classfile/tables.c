/* Carries the tables that hold code offsets over to the new code. */
#include "rewriter.h"

static bool has_catch_all(const struct code *code)
{
    return code->catch_all[PHASE_PROLOGUE] || code->catch_all[PHASE_BODY];
}

/* Writes an entry for each run of instructions in one phase, and returns how many. */
static uint32_t write_catch_all(struct code *code, struct buffer *out)
{
    uint32_t size = code->method.code_size;
    uint32_t count = 0;
    for (uint32_t start = 0, end = 0; start < size; start = end) {
        enum phase phase = cf_phase(code, start);
        while (end < size && (!cf_is_instruction(code, end) || cf_phase(code, end) == phase))
            end++;
        if (!code->catch_all[phase])
            continue;
        put_u2(out, cf_moved(code, start));
        put_u2(out, cf_moved_end(code, end));
        put_u2(out, code->catch_all[phase]);
        put_u2(out, 0); /* any class */
        count++;
    }
    return count;
}

void cf_write_handlers(struct code *code, struct buffer *out)
{
    struct reader in = code->handlers;
    size_t start = out->size;
    uint32_t count = in.left / HANDLER_SIZE;
    put_u2(out, 0);
    while (in.left > 0) {
        const uint8_t *entry = read_part(&in, HANDLER_SIZE).at;
        uint32_t end = cf_handler_end(code, entry);
        if (end == load_u2(entry) && end != load_u2(entry + 2)) {
            count--;
            continue;
        }
        put_u2(out, cf_moved(code, load_u2(entry)));
        put_u2(out, cf_moved_end(code, end));
        put_u2(out, cf_moved(code, load_u2(entry + 4))); /* the handler */
        put_u2(out, load_u2(entry + 6));                 /* the class caught */
    }
    if (has_catch_all(code)) /* last, so that the method's own handlers come first */
        count += write_catch_all(code, out);
    if (count > UINT16_MAX)
        code_fail(code, "there would be more than 65535 exception handlers");
    patch(out, start, 2, count);
}

/* A range that starts at bci 0 still starts there, so that the first line and the parameters'
 * ranges include the entry probe. */
static uint32_t moved_start(struct code *code, uint32_t bci)
{
    return bci == 0 ? 0 : cf_moved(code, bci);
}

static void write_lines(struct code *code, struct reader *in, struct buffer *out)
{
    uint32_t count = read_u2(in);
    put_u2(out, count);
    for (; count > 0 && !in->failed; count--) {
        put_u2(out, moved_start(code, read_u2(in)));
        put_u2(out, read_u2(in));
    }
}

static void write_variables(struct code *code, struct reader *in, struct buffer *out)
{
    uint32_t count = read_u2(in);
    put_u2(out, count);
    for (; count > 0 && !in->failed; count--) {
        uint32_t start = read_u2(in);
        uint32_t end = start + read_u2(in);
        put_u2(out, moved_start(code, start));
        put_u2(out, cf_moved_end(code, end) - moved_start(code, start));
        struct reader rest = read_part(in, 6); /* name, type, slot */
        put_bytes(out, rest.at, rest.left);
    }
}

/* In an older class the name means nothing, and the JVM ignores what it holds. */
static bool is_stack_map(const struct code *code, const char *name)
{
    return code->file->version >= FIRST_VERSION_WITH_FRAMES && strcmp(name, "StackMapTable") == 0;
}

static void write_attribute(struct code *code, struct attribute attribute, struct buffer *out)
{
    struct reader *in = &attribute.body;
    put_u2(out, attribute.name_index);
    put_u4(out, 0);
    size_t start = out->size;

    if (strcmp(attribute.name, "LineNumberTable") == 0) {
        write_lines(code, in, out);
    } else if (strcmp(attribute.name, "LocalVariableTable") == 0 ||
               strcmp(attribute.name, "LocalVariableTypeTable") == 0) {
        write_variables(code, in, out);
    } else if (is_stack_map(code, attribute.name)) {
        cf_write_stack_map(code, in, out);
    } else {
        struct reader all = read_part(in, in->left);
        put_bytes(out, all.at, all.left);
    }
    if (!read_exactly(in))
        code_fail(code, BAD_CODE);
    patch(out, start - 4, 4, out->size - start);
}

/* These hold offsets too, but neither the JVM nor reflection reads the ones inside code. */
static bool is_type_annotations(const char *name)
{
    return strcmp(name, "RuntimeVisibleTypeAnnotations") == 0 ||
           strcmp(name, "RuntimeInvisibleTypeAnnotations") == 0;
}

void cf_write_attributes(struct code *code, struct buffer *out)
{
    struct reader in = code->attributes;
    size_t start = out->size;
    uint32_t written = 0;
    bool needs_stack_map = has_catch_all(code) && code->file->version >= FIRST_VERSION_WITH_FRAMES;
    put_u2(out, 0);
    for (uint32_t count = read_u2(&in); count > 0; count--) {
        struct attribute attribute = read_attribute(&code->file->pool, &in);
        if (is_type_annotations(attribute.name))
            continue;
        write_attribute(code, attribute, out);
        written++;
        needs_stack_map &= !is_stack_map(code, attribute.name);
    }
    if (needs_stack_map) {
        struct attribute empty = {cf_pool_add_text(&code->file->pool, "StackMapTable"),
                                  "StackMapTable",
                                  {.at = (const uint8_t[]){0, 0}, .left = 2}};
        write_attribute(code, empty, out);
        written++;
    }
    if (written > UINT16_MAX)
        code_fail(code, "there would be more than 65535 attributes");
    patch(out, start, 2, written);
}
