/* The rest of the process: the JVM's own areas, and the resident size that they are part of. */
#ifndef PROCESS_H
#define PROCESS_H

#include "agent.h"
#include "resident.h"

/* Bytes. Each is 0 if it cannot be known. */
struct process {
    struct resident resident;
    int64_t heap_committed, heap_used;
    int64_t heap_touched;          /* an estimate of the part that is resident */
    int64_t metaspace, code_cache; /* committed */
    bool is_heap_a_file;           /* as ZGC's is, which resident.in_files then includes */
};

/* Finds the JVM's objects that tell these sizes, while the heap has room for them. */
void process_init(jvmtiEnv *jvmti, JNIEnv *jni);
void process_finish(JNIEnv *jni);

struct process process_now(JNIEnv *jni, enum agent_cause cause);

#endif
