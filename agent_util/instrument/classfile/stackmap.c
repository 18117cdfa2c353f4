/* Carries a StackMapTable (JVMS 4.7.4) over to the new code. A probe has no branch, so the old
 * frames only get new offsets, unless the probes have local variables. Each catch-all handler adds
 * a frame at the end. */
#include "rewriter.h"

enum frame_type {
    SAME = 0,      /* plus a delta below 64 */
    ONE_ITEM = 64, /* likewise */
    RESERVED = 128,
    ONE_ITEM_EXTENDED = 247,
    SAME_EXTENDED = 251, /* less the locals chopped, or plus those appended */
    FULL = 255,
};

static struct item read_item(struct code *code, struct reader *in)
{
    struct item item = {.tag = read_u1(in)};
    if (item.tag == ITEM_OBJECT)
        item.operand = read_u2(in);
    else if (item.tag == ITEM_UNINITIALIZED)
        item.operand = (uint16_t)cf_moved_new(code, read_u2(in));
    else if (item.tag > ITEM_UNINITIALIZED)
        code_fail(code, BAD_CODE);
    return item;
}

static void copy_items(struct code *code, struct reader *in, uint32_t count, struct buffer *out)
{
    for (; count > 0 && !in->failed; count--)
        cf_put_item(out, read_item(code, in));
}

/* Takes an extended type, and writes the short form where there is one. */
static void put_frame_start(struct buffer *out, uint32_t type, uint32_t delta)
{
    if (delta < 64 && (type == SAME_EXTENDED || type == ONE_ITEM_EXTENDED)) {
        put_u1(out, (type == SAME_EXTENDED ? SAME : ONE_ITEM) + delta);
    } else {
        put_u1(out, type);
        put_u2(out, delta);
    }
}

static void copy_frame_items(struct code *code, struct reader *in, uint32_t type,
                             struct buffer *out)
{
    if (type == FULL) {
        for (int i = 0; i < 2; i++) { /* the locals, then the stack */
            uint32_t count = read_u2(in);
            put_u2(out, count);
            copy_items(code, in, count, out);
        }
    } else if (type == ONE_ITEM_EXTENDED) {
        copy_items(code, in, 1, out);
    } else if (type > SAME_EXTENDED) {
        copy_items(code, in, type - SAME_EXTENDED, out);
    }
}

/* Writes the frame as a full one, in which the probes' locals follow the method's. */
static void expand_frame(struct code *code, struct reader *in, uint32_t type, uint32_t delta,
                         struct buffer *out)
{
    uint32_t appended = type > SAME_EXTENDED ? type - SAME_EXTENDED : 0;
    if (type == FULL) {
        code->scratch[LOCALS].size = 0;
        appended = read_u2(in);
    } else if (type > ONE_ITEM_EXTENDED && type < SAME_EXTENDED) {
        cf_chop_locals(code, SAME_EXTENDED - type);
    }
    for (; appended > 0 && !in->failed; appended--)
        cf_append_local(code, read_item(code, in));
    put_frame_start(out, FULL, delta);
    cf_put_locals(code, out);
    uint32_t on_stack = type == FULL ? read_u2(in) : type == ONE_ITEM_EXTENDED;
    put_u2(out, on_stack);
    copy_items(code, in, on_stack, out);
}

/* The frame names no local but an uninitialised `this` and the probes' own, so it fits every
 * instruction covered. */
static void put_catch_all_frame(struct code *code, enum phase phase, uint32_t delta,
                                struct buffer *out)
{
    put_frame_start(out, FULL, delta);
    code->scratch[LOCALS].size = 0;
    if (phase == PHASE_PROLOGUE)
        cf_append_local(code, (struct item){ITEM_UNINITIALIZED_THIS, 0});
    cf_put_locals(code, out);
    put_u2(out, 1);
    put_u1(out, ITEM_OBJECT);
    put_u2(out, cf_pool_add_named(&code->file->pool, TAG_CLASS, "java/lang/Throwable"));
}

/* In a constructor, a full frame may drop the uninitialised `this` from local 0 while `this` is on
 * the stack. No catch-all handler could cover such code, so the method is skipped. */
static void check_prologue_frame(struct code *code, uint32_t bci, struct reader frame)
{
    if (code->catch_all[PHASE_PROLOGUE] && cf_is_instruction(code, bci) &&
        cf_phase(code, bci) == PHASE_PROLOGUE &&
        (read_u2(&frame) == 0 || read_u1(&frame) != ITEM_UNINITIALIZED_THIS))
        code_fail(code, "a stack map frame hides the uninitialised this");
}

void cf_write_stack_map(struct code *code, struct reader *in, struct buffer *out)
{
    uint32_t count = read_u2(in);
    put_u2(out, count + !!code->catch_all[PHASE_PROLOGUE] + !!code->catch_all[PHASE_BODY]);

    if (code->own_count)
        cf_start_locals(code);
    /* A frame's delta counts from one past the previous frame. */
    uint32_t old_base = 0;
    uint32_t new_base = 0;
    for (; count > 0 && !in->failed && !code->error; count--) {
        uint32_t type = read_u1(in);
        uint32_t bci = old_base + (type < RESERVED ? type % 64 : read_u2(in));
        if (type < RESERVED)
            type = type < ONE_ITEM ? SAME_EXTENDED : ONE_ITEM_EXTENDED;
        else if (type < ONE_ITEM_EXTENDED)
            code_fail(code, "unknown kind of stack map frame");
        else if (type == FULL)
            check_prologue_frame(code, bci, *in);

        uint32_t offset = cf_moved(code, bci);
        bool keeps_locals = old_base > 0 && (type == SAME_EXTENDED || type == ONE_ITEM_EXTENDED);
        if (code->own_count && !keeps_locals) {
            expand_frame(code, in, type, offset - new_base, out);
        } else {
            put_frame_start(out, type, offset - new_base);
            copy_frame_items(code, in, type, out);
        }
        old_base = bci + 1;
        new_base = offset + 1;
    }

    for (int phase = PHASE_PROLOGUE; phase <= PHASE_BODY; phase++) {
        if (code->catch_all[phase]) {
            put_catch_all_frame(code, phase, code->catch_all[phase] - new_base, out);
            new_base = code->catch_all[phase] + 1;
        }
    }
}
