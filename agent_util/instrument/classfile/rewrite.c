/* Walks a class file (JVMS 4.1), and copies all of it but the code that gets probes. */
#include "rewriter.h"

enum {
    HEADER_SIZE = 8
}; /* magic and version */

static void report_skipped(const struct class_file *file, const struct classfile_method *method,
                           const char *reason)
{
    if (file->probes->skipped)
        file->probes->skipped(file->probes->context, file->name, method, reason);
}

static void report_rewritten(const struct code *code)
{
    const struct classfile_probes *probes = code->file->probes;
    const struct buffer *places = &code->scratch[PLACES];
    if (probes->grown)
        probes->grown(probes->context, &code->method, (uint32_t)code->scratch[NEW_CODE].size);
    if (probes->rewritten)
        probes->rewritten(probes->context, &code->method,
                          (const struct classfile_place *)places->data,
                          places->size / sizeof(struct classfile_place));
}

/* Consumes the fields or the methods, and returns a reader that starts at them. */
static struct reader read_members(const struct pool *pool, struct reader *in)
{
    struct reader members = *in;
    for (uint32_t count = read_u2(in); count > 0 && !in->failed; count--) {
        read_u2(in); /* access */
        const char *name = cf_pool_text(pool, read_u2(in));
        const char *descriptor = cf_pool_text(pool, read_u2(in));
        find_attribute(pool, in, NULL);
        in->failed |= !name || !descriptor;
    }
    return members;
}

const char *cf_read_class(struct class_file *file, const uint8_t *data, size_t size)
{
    struct reader in = {.at = data, .left = size};
    const char *error = cf_pool_init(&file->pool, &in);
    if (error)
        return error;
    file->version = load_u2(data + HEADER_SIZE - 2);
    file->access = read_u2(&in);
    file->this_class = read_u2(&in);
    file->name = cf_pool_class(&file->pool, file->this_class);
    read_u2(&in);                             /* superclass */
    read_part(&in, (size_t)read_u2(&in) * 2); /* interfaces */
    file->fields = read_members(&file->pool, &in);
    file->methods = read_members(&file->pool, &in);
    struct reader source_file = find_attribute(&file->pool, &in, "SourceFile");
    file->source_file = cf_pool_text(&file->pool, read_u2(&source_file));
    return file->name && read_exactly(&in) ? NULL : BAD_CLASS;
}

/* Consumes a method. Returns the body of its Code attribute, or a failed reader. */
static struct reader read_method(struct code *code, struct reader *in)
{
    const struct pool *pool = &code->file->pool;
    struct classfile_method *method = &code->method;
    method->class_name = code->file->name;
    method->class_access = code->file->access;
    method->access = read_u2(in);
    method->name = cf_pool_text(pool, read_u2(in));
    method->descriptor = cf_pool_text(pool, read_u2(in));
    method->source_file = code->file->source_file;
    code->has_prologue =
        strcmp(method->name, "<init>") == 0 && strcmp(method->class_name, "java/lang/Object") != 0;

    struct reader attributes = code->method_attributes = *in;
    struct reader body = find_attribute(pool, in, "Code");
    if (body.failed)
        return body;
    cf_code_read(code, body);
    method->intrinsic =
        cf_is_intrinsic(pool, find_attribute(pool, &attributes, "RuntimeVisibleAnnotations"));
    method->cannot_throw = !code->error && cf_cannot_throw(code);
    return body;
}

static void declare_methods(struct class_file *file)
{
    struct reader in = file->methods;
    for (uint32_t count = read_u2(&in); count > 0; count--) {
        struct code code = {.file = file, .scratch = file->scratch};
        read_method(&code, &in);
        file->probes->declared(file->probes->context, &code.method);
    }
}

/* Appends the methods and all that follows them. True if any probe went in. */
static bool rewrite_methods(struct class_file *file, struct buffer *out)
{
    const struct classfile_probes *probes = file->probes;
    struct reader in = file->methods;
    const uint8_t *copied = in.at;
    bool changed = false;

    for (uint32_t count = read_u2(&in); count > 0; count--) {
        struct code code = {.file = file, .scratch = file->scratch};
        struct reader body = read_method(&code, &in);
        if (body.failed || (probes->select && !probes->select(probes->context, &code.method)))
            continue;

        put_bytes(out, copied, (size_t)(body.at - copied));
        copied = body.at;
        size_t start = out->size;
        if (cf_code_rewrite(&code, out)) {
            patch(out, start - 4, 4, out->size - start); /* the attribute's length */
            copied += body.left;
            changed = true;
            report_rewritten(&code);
        } else {
            out->size = start;
        }
        if (code.error)
            report_skipped(file, &code.method, code.error);
    }
    put_bytes(out, copied, (size_t)(in.at + in.left - copied));
    return changed;
}

/* The methods are rewritten first, because only then is the pool before them complete. */
static bool rewrite_class(struct class_file *file, const uint8_t *data, struct classfile_bytes *out)
{
    struct buffer methods = {0};
    struct buffer whole = {0};
    bool changed = rewrite_methods(file, &methods);
    if (changed) {
        const uint8_t *after_pool = file->pool.bytes + file->pool.size;
        put_bytes(&whole, data, HEADER_SIZE);
        cf_pool_write(&file->pool, &whole);
        put_bytes(&whole, after_pool, (size_t)(file->methods.at - after_pool));
        put_bytes(&whole, methods.data, methods.size);
    }
    free(methods.data);

    if (changed && (methods.failed || whole.failed)) {
        report_skipped(file, NULL, NO_MEMORY);
        free(whole.data);
        return false;
    }
    if (changed)
        *out = (struct classfile_bytes){whole.data, whole.size};
    return changed;
}

bool classfile_rewrite(const uint8_t *data, size_t size, const struct classfile_probes *probes,
                       struct classfile_bytes *out)
{
    struct class_file file = {.probes = probes};
    const char *error = cf_read_class(&file, data, size);
    if (error)
        report_skipped(&file, NULL, error);
    else if (probes->declared)
        declare_methods(&file);
    bool changed = !error && rewrite_class(&file, data, out);

    for (int i = 0; i < SCRATCH_COUNT; i++)
        free(file.scratch[i].data);
    cf_pool_finish(&file.pool);
    return changed;
}
