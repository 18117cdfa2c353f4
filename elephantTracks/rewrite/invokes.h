/* The probes around a call, for callees whose work no probe of their own can show: native methods,
 * and those that the JIT replaces. */
#ifndef INVOKES_H
#define INVOKES_H

#include "classfile.h"

/* The context is a struct rewriting. */
classfile_probe invokes_before, invokes_after;

/* Is this a method whose stores are recorded where it is called? */
bool invokes_is_store(struct classfile_member method);

#endif
