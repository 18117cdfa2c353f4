/* The JDK keeps a count of its direct and mapped buffers, which BufferPoolMXBean shows, and Netty
 * keeps a count of the bytes that it has from Unsafe. Those counters also cover older blocks that
 * have no owner in the heap: a segment of the global arena, or a Netty buffer that was never
 * released and has been collected. */
#ifndef COUNTERS_H
#define COUNTERS_H

#include "agent.h"

/* Adds to a reading what the counters have and the ledger lacks, as older blocks of any size.
 * `has_all_buffers` says that the ledger has all the older direct buffers. */
void add_counted_blocks(struct agent_table *reading, jvmtiEnv *jvmti, JNIEnv *jni,
                        bool has_all_buffers);

#endif
