/* A piece of machine code, and the formats in which it is written. No writer calls the JVM. */
#ifndef CODE_H
#define CODE_H

#include "agent.h"

#include <jvmticmlr.h> /* after jvmti.h, which it needs and does not include */

struct method {
    char *class_signature, *name, *descriptor;
    char *generic, *source; /* either may be NULL */
    jvmtiLineNumberEntry *lines;
    jint line_count;
    int index; /* in the code's table */
};

struct code {
    const void *address;
    jint size;
    const char *stub;           /* its name; NULL for a Java method */
    struct agent_table methods; /* by jmethodID: the compiled one, then those inlined into it */
    const jvmtiCompiledMethodLoadRecordHeader *records;
    const PCStackInfo *pcs; /* each describes the instructions that end at its pc */
    jint pc_count;
};

/* Finds a method, or adds one with no names yet. NULL if memory ran out. */
static inline struct method *code_add_method(struct code *code, jmethodID id)
{
    int count = (int)agent_table_count(&code->methods);
    struct method *method = agent_table_put(&code->methods, &id, sizeof(jmethodID), sizeof *method);
    if (method && !method->name)
        method->index = count;
    return method;
}

static inline const struct method *code_method(const struct code *code, jmethodID id)
{
    return agent_table_find(&code->methods, &id, sizeof(jmethodID));
}

/* 0 if it is not known. */
static inline jint code_line(const struct method *method, jint bci)
{
    return agent_line_at(method->lines, method->line_count, bci < 0 ? 0 : bci); /* -1: on entry */
}

struct writer {
    const char *default_file;
    bool wants_stubs, wants_frames, wants_lines;
    void (*load)(struct agent_text *out, const struct code *code);
    void (*unload)(struct agent_text *out, const void *address, jint size); /* or NULL */
};

extern const struct writer text_writer, json_writer, perfmap_writer, jitdump_writer;

/* Is this a system that has perf? If not, says so. */
bool perf_check(void);
/* Writes the file's header, and shows the file to perf until jitdump_end. */
void jitdump_begin(void);
void jitdump_end(void);

#endif
