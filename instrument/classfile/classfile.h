/* Inserts probes into a class file: bytes in, bytes out. Knows nothing of JVMTI.
 *
 * The caller describes its probes as callbacks. Each is told about one site in a method and
 * answers with the classfile_push_* and classfile_call functions, or with nothing. A probe is
 * straight-line code that leaves the operand stack as it found it.
 *
 * Names are the class file's own: modified UTF-8, with slashes. They last until
 * classfile_rewrite returns. Nothing here is global, so threads may rewrite at the same time. */
#ifndef CLASSFILE_H
#define CLASSFILE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct classfile_bytes {
    uint8_t *data;
    size_t size;
};

struct classfile_method {
    const char *class_name;
    const char *name;
    const char *descriptor;
    uint16_t access;
    uint32_t code_size;
    bool intrinsic;    /* annotated as one that the JIT may replace (JDK 9 and later) */
    bool cannot_throw; /* every call returns: no loop, call, lock or instruction that can fail */
};

/* One place where a probe may go. */
struct classfile_site {
    const struct classfile_method *method;
    uint32_t bci; /* in the original code */
};

struct classfile_probes {
    void *context;

    /* Asked first, once for each method that has code. False leaves the method as it is. */
    bool (*select)(void *context, const struct classfile_method *method);

    /* Before the first instruction, outside every handler. A jump to offset 0 does not run it. */
    void (*on_entry)(void *context, struct classfile_site *site);
    /* Before each return instruction. */
    void (*on_return)(void *context, struct classfile_site *site);

    /* A selected method stays as it was. With a NULL method, the whole class does, and
     * class_name is NULL too if the bytes are so damaged that they give none. */
    void (*skipped)(void *context, const char *class_name, const struct classfile_method *method,
                    const char *reason);
};

void classfile_push_int(struct classfile_site *site, int32_t value);
void classfile_push_string(struct classfile_site *site, const char *text);
/* Calls a static method of a class. */
void classfile_call(struct classfile_site *site, const char *class_name, const char *name,
                    const char *descriptor);

/* True if any probe went in; the caller then frees out->data. */
bool classfile_rewrite(const uint8_t *data, size_t size, const struct classfile_probes *probes,
                       struct classfile_bytes *out);

struct classfile_rename {
    const char *from;
    const char *to;
};

/* Copies a class with each text constant that equals a `from` replaced. The list ends with {0}.
 * False if the class is malformed or memory ran out; otherwise the caller frees out->data. */
bool classfile_rename(const uint8_t *data, size_t size, const struct classfile_rename *renames,
                      struct classfile_bytes *out);

#endif
