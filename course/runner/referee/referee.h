/* What the referee's own files share. */
#ifndef REFEREE_H
#define REFEREE_H

#include <stdbool.h>

#define REFEREE_API JNIEXPORT
#include "answer.h"

/* At exit: looks for writes out of place, and for texts from JNI that were never released. */
void blocks_inspect(void);

#endif
