#include "unit.h"

#include <string.h>

#include "code.h"

#define OUTER ((jmethodID)&ids[0])
#define INNER ((jmethodID)&ids[1])

static char ids[2];
static const char instructions[] = "0123456789abcdef";
static jvmtiLineNumberEntry lines[] = {{4, 21}, {0, 20}};
static jmethodID stack[] = {INNER, OUTER};
static PCStackInfo pcs[] = {
    {(void *)&instructions[3], 1, &stack[1], (jint[]){-1}},
    {(void *)&instructions[9], 2, &stack[0], (jint[]){5, 2}},
};
static jvmtiCompiledMethodLoadRecordHeader strange = {.kind = 9};
static jvmtiCompiledMethodLoadDummyRecord dummy = {{JVMTI_CMLR_DUMMY, 1, 0, &strange}, "hello"};
static jvmtiCompiledMethodLoadRecordHeader inlining = {JVMTI_CMLR_INLINE_INFO, 1, 0, &dummy.header};

static struct agent_text written(const struct writer *writer)
{
    struct code code = {instructions, 16, .records = &inlining, .pcs = pcs, .pc_count = 2};
    *code_add_method(&code, OUTER) =
        (struct method){"Lp/A;", "run\n", "()V", NULL, "A.java", lines, 2, 0};
    *code_add_method(&code, INNER) =
        (struct method){"LB;", "get", "()I", "<T>()I", "B.java", lines, 2, 1};
    struct agent_text out = {0};
    writer->load(&out, &code);
    agent_table_finish(&code.methods);
    return out;
}

static void text_is_classic(void **state)
{
    struct agent_text out = written(&text_writer), wanted = {0};
    agent_appendf(&wanted,
                  "\nCompiled method load event\nMethod name run\\u000a ()V \n\n"
                  "\nPrinting PC Descriptors\n\n"
                  "PcDescriptor(pc=%p):\nLp/A;::run\\u000a ()V  @-1\n"
                  "PcDescriptor(pc=%p):\nLB;::get ()I <T>()I @5\nLp/A;::run\\u000a ()V  @2\n"
                  "Dummy record detected containing message: hello\n"
                  "Warning: unrecognized record: kind=9\n",
                  pcs[0].pc, pcs[1].pc);
    assert_string_equal(out.bytes, wanted.bytes);
    agent_text_finish(&out);
    agent_text_finish(&wanted);
}

static void json_frames_are_method_bci_and_line(void **state)
{
    agent_output_open(NULL, AGENT_JSON);
    struct agent_text out = written(&json_writer);
    assert_string_equal(strstr(out.bytes, "\"pcs\""),
                        "\"pcs\":[{\"offset\":3,\"frames\":[[0,-1,20]]},"
                        "{\"offset\":9,\"frames\":[[1,5,21],[0,2,20]]}]}\n");
    agent_text_finish(&out);
}

static void a_map_line_is_one_line(void **state)
{
    struct agent_text out = written(&perfmap_writer);
    assert_string_equal(strchr(out.bytes, ' '), " 10 p.A.run\\u000a\n");
    agent_text_finish(&out);
}

static const char *expect_line(const char *at, int offset, uint32_t line, const char *file)
{
    const char *address = instructions + offset;
    assert_memory_equal(at, &address, 8);
    assert_memory_equal(at + 8, &line, 4);
    assert_string_equal(at + 16, file);
    return at + 17 + strlen(file);
}

static void a_dumped_line_starts_where_the_previous_one_ends(void **state)
{
    struct agent_text out = written(&jitdump_writer);
    assert_memory_equal(out.bytes + 24, &(uint64_t){3}, 8);
    const char *at = expect_line(out.bytes + 32, 0, 20, "p/A.java");
    at = expect_line(at, 3, 21, "B.java");
    at = expect_line(at, 16, 21, "B.java");
    assert_string_equal(at + 56, "p.A.run\\u000a");
    assert_memory_equal(out.bytes + out.size - 16, instructions, 16);
    agent_text_finish(&out);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(text_is_classic),
        cmocka_unit_test(json_frames_are_method_bci_and_line),
        cmocka_unit_test(a_map_line_is_one_line),
        cmocka_unit_test(a_dumped_line_starts_where_the_previous_one_ends),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
