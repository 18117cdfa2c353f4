/* Every kind of probe at every site, each passing a label that says what the rewriter told it. */
#ifndef ALL_PROBES_H
#define ALL_PROBES_H

#include "classfile.h"

/* The probes call the static methods of a class shaped like Recorder.java. */
struct classfile_probes all_probes(char *hook_class);

#endif
