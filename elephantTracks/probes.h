/* Which calls of Hook.java go where. */
#ifndef PROBES_H
#define PROBES_H

#include "instrument.h"
#include "types.h"

enum {
    HIDDEN_CLASS = 2 /* a flag of ClassLoader.defineClass0 */
};

/* The context of one class's probes. */
struct rewriting {
    const struct instrument_load *load;
    struct type *type; /* NULL for a new class, until it has shown a method and so its name */
    uint32_t method;   /* the id of the one in hand */
    uint32_t callee;   /* the id of the native method that the call in hand reaches, or 0 */
    bool has_frame;    /* it gets M and E */
};

/* All the callbacks but `skipped`. */
struct classfile_probes probes_for(struct rewriting *rewriting);

#endif
