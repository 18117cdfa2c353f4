/* Counts the objects that a running program can reach.
 *
 * A forced collection followed by IterateThroughHeap is not enough: the program runs between the
 * two, and the walk visits all that it allocates meanwhile, garbage included. */
#ifndef AGENT_HEAP_H
#define AGENT_HEAP_H

#include <jvmti.h>
#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

struct agent_amount {
    int64_t objects, bytes;
};

static inline void agent_amount_add(struct agent_amount *sum, struct agent_amount amount)
{
    sum->objects += amount.objects;
    sum->bytes += amount.bytes;
}

/* ForceGarbageCollection, tried again for a few seconds until a collection is proved. False if none
 * took place, as under Epsilon. Not in VMDeath, nor under a lock that VMDeath needs. For a
 * collection before each report, set `collects` in the struct agent. */
bool agent_force_collection(JNIEnv *jni);

/* Takes all the loaded classes, and fills in count + 1 amounts: amounts[i + 1] for classes[i], and
 * amounts[0] for the classes that have loaded since they were listed. Stops the program for one
 * walk, and takes nothing from the Java heap.
 *
 * An object that only weak or phantom references lead to does not count. Every class counts as
 * reachable, so force a collection first, which unloads those that are not. */
bool agent_count_reachable(JNIEnv *jni, const jclass *classes, jint count,
                           struct agent_amount *amounts);

/* Is this a class of the dummy objects with which a collector plugs gaps in the heap? A heap walk
 * visits them. Before JDK 19 they are int arrays and Objects, and cannot be told apart. */
bool agent_is_filler(const char *signature);

#ifdef __cplusplus
}
#endif

#endif
