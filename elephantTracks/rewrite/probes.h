/* Which calls of Hook.java go where. */
#ifndef PROBES_H
#define PROBES_H

#include "emit.h"

/* All the callbacks but `skipped`. */
struct classfile_probes probes_for(struct rewriting *rewriting);

#endif
