/* Small methods, and the exact bytes or answers that the rewriter owes for them. */
#include "../unit/unit.h"
#include "rewriter.h"
#include "sample.h"

enum {
    NOP = 0,
    POP = 87,
    IADD = 96,
    IDIV = 108,
    FDIV = 110,
    ALOAD_1 = 43,
    ASTORE_0 = 75
};

/* A probe's first call adds six constants, and the last of them is the method. */
#define CALL OP_INVOKESTATIC, 0, C_COUNT + 5

static struct {
    const char *reason;
    bool whole_class;
    struct classfile_method method;
} seen;

static void skipped(void *context, const char *class_name, const struct classfile_method *method,
                    const char *reason)
{
    seen.reason = reason;
    seen.whole_class = !method;
}

static void call(void *context, struct classfile_site *site)
{
    classfile_call(site, "H", "h", "()V");
}

/* With nothing expected, the class must stay as it is. */
static void check(struct sample sample, struct classfile_probes probes,
                  const struct sample *expected)
{
    struct buffer in = sample_class(&sample);
    struct classfile_bytes out = {0};
    seen.reason = NULL;
    probes.skipped = skipped;
    assert_int_equal(classfile_rewrite(in.data, in.size, &probes, &out), expected != NULL);
    if (expected)
        assert_method(out.data, out.size, expected);
    free(in.data);
    free(out.data);
}

static void check_skipped(struct sample sample, struct classfile_probes probes, const char *reason)
{
    check(sample, probes, NULL);
    assert_non_null(seen.reason);
    assert_string_equal(seen.reason, reason);
    assert_false(seen.whole_class);
}

static void push_each_size(void *context, struct classfile_site *site)
{
    static const int32_t values[] = {-1, 5, 6, -128, 128, -32768, 32768, 32768};
    for (size_t i = 0; i < sizeof values / sizeof *values; i++)
        classfile_push_int(site, values[i]);
    classfile_call(site, "H", "h", "(IIIIIIII)V");
}

static void ints_take_the_shortest_form_and_share_constants(void **state)
{
    check((struct sample){.code = BYTES(OP_RETURN)},
          (struct classfile_probes){.on_entry = push_each_size},
          &(struct sample){.max_stack = 8,
                           .code = BYTES(OP_ICONST_M1, OP_ICONST_0 + 5, OP_BIPUSH, 6, OP_BIPUSH,
                                         0x80, OP_SIPUSH, 0, 0x80, OP_SIPUSH, 0x80, 0, OP_LDC,
                                         C_COUNT, OP_LDC, C_COUNT, CALL + 1, OP_RETURN)});
}

static void pass_int(void *context, struct classfile_site *site)
{
    classfile_push_int(site, 0);
    classfile_call(site, "H", "h", "(I)V");
}

static void a_full_stack_takes_only_an_entry_probe(void **state)
{
    struct sample deep = {.max_stack = 65535, .code = BYTES(OP_RETURN)};
    check(deep, (struct classfile_probes){.on_entry = pass_int},
          &(struct sample){.max_stack = 65535, .code = BYTES(OP_ICONST_0, CALL, OP_RETURN)});
    check_skipped(deep, (struct classfile_probes){.on_return = pass_int},
                  "the operand stack would be deeper than 65535 slots");
}

static void pass_holder(void *context, struct classfile_site *site)
{
    classfile_push_holder(site);
    classfile_call(site, "H", "h", "(Ljava/lang/Object;)V");
}

static void temporaries_must_fit(void **state)
{
    check_skipped((struct sample){.max_locals = 65533, .code = BYTES(OP_AASTORE)},
                  (struct classfile_probes){.on_store = pass_holder},
                  "there would be more than 65535 local variables");
}

static void code_may_grow_to_the_limit(void **state)
{
    static uint8_t nops[65533];
    static const uint8_t probed[65535] = {CALL};
    struct classfile_probes probes = {.on_entry = call};
    check((struct sample){.code = {.at = nops, .left = 65532}}, probes,
          &(struct sample){.code = {.at = probed, .left = 65535}});
    check_skipped((struct sample){.code = {.at = nops, .left = 65533}}, probes,
                  "the code would be longer than 65535 bytes");
}

static void only_push(void *context, struct classfile_site *site)
{
    classfile_push_string(site, context);
}

static void only_pop(void *context, struct classfile_site *site)
{
    classfile_call(site, "H", "h", "(I)I");
}

static void a_faulty_probe_is_refused(void **state)
{
    static char long_text[65537];
    memset(long_text, 'x', sizeof long_text - 1);
    const char *unbalanced = "a probe does not leave the stack as it found it";
    struct sample sample = {.code = BYTES(OP_RETURN)};
    check_skipped(sample, (struct classfile_probes){"x", .on_entry = only_push}, unbalanced);
    check_skipped(sample, (struct classfile_probes){.on_entry = only_pop}, unbalanced);

    struct buffer in = sample_class(&sample);
    struct classfile_rename renames[] = {{"T", long_text}, {0}};
    assert_false(classfile_rename(in.data, in.size, renames, &(struct classfile_bytes){0}));
    free(in.data);
}

static void malformed_code_is_named(void **state)
{
    const struct sample samples[] = {
        {.name = "empty"},
        {.code = BYTES(202)},
        {.code = BYTES(OP_RETURN), .attributes = BYTES(0, 1, 0, C_FRAMES, 0, 0, 0, 3, 0, 1, 1)},
        {.code = BYTES(OP_RETURN), .handlers = BYTES(0, 1, 0, 0, 0, 1, 0, 1, 0, 0)},
        {.code = BYTES(OP_RETURN), .attributes = BYTES(0, 1, 0, C_COUNT, 0, 0, 0, 0)},
        {.code = BYTES(OP_SIPUSH, 0)},
        {.code = BYTES(OP_WIDE, NOP, 0, 0)},
        {.code = BYTES(OP_GOTO, 0, 1)},
        {.code = BYTES(OP_GOTO, 0, 3)},
        {.code = BYTES(OP_GOTO, 0xff, 0xff)},
        {.code = BYTES(OP_LOOKUPSWITCH, 0, 0, 0, 0, 0, 0, 0, 0xff, 0xff, 0xff, 0xff)},
        {.code = BYTES(OP_INVOKESTATIC, 0, C_STRING)},
        {.code = BYTES(OP_RETURN), .handlers = BYTES(0, 1, 0, 0, 0, 2, 0, 0, 0, 0)},
        {.code = BYTES(OP_RETURN), .attributes = BYTES(0, 1, 0, C_LINES, 0, 0, 0, 2, 0, 1)},
    };
    for (size_t i = 0; i < sizeof samples / sizeof *samples; i++)
        check_skipped(samples[i],
                      (struct classfile_probes){.on_entry = call, .before_invoke = call},
                      "malformed code");
}

static void a_damaged_class_is_skipped_whole(void **state)
{
    struct buffer in = sample_class(&(struct sample){.code = BYTES(OP_RETURN)});
    struct classfile_probes probes = {.on_entry = call, .skipped = skipped};
    struct classfile_bytes out;
    for (size_t size = 0; size < in.size; size++) {
        seen.whole_class = false;
        assert_false(classfile_rewrite(in.data, size, &probes, &out));
        assert_true(seen.whole_class);
        assert_string_equal(seen.reason, "malformed class file");
    }
    assert_int_equal(in.data[10], TAG_UTF8);
    in.data[13] = 0; /* the first byte of that text */
    assert_false(classfile_rewrite(in.data, in.size, &probes, &out));
    assert_string_equal(seen.reason, "malformed class file");
    in.data[10] = 2; /* the first constant's tag */
    assert_false(classfile_rewrite(in.data, in.size, &probes, &out));
    assert_string_equal(seen.reason, "unknown kind of constant");
    free(in.data);
}

static void type_annotations_go_and_unknown_attributes_stay(void **state)
{
    check((struct sample){.code = BYTES(OP_RETURN),
                          .attributes = BYTES(0, 2, 0, C_TYPE_ANNOTATIONS, 0, 0, 0, 2, 0, 0, 0, C_X,
                                              0, 0, 0, 1, 42)},
          (struct classfile_probes){.on_entry = call},
          &(struct sample){.code = BYTES(CALL, OP_RETURN),
                           .attributes = BYTES(0, 1, 0, C_X, 0, 0, 0, 1, 42)});
}

static void an_empty_finalizer_stays_empty(void **state)
{
    check_skipped((struct sample){.name = "finalize", .code = BYTES(OP_RETURN)},
                  (struct classfile_probes){.on_entry = call},
                  "a probe in an empty finalizer would make objects finalizable");
}

static void a_frame_may_not_hide_this_from_the_handler(void **state)
{
    struct sample sample = {
        .name = "<init>",
        .max_stack = 1,
        .max_locals = 1,
        .code = BYTES(OP_ALOAD_0, OP_INVOKESPECIAL, 0, C_CONSTRUCTOR, OP_RETURN),
        .attributes = BYTES(0, 1, 0, C_FRAMES, 0, 0, 0, 9, 0, 1, 255, 0, 0, 0, 0, 0, 0),
    };
    check_skipped(sample, (struct classfile_probes){.on_throw = call},
                  "a stack map frame hides the uninitialised this");
}

static bool look_only(void *context, const struct classfile_method *method)
{
    seen.method = *method;
    return false;
}

static struct classfile_method describe(struct sample sample)
{
    check(sample, (struct classfile_probes){.select = look_only, .on_entry = call}, NULL);
    assert_null(seen.reason);
    return seen.method;
}

#define GET(field) OP_GETFIELD, 0, field
#define PUT(field) OP_PUTFIELD, 0, field

static void simple_methods_cannot_throw(void **state)
{
    const struct sample samples[] = {
        {.code = BYTES(OP_ALOAD_0, GET(C_OWN_FIELD), OP_IRETURN)},
        {.code = BYTES(OP_ALOAD_0, OP_ICONST_0, PUT(C_OWN_FIELD), OP_RETURN)},
        {.code = BYTES(OP_ALOAD_0, OP_DUP, GET(C_OWN_FIELD), OP_ICONST_0, IADD, PUT(C_OWN_FIELD),
                       OP_RETURN)},
        {.code = BYTES(OP_LDC, C_STRING, POP, OP_RETURN)},
        {.code = BYTES(OP_ICONST_0, OP_IFEQ, 0, 4, FDIV, OP_RETURN)},
        {.access = ACC_STATIC,
         .field_access = ACC_STATIC,
         .code = BYTES(OP_GETSTATIC, 0, C_OWN_FIELD, OP_IRETURN)},
    };
    for (size_t i = 0; i < sizeof samples / sizeof *samples; i++)
        assert_true(describe(samples[i]).cannot_throw);
}

static void other_methods_may_throw(void **state)
{
    const struct sample samples[] = {
        {.code = BYTES(ALOAD_1, GET(C_OWN_FIELD), OP_IRETURN)},
        {.code = BYTES(ALOAD_1, OP_ALOAD_0, PUT(C_OWN_FIELD), OP_RETURN)},
        {.code = BYTES(OP_ALOAD_0, GET(C_OTHER_FIELD), OP_IRETURN)},
        {.code = BYTES(OP_ALOAD_0, GET(C_OWN_FIELD), GET(C_OWN_FIELD), OP_IRETURN)},
        {.code = BYTES(ALOAD_1, ASTORE_0, OP_ALOAD_0, GET(C_OWN_FIELD), OP_IRETURN)},
        {.code = BYTES(ALOAD_1, OP_GOTO, 0, 4, OP_ALOAD_0, GET(C_OWN_FIELD), OP_IRETURN)},
        {.access = ACC_STATIC, .code = BYTES(OP_ALOAD_0, GET(C_OWN_FIELD), OP_IRETURN)},
        {.field_access = ACC_STATIC, .code = BYTES(OP_ALOAD_0, GET(C_OWN_FIELD), OP_IRETURN)},
        {.field_access = ACC_STATIC, .code = BYTES(OP_GETSTATIC, 0, C_OWN_FIELD, OP_IRETURN)},
        {.field_access = ACC_FINAL,
         .code = BYTES(OP_ALOAD_0, OP_ICONST_0, PUT(C_OWN_FIELD), OP_RETURN)},
        {.access = ACC_SYNCHRONIZED, .code = BYTES(OP_RETURN)},
        {.code = BYTES(OP_LDC, C_SUPERCLASS, OP_RETURN)},
        {.code = BYTES(IDIV, OP_IRETURN)},
        {.code = BYTES(OP_GOTO, 0, 0)},
        {.code = BYTES(OP_INVOKESTATIC, 0, C_CONSTRUCTOR, OP_RETURN)},
    };
    for (size_t i = 0; i < sizeof samples / sizeof *samples; i++)
        assert_false(describe(samples[i]).cannot_throw);
}

/* An annotation whose one value is an array of an enum constant and a nested annotation. */
#define NESTED 0, C_X, 0, 1, 0, C_X, '[', 0, 2, 'e', 0, C_X, 0, C_X, '@', 0, C_INTRINSIC, 0, 0

static void intrinsics_are_known_by_their_annotation(void **state)
{
    struct sample sample = {.code = BYTES(OP_RETURN), .annotations = BYTES(0, 1, NESTED)};
    assert_false(describe(sample).intrinsic);
    sample.annotations = BYTES(0, 2, NESTED, 0, C_INTRINSIC, 0, 0);
    assert_true(describe(sample).intrinsic);
}

static void a_class_name_may_hold_a_parenthesis(void **state)
{
    const char *descriptor = "(J[[DLa)b;Z)D";
    assert_int_equal(cf_call_effect(descriptor).pops, 5);
    assert_int_equal(cf_call_effect(descriptor).pushes, 2);
    assert_string_equal(cf_result_type(descriptor), "D");
}

static void renaming_replaces_whole_texts_only(void **state)
{
    struct buffer in = sample_class(&(struct sample){.name = "run"});
    struct buffer expected = sample_class(&(struct sample){.name = "gallop"});
    struct classfile_rename renames[] = {{"java/lang", "no"}, {"run", "gallop"}, {0}};
    struct classfile_bytes out;
    assert_true(classfile_rename(in.data, in.size, renames, &out));
    assert_int_equal(out.size, expected.size);
    assert_memory_equal(out.data, expected.data, out.size);
    assert_false(classfile_rename(in.data, 20, renames, &out));
    free(in.data);
    free(expected.data);
    free(out.data);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ints_take_the_shortest_form_and_share_constants),
        cmocka_unit_test(a_full_stack_takes_only_an_entry_probe),
        cmocka_unit_test(temporaries_must_fit),
        cmocka_unit_test(code_may_grow_to_the_limit),
        cmocka_unit_test(a_faulty_probe_is_refused),
        cmocka_unit_test(malformed_code_is_named),
        cmocka_unit_test(a_damaged_class_is_skipped_whole),
        cmocka_unit_test(type_annotations_go_and_unknown_attributes_stay),
        cmocka_unit_test(an_empty_finalizer_stays_empty),
        cmocka_unit_test(a_frame_may_not_hide_this_from_the_handler),
        cmocka_unit_test(simple_methods_cannot_throw),
        cmocka_unit_test(other_methods_may_throw),
        cmocka_unit_test(intrinsics_are_known_by_their_annotation),
        cmocka_unit_test(a_class_name_may_hold_a_parenthesis),
        cmocka_unit_test(renaming_replaces_whole_texts_only),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
