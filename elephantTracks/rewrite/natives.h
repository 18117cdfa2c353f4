/* A native method has no code to put probes in, so its M and E are made where it is called. That
 * needs it to be known when the caller is rewritten: these are the caller's own class's natives,
 * and those of the boot classes loaded so far. Any thread may call these. */
#ifndef NATIVES_H
#define NATIVES_H

#include "record/types.h"

/* Gives a native method an id and a line among the type's members, unless it has them. */
void natives_declare(struct type *type, bool is_boot, const struct classfile_method *method);
/* Declares those of a boot class that was loaded before the agent could see it. */
void natives_declare_loaded(jclass klass, struct type *type);

/* The id of the native method that an instruction is sure to call, or 0. */
uint32_t natives_callee(const struct type *caller, const struct classfile_site *site);

#endif
