/* Finds the uses that need no probe, because the trace is the same without:
 *
 * - that of a value which has just been stamped. No instruction between may be able to run other
 *   code, as by loading a class, or to synchronise with another thread, as a field's access can.
 *   Then both uses may as well have happened at the time of the first;
 * - that of the receiver, unless R records are written. The exit stamps it later anyway. */
#ifndef USES_H
#define USES_H

#include "classfile.h"

/* What is known before the next instruction. A value is named after a local that holds it. */
struct uses {
    bool spares_receiver;
    uint8_t targets[(UINT16_MAX + 1) / 8]; /* a bit for each bci to which a jump leads */
    uint32_t next_bci;
    uint64_t stack;   /* the names in its top eight slots, a byte each, from the top down */
    uint64_t stamped; /* a bit for each name */
};

/* At a method's entry, which stamps the arguments. */
void uses_begin(struct uses *uses, const struct classfile_site *site, bool spares_receiver);
/* Before each instruction. `kinds` has an L for each operand that it uses; those that need no
 * probe lose it. */
void uses_step(struct uses *uses, const struct classfile_site *site, char *kinds);

#endif
