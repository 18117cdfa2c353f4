/* Gives methods their MethodParameters attribute (JVMS 4.7.24). */
#include "rewriter.h"

#define ATTRIBUTE "MethodParameters"

struct classfile_parameters {
    const struct pool *pool;
    struct buffer *out;
};

static uint16_t index_of(const struct pool *pool, const char *text)
{
    for (uint32_t index = 1; index < pool->count; index++) {
        const char *there = cf_pool_text(pool, index);
        if (there && strcmp(there, text) == 0)
            return (uint16_t)index;
    }
    return 0;
}

void classfile_add_parameter(struct classfile_parameters *list, const char *name, uint16_t access)
{
    put_u2(list->out, *name ? index_of(list->pool, name) : 0);
    put_u2(list->out, access);
}

/* Copies one method, with the attribute after its others if the source knows its parameters. */
static void copy_method(const struct pool *pool, struct reader *in, uint16_t attribute,
                        classfile_parameter_source *source, void *context, struct buffer *out)
{
    const uint8_t *start = in->at;
    read_u2(in); /* access */
    const char *name = cf_pool_text(pool, read_u2(in));
    const char *descriptor = cf_pool_text(pool, read_u2(in));
    const uint8_t *attribute_count = in->at;
    size_t count_at = out->size + (size_t)(in->at - start);
    bool has_it = !find_attribute(pool, in, ATTRIBUTE).failed;
    put_bytes(out, start, (size_t)(in->at - start));
    if (has_it)
        return;

    struct buffer list = {0};
    source(context, name, descriptor, &(struct classfile_parameters){pool, &list});
    if (list.size > 0) {
        patch(out, count_at, 2, load_u2(attribute_count) + 1u);
        put_u2(out, attribute);
        put_u4(out, 1 + list.size);
        put_u1(out, list.size / 4);
        put_bytes(out, list.data, list.size);
    }
    out->failed |= list.failed;
    free(list.data);
}

bool classfile_restore_parameters(const uint8_t *data, size_t size,
                                  classfile_parameter_source *source, void *context,
                                  struct classfile_bytes *out)
{
    struct class_file file = {0};
    struct buffer copy = {0};
    uint16_t attribute = cf_read_class(&file, data, size) ? 0 : index_of(&file.pool, ATTRIBUTE);
    if (attribute) {
        struct reader in = file.methods;
        uint32_t count = read_u2(&in);
        put_bytes(&copy, data, (size_t)(in.at - data));
        while (count-- > 0)
            copy_method(&file.pool, &in, attribute, source, context, &copy);
        put_bytes(&copy, in.at, in.left);
    }
    cf_pool_finish(&file.pool);

    if (copy.failed || copy.size <= size) {
        free(copy.data);
        return false;
    }
    *out = (struct classfile_bytes){copy.data, copy.size};
    return true;
}
