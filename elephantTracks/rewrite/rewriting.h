/* What the files that put in a class's probes share. */
#ifndef REWRITING_H
#define REWRITING_H

#include "record/types.h"

enum {
    HIDDEN_CLASS = 2 /* a flag of ClassLoader.defineClass0 */
};

/* What uses.c knows before the next instruction. A value is named after a local that holds it. */
struct uses {
    bool spares_receiver;
    uint8_t targets[(UINT16_MAX + 1) / 8]; /* a bit for each bci to which a jump leads */
    uint32_t next_bci;
    uint64_t stack;   /* the names in its top eight slots, a byte each, from the top down */
    uint64_t stamped; /* a bit for each name */
};

/* The context of one class's probes. */
struct rewriting {
    const struct instrument_load *load;
    struct type *type; /* NULL for a new class, until it has shown a method and so its name */
    uint32_t method;   /* the id of the one in hand */
    uint32_t callee;   /* the id of the native method that the call in hand reaches, or 0 */
    bool has_frame;    /* it gets M and E */
    struct uses uses;
};

/* emit.c: the pieces that probes are made of. */

/* classfile_push_argument or classfile_push_operand. */
typedef void emit_push(struct classfile_site *site, size_t index);

bool member_is(struct classfile_member member, const char *class_name, const char *name);

/* Calls a method of Hook.java. The second pushes its last argument first. */
void emit_call(struct classfile_site *site, const char *name, const char *descriptor);
void emit_call_with(struct classfile_site *site, const char *name, const char *descriptor,
                    uint32_t last);

/* A use of each reference among the values from `first` on. */
void emit_uses(struct classfile_site *site, const char *kinds, size_t first, emit_push *push);
/* The entry of a method with these values, of which the first is the receiver if it has one. */
void emit_entry(struct classfile_site *site, uint32_t method, bool is_static, const char *kinds,
                emit_push *push);

/* natives.c, for any thread: gives a native method an id and a line among the type's members,
 * unless it has them. */
void natives_declare(struct type *type, bool is_boot, const struct classfile_method *method);
/* Declares those of a boot class that was loaded before the agent could see it. */
void natives_declare_loaded(jclass klass, struct type *type);

/* The id of the native method that an instruction is sure to call, or 0. */
uint32_t natives_callee(const struct type *caller, const struct classfile_site *site);

/* uses.c: at a method's entry, which stamps the arguments. */
void uses_begin(struct uses *uses, const struct classfile_site *site, bool spares_receiver);
/* Before each instruction. `kinds` has an L for each operand that it uses; those that need no
 * probe lose it. */
void uses_step(struct uses *uses, const struct classfile_site *site, char *kinds);

/* invokes.c. The context is a struct rewriting. */
classfile_probe invokes_before, invokes_after;
/* Is this a method whose stores are recorded where it is called? */
bool invokes_is_store(struct classfile_member method);

/* probes.c: all the callbacks but `skipped` and `grown`. */
struct classfile_probes probes_for(struct rewriting *rewriting);

#endif
