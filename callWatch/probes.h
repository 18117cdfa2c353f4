/* The instructions that callWatch adds to a watched method. callWatch.c shows them as Java. */
#ifndef PROBES_H
#define PROBES_H

#include "watch.h"

/* Returns the probes for a run with these conditions, which must last until watch_stop. */
const struct classfile_probes *probes_for(const struct agent_path *conditions);

#endif
