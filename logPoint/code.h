/* What is read from a method's bytecode and tables. */
#ifndef CODE_H
#define CODE_H

#include "loaded.h"

static inline bool has_line(const struct loaded_method *method, jint line)
{
    for (jint i = 0; i < method->line_count; i++) {
        if (method->lines[i].line_number == line)
            return true;
    }
    return false;
}

/* flow.c: the paths through a method's bytecode. A line can have several entries in the line table.
 * The paths tell which entries start a run of the line, and which only continue a run that has
 * begun. */
struct flow {
    const struct loaded_method *method;
    uint32_t start; /* where a call begins: 0, except in a Kotlin function that can be resumed */
    /* The rest is private. */
    uint32_t state_switch;
    uint8_t *marks; /* by bci */
    uint32_t *pending;
};

/* False, with nothing to finish, if the method has no code or memory ran out. */
bool flow_init(struct flow *flow, const struct loaded_method *method);
void flow_finish(struct flow *flow);

/* Does only a coroutine that is being resumed come to this instruction? */
bool is_for_resuming(const struct flow *flow, jlocation location);

/* Takes the entries of one line, and keeps those that start a run. Returns how many those are. */
size_t keep_line_starts(struct flow *flow, jlocation *entries, size_t count);

#endif
