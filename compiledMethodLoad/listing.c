/* The two formats that list every inlined frame: the classic text, and JSON. A few seconds of a
 * real program bring a million frames, so a frame is put together without printf. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "code.h"

/* Adds the number, and then one character. */
static void append_number(struct agent_text *out, int64_t number, char after)
{
    char digits[24], *at = digits + sizeof digits;
    *--at = after;
    int64_t rest = llabs(number);
    do
        *--at = (char)('0' + rest % 10);
    while (rest /= 10);
    if (number < 0)
        *--at = '-';
    agent_append(out, at, digits + sizeof digits - at);
}

static const char *generic_of(const struct method *method)
{
    return method->generic ? method->generic : "";
}

static void write_descriptors(struct agent_text *out, const struct code *code)
{
    size_t count = agent_table_count(&code->methods);
    struct agent_text *labels = agent_calloc(count, sizeof *labels);
    if (!labels)
        return;
    for (const struct method *m = agent_table_first(&code->methods); m; m = agent_table_next(m)) {
        agent_line(&labels[m->index], "%s::%s %s %s @", m->class_signature, m->name, m->descriptor,
                   generic_of(m));
        out->failed |= labels[m->index].failed;
    }
    agent_appendf(out, "\nPrinting PC Descriptors\n\n");
    for (const PCStackInfo *pc = code->pcs; pc < code->pcs + code->pc_count && !out->failed; pc++) {
        agent_appendf(out, "PcDescriptor(pc=0x%" PRIxPTR "):\n", (uintptr_t)pc->pc);
        for (jint i = 0; i < pc->numstackframes; i++) {
            const struct agent_text *label = &labels[code_method(code, pc->methods[i])->index];
            agent_append(out, label->bytes, label->size - 1); /* the bci goes on its line */
            append_number(out, pc->bcis[i], '\n');
        }
    }
    for (size_t i = 0; i < count; i++)
        agent_text_finish(&labels[i]);
    free(labels);
}

static void write_text(struct agent_text *out, const struct code *code)
{
    const struct method *method = agent_table_first(&code->methods);
    agent_appendf(out, "\nCompiled method load event\n");
    agent_line(out, "Method name %s %s %s", method->name, method->descriptor, generic_of(method));
    agent_append(out, "\n", 1);
    for (const jvmtiCompiledMethodLoadRecordHeader *at = code->records; at; at = at->next) {
        if (at->kind == JVMTI_CMLR_INLINE_INFO)
            write_descriptors(out, code);
        else if (at->kind == JVMTI_CMLR_DUMMY)
            agent_line(out, "Dummy record detected containing message: %.50s",
                       ((const jvmtiCompiledMethodLoadDummyRecord *)at)->message);
        else
            agent_line(out, "Warning: unrecognized record: kind=%d", (int)at->kind);
    }
}

/* The address is text, because many readers of JSON round a number to 53 bits. */
static void begin_record(struct agent_text *out, const char *type, const void *address, jint size)
{
    char text[24];
    snprintf(text, sizeof text, "0x%" PRIxPTR, (uintptr_t)address);
    agent_json_begin(out, type);
    agent_json_text(out, "address", text);
    agent_json_number(out, "size", size);
}

static void write_method(struct agent_text *out, const struct method *method)
{
    const struct agent_cell cells[] = {
        AGENT_CLASS(method->class_signature),
        AGENT_STRING("method", method->name),
        AGENT_STRING("descriptor", method->descriptor),
        AGENT_STRING("file", method->source),
        {0},
    };
    agent_write_cells(out, NULL, cells);
}

static void write_pc(struct agent_text *out, const struct code *code, const PCStackInfo *pc)
{
    static const char offset[] = "\"offset\":", frames[] = "\"frames\":[";
    agent_json_open(out, NULL, '{');
    agent_append(out, offset, strlen(offset));
    append_number(out, (const char *)pc->pc - (const char *)code->address, ',');
    agent_append(out, frames, strlen(frames));
    for (jint i = 0; i < pc->numstackframes; i++) {
        const struct method *method = code_method(code, pc->methods[i]);
        agent_json_open(out, NULL, '[');
        append_number(out, method->index, ',');
        append_number(out, pc->bcis[i], ',');
        append_number(out, code_line(method, pc->bcis[i]), ']');
    }
    agent_append(out, "]}", 2);
}

static void write_json(struct agent_text *out, const struct code *code)
{
    begin_record(out, code->stub ? "stub" : "load", code->address, code->size);
    if (code->stub) {
        agent_json_text(out, "name", code->stub);
        agent_json_end(out);
        return;
    }
    const struct method *compiled = agent_table_first(&code->methods);
    write_method(out, compiled);
    agent_json_open(out, "inlined", '[');
    for (const struct method *m = agent_table_next(compiled); m; m = agent_table_next(m)) {
        agent_json_open(out, NULL, '{');
        write_method(out, m);
        agent_json_close(out, '}');
    }
    agent_json_close(out, ']');
    agent_json_open(out, "pcs", '[');
    for (jint i = 0; i < code->pc_count; i++)
        write_pc(out, code, &code->pcs[i]);
    agent_json_close(out, ']');
    agent_json_end(out);
}

static void write_json_unload(struct agent_text *out, const void *address, jint size)
{
    begin_record(out, "unload", address, size);
    agent_json_end(out);
}

const struct writer text_writer = {
    .default_file = "compiledMethodLoad.txt",
    .wants_frames = true,
    .load = write_text,
};

const struct writer json_writer = {
    .default_file = "compiledMethodLoad.json",
    .wants_stubs = true,
    .wants_frames = true,
    .wants_lines = true,
    .load = write_json,
    .unload = write_json_unload,
};
