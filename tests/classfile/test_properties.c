/* Seeded random methods. Each is assembled twice, with and without probes, by code that shares no
 * logic with the rewriter, which must turn the one into the other byte for byte. */
#include "../unit/unit.h"
#include "all_probes.h"
#include "bytecode.h"
#include "sample.h"

enum {
    SEEDS = 2000,
    MAX_STEPS = 120,
    TARGETS = 4,
    FIRST_LINE = 10
};

enum kind {
    NOP,
    IINC,
    WIDE,
    BRANCH,
    FAR_JUMP,
    TABLE,
    LOOKUP,
    RETURN,
    NEW,
    INVOKE,
    KIND_COUNT
};

struct step {
    enum kind kind;
    uint32_t targets[TARGETS]; /* numbers of steps */
    bool starts_line, has_frame;
    uint32_t calls_before, calls_after; /* the sizes of its probes */
};

struct program {
    uint32_t count, entry_calls;
    struct step steps[MAX_STEPS];
    uint32_t offsets[2][MAX_STEPS + 1]; /* without probes, and with them */
};

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static uint64_t random_state;

static uint32_t below(size_t limit)
{
    random_state = random_state * 6364136223846793005u + 1442695040888963407u;
    return (uint32_t)((random_state >> 33) % limit);
}

static void generate(struct program *program, uint64_t seed)
{
    random_state = seed;
    *program = (struct program){.count = 1 + below(MAX_STEPS)};
    program->entry_calls = 1 + below(4);
    for (uint32_t i = 0; i < program->count; i++) {
        struct step *step = &program->steps[i];
        step->kind = i + 1 == program->count ? RETURN : below(KIND_COUNT);
        for (int j = 0; j < TARGETS; j++)
            step->targets[j] = below(program->count);
        step->starts_line = i == 0 || below(3) == 0;
        step->has_frame = below(5) == 0;
        step->calls_before = step->kind == RETURN || step->kind == INVOKE ? below(8) : 0;
        step->calls_after = step->kind == NEW || step->kind == INVOKE ? below(8) : 0;
    }
}

static void put_calls(struct buffer *out, uint32_t count)
{
    while (count-- > 0)
        put_bytes(out, (uint8_t[]){OP_INVOKESTATIC, 0, C_COUNT + 5}, 3);
}

static void put_switch(struct buffer *out, const struct step *step, const uint32_t *offsets)
{
    uint32_t from = out->size;
    put_u1(out, step->kind == TABLE ? OP_TABLESWITCH : OP_LOOKUPSWITCH);
    while (out->size % 4)
        put_u1(out, 0);
    put_u4(out, offsets[step->targets[0]] - from);
    if (step->kind == TABLE)
        put_u4(out, 1);
    put_u4(out, TARGETS - 1);
    for (int i = 1; i < TARGETS; i++) {
        if (step->kind == LOOKUP)
            put_u4(out, i);
        put_u4(out, offsets[step->targets[i]] - from);
    }
}

static void put_step(struct buffer *out, const struct step *step, const uint32_t *offsets)
{
    const struct reader plain[KIND_COUNT] = {
        [NOP] = BYTES(0),
        [IINC] = BYTES(OP_IINC, 0, OP_RETURN),
        [WIDE] = BYTES(OP_WIDE, OP_IINC, 0, 0, OP_GOTO, OP_NEW),
        [BRANCH] = BYTES(OP_IFEQ),
        [FAR_JUMP] = BYTES(OP_GOTO_W),
        [RETURN] = BYTES(OP_RETURN),
        [NEW] = BYTES(OP_NEW, 0, C_SUPERCLASS),
        [INVOKE] = BYTES(OP_INVOKESPECIAL, 0, C_CONSTRUCTOR),
    };
    uint32_t distance = offsets[step->targets[0]] - (uint32_t)out->size;
    put_bytes(out, plain[step->kind].at, plain[step->kind].left);
    if (step->kind == BRANCH)
        put_u2(out, distance);
    else if (step->kind == FAR_JUMP)
        put_u4(out, distance);
    else if (step->kind == TABLE || step->kind == LOOKUP)
        put_switch(out, step, offsets);
}

/* The first pass finds the offsets that the second needs. */
static void put_code(struct buffer *out, struct program *program, bool probed)
{
    uint32_t *offsets = program->offsets[probed];
    for (int pass = 0; pass < 2; pass++) {
        out->size = 0;
        put_calls(out, probed * program->entry_calls);
        for (uint32_t i = 0; i < program->count; i++) {
            offsets[i] = out->size;
            put_calls(out, probed * program->steps[i].calls_before);
            put_step(out, &program->steps[i], offsets);
            put_calls(out, probed * program->steps[i].calls_after);
        }
        offsets[program->count] = out->size;
    }
}

/* An empty frame, or at a `new` one whose stack holds that uninitialised object. */
static void put_frame(struct buffer *out, uint32_t delta, bool at_new, uint32_t offset)
{
    if (delta < 64) {
        put_u1(out, at_new ? 64 + delta : delta);
    } else {
        put_u1(out, at_new ? 247 : 251);
        put_u2(out, delta);
    }
    if (at_new) {
        put_u1(out, 8);
        put_u2(out, offset);
    }
}

static void put_table(struct buffer *out, int name, const struct program *program,
                      const uint32_t *offsets)
{
    put_u2(out, name);
    size_t start = out->size;
    put_space(out, 6);
    uint32_t count = 0, previous = UINT32_MAX;
    for (uint32_t i = 0; i < program->count; i++) {
        const struct step *step = &program->steps[i];
        if (name == C_FRAMES ? !step->has_frame : !step->starts_line)
            continue;
        count++;
        uint32_t from = i == 0 ? 0 : offsets[i];
        if (name == C_FRAMES) {
            put_frame(out, offsets[i] - previous - 1, step->kind == NEW, offsets[i]);
            previous = offsets[i];
        } else if (name == C_LINES) {
            put_u4(out, from << 16 | (FIRST_LINE + i));
        } else {
            put_u4(out, from << 16 | (offsets[program->count] - from));
            put_bytes(out, (uint8_t[]){0, C_X, 0, C_INT, 0, 0}, 6);
        }
    }
    patch(out, start, 4, out->size - start - 4);
    patch(out, start + 4, 2, count);
}

static struct buffer assemble(struct program *program, bool probed,
                              const struct classfile_bytes *actual)
{
    const uint32_t *offsets = program->offsets[probed];
    struct buffer code = {0}, handlers = {0}, tables = {0};
    put_code(&code, program, probed);
    put_u2(&handlers, 1);
    put_u2(&handlers, offsets[program->steps[0].targets[1]]);
    put_u2(&handlers, offsets[program->count]);
    put_u4(&handlers, offsets[program->steps[0].targets[2]] << 16 | C_SUPERCLASS);
    put_u2(&tables, 4);
    for (int name = C_LINES; name <= C_FRAMES; name++)
        put_table(&tables, name, program, offsets);

    struct sample sample = {
        .max_stack = MAX_STEPS,
        .max_locals = 1,
        .code = {.at = code.data, .left = code.size},
        .handlers = {.at = handlers.data, .left = handlers.size},
        .attributes = {.at = tables.data, .left = tables.size},
    };
    if (actual)
        assert_method(actual->data, actual->size, &sample);
    struct buffer whole = sample_class(&sample);
    free(code.data);
    free(handlers.data);
    free(tables.data);
    return whole;
}

static void call(struct classfile_site *site, uint32_t count)
{
    while (count-- > 0)
        classfile_call(site, "H", "h", "()V");
}

static const struct step *step_at(const struct program *program, const struct classfile_site *site)
{
    uint32_t i = 0, line = 0;
    for (;; i++) {
        assert_true(i < program->count);
        line = program->steps[i].starts_line ? FIRST_LINE + i : line;
        if (program->offsets[0][i] == site->bci)
            break;
    }
    assert_int_equal(classfile_line(site), line);
    return &program->steps[i];
}

static void on_entry(void *program, struct classfile_site *site)
{
    call(site, ((struct program *)program)->entry_calls);
}

static void before(void *program, struct classfile_site *site)
{
    call(site, step_at(program, site)->calls_before);
}

static void after(void *program, struct classfile_site *site)
{
    call(site, step_at(program, site)->calls_after);
}

static void check_places(void *context, const struct classfile_method *method,
                         const struct classfile_place *places, size_t count)
{
    const struct program *program = context;
    assert_int_equal(count, program->count);
    for (uint32_t offset = 0, i = 0; offset < program->offsets[1][count]; offset++) {
        i += offset == program->offsets[1][i + 1];
        assert_int_equal(classfile_original_bci(places, count, offset), program->offsets[0][i]);
    }
    function_called();
}

static void every_offset_follows_its_instruction(void **state)
{
    struct program program;
    struct classfile_probes probes = {
        .context = &program,
        .on_entry = on_entry,
        .on_return = before,
        .before_invoke = before,
        .after_invoke = after,
        .on_new = after,
        .rewritten = check_places,
    };
    for (int seed = 0; seed < SEEDS; seed++) {
        generate(&program, seed);
        free(assemble(&program, true, NULL).data);
        struct buffer in = assemble(&program, false, NULL);
        struct classfile_bytes out;
        expect_function_call(check_places);
        assert_true(classfile_rewrite(in.data, in.size, &probes, &out));
        free(assemble(&program, true, &out).data);
        free(in.data);
        free(out.data);
    }
}

/* A valid constructor with a site of every kind. */
static struct buffer busy_class(void)
{
    return sample_class(&(struct sample){
        .name = "<init>",
        .max_stack = 4,
        .max_locals = 1,
        .code = BYTES(OP_ALOAD_0, OP_INVOKESPECIAL, 0, C_CONSTRUCTOR, OP_ICONST_0, OP_ANEWARRAY, 0,
                      C_SUPERCLASS, OP_ICONST_0, OP_NEW, 0, C_SUPERCLASS, OP_DUP, OP_INVOKESPECIAL,
                      0, C_CONSTRUCTOR, OP_AASTORE, OP_GOTO, 0, 3, OP_RETURN),
        .attributes = BYTES(0, 1, 0, C_FRAMES, 0, 0, 0, 3, 0, 1, 20),
    });
}

static void damage_never_spreads(void **state)
{
    struct program program;
    for (int seed = 0; seed < 10 * SEEDS; seed++) {
        generate(&program, seed);
        struct buffer in = seed % 8 ? busy_class() : assemble(&program, false, NULL);
        /* Cut to size, so that AddressSanitizer sees a read past the end. */
        uint8_t *damaged = malloc(in.size);
        memcpy(damaged, in.data, in.size);
        for (uint32_t hits = 1 + below(3); hits > 0; hits--)
            damaged[in.size - 1 - below(1 + below(in.size))] =
                below(2) ? below(256) : below(C_COUNT);
        LLVMFuzzerTestOneInput(damaged, in.size);
        free(damaged);
        free(in.data);
    }
}

/* The linker sends the allocations here. The one that counts this down to zero fails. */
static long countdown;

void *__real_malloc(size_t size);
void *__real_calloc(size_t count, size_t size);
void *__real_realloc(void *old, size_t size);

void *__wrap_malloc(size_t size)
{
    return --countdown == 0 ? NULL : __real_malloc(size);
}

void *__wrap_calloc(size_t count, size_t size)
{
    return --countdown == 0 ? NULL : __real_calloc(count, size);
}

void *__wrap_realloc(void *old, size_t size)
{
    return --countdown == 0 ? NULL : __real_realloc(old, size);
}

static void ignore_places(void *context, const struct classfile_method *method,
                          const struct classfile_place *places, size_t count)
{
}

static void out_of_memory(void *context, const char *class_name,
                          const struct classfile_method *method, const char *reason)
{
    assert_string_equal(reason, "out of memory");
    function_called();
}

static void each_failed_allocation_is_reported(void **state)
{
    struct buffer in = busy_class();
    struct classfile_probes probes = all_probes("H");
    probes.rewritten = ignore_places;
    probes.skipped = out_of_memory;
    struct classfile_bytes out;
    countdown = 0;
    assert_true(classfile_rewrite(in.data, in.size, &probes, &out));
    free(out.data);
    long allocations = -countdown;
    assert_true(allocations > 10);
    for (long failing = 1; failing <= allocations; failing++) {
        expect_function_call(out_of_memory);
        countdown = failing;
        assert_false(classfile_rewrite(in.data, in.size, &probes, &out));
    }

    struct classfile_rename renames[] = {{"T", "U"}, {0}};
    countdown = 0;
    assert_true(classfile_rename(in.data, in.size, renames, &out));
    free(out.data);
    for (long failing = -countdown; failing > 0; failing--) {
        countdown = failing;
        assert_false(classfile_rename(in.data, in.size, renames, &out));
    }
    free(in.data);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_offset_follows_its_instruction),
        cmocka_unit_test(damage_never_spreads),
        cmocka_unit_test(each_failed_allocation_is_reported),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
