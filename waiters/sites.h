/* The stacks at which threads block. Any thread may call these. */
#ifndef SITES_H
#define SITES_H

#include "report.h"

enum {
    MAX_DEPTH = 256,   /* the frames are read onto the blocking thread's own stack */
    MAX_SITES = 50000, /* further stacks share one site, which says so */
};

/* Finds or adds the site of the current thread's frames. The signature is that of the monitor's
 * class: equal ones have one address, which lasts until sites_finish. NULL if memory ran out. */
struct site *sites_find(jvmtiEnv *jvmti, JNIEnv *jni, const char *signature,
                        const jvmtiFrameInfo *frames, size_t count, bool cut);

/* Every site with its time so far, and room for more. The caller frees them. NULL as above. */
struct weighed_site *sites_weigh(size_t room, size_t *count);

void sites_finish(void);

#endif
