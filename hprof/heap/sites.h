/* heap=sites, and the allocation traces of heap=dump. allocations does the tracking. */
#ifndef HPROF_SITES_H
#define HPROF_SITES_H

#include "allocations.h"

/* As in the binary record, and in the command that asks for one. */
enum sites_flag {
    SITES_CHANGED = 1, /* only those that have allocated since the last table */
    SITES_BY_ALLOCATED = 2,
};

bool heap_sites_prepare(JavaVM *vm);
bool heap_sites_start(JNIEnv *jni);
void heap_sites_stop(JNIEnv *jni);
void heap_sites_track(bool on);
/* The counts of what was allocated start again from zero.
 * Here and below, `collected` says that a collection has just been forced. */
void heap_sites_clear(JNIEnv *jni, bool collected);

/* The serial of a site's trace. 0 if memory ran out. */
uint32_t heap_sites_trace(const struct allocation_site *site);

/* For the owner of the output. */
void heap_sites_write(JNIEnv *jni, unsigned flags, double cutoff, bool collected);
void heap_sites_write_summary(JNIEnv *jni, bool collected);
void heap_sites_draw(JNIEnv *jni, struct agent_profile *profile);

#endif
