#include "sample.h"

#include "../unit/unit.h"
#include "pool.h"

static void put_list(struct buffer *out, struct reader list)
{
    if (list.left)
        put_bytes(out, list.at, list.left);
    else
        put_u2(out, 0);
}

static void put_pool(struct buffer *out, const char *method_name)
{
    const char *texts[] = {"Code",
                           "LineNumberTable",
                           "LocalVariableTable",
                           "LocalVariableTypeTable",
                           "StackMapTable",
                           "RuntimeVisibleTypeAnnotations",
                           "RuntimeVisibleAnnotations",
                           "Ljdk/internal/vm/annotation/IntrinsicCandidate;",
                           "T",
                           "java/lang/Object",
                           "x",
                           "I",
                           "<init>",
                           "()V",
                           method_name};
    static const uint8_t others[][3] = {
        {TAG_CLASS, C_T},
        {TAG_CLASS, C_OBJECT},
        {TAG_NAME_AND_TYPE, C_X, C_INT},
        {TAG_NAME_AND_TYPE, C_INIT, C_VOID},
        {TAG_FIELD, C_THIS_CLASS, C_X_INT},
        {TAG_FIELD, C_SUPERCLASS, C_X_INT},
        {TAG_METHOD, C_SUPERCLASS, C_INIT_VOID},
        {TAG_STRING, C_X},
    };
    put_u2(out, C_COUNT);
    for (size_t i = 0; i < sizeof texts / sizeof *texts; i++) {
        put_u1(out, TAG_UTF8);
        put_u2(out, strlen(texts[i]));
        put_bytes(out, texts[i], strlen(texts[i]));
    }
    for (size_t i = 0; i < sizeof others / sizeof *others; i++) {
        put_u1(out, others[i][0]);
        put_u2(out, others[i][1]);
        if (others[i][2])
            put_u2(out, others[i][2]);
    }
}

static void put_after_pool(struct buffer *out, const struct sample *sample)
{
    const uint16_t outline[] = {
        0x21,   C_THIS_CLASS,         C_SUPERCLASS, 0,         /* class */
        1,      sample->field_access, C_X,          C_INT,  0, /* field */
        1,      sample->access,       C_NAME,       C_VOID, sample->annotations.left ? 2 : 1,
        C_CODE,
    };
    for (size_t i = 0; i < sizeof outline / sizeof *outline; i++)
        put_u2(out, outline[i]);
    put_u4(out, 0);
    size_t start = out->size;
    put_u2(out, sample->max_stack);
    put_u2(out, sample->max_locals);
    put_u4(out, sample->code.left);
    put_bytes(out, sample->code.at, sample->code.left);
    put_list(out, sample->handlers);
    put_list(out, sample->attributes);
    patch(out, start - 4, 4, out->size - start);

    if (sample->annotations.left) {
        put_u2(out, C_ANNOTATIONS);
        put_u4(out, sample->annotations.left);
        put_list(out, sample->annotations);
    }
    put_u2(out, 0);
}

struct buffer sample_class(const struct sample *sample)
{
    struct buffer out = {0};
    put_u4(&out, 0xCAFEBABE);
    put_u4(&out, 52);
    put_pool(&out, sample->name ? sample->name : "run");
    put_after_pool(&out, sample);
    assert_false(out.failed);
    return out;
}

void assert_method(const uint8_t *data, size_t size, const struct sample *expected)
{
    struct buffer tail = {0};
    put_after_pool(&tail, expected);
    assert_true(size > tail.size);
    assert_memory_equal(data + size - tail.size, tail.data, tail.size);
    free(tail.data);
}
