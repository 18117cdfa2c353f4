/* The blocks that are older than the agent, which no probe has seen. */
#ifndef OLDER_H
#define OLDER_H

#include "agent.h"

/* Walks the heap once, and puts the blocks that its objects own into the ledger. The probes must be
 * recording already. False if direct buffers may be missing, as when there are very many. */
bool add_older_blocks(JNIEnv *jni);

#endif
