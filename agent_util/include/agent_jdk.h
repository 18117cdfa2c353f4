/* Differences between JDKs. The JVMTI specification fixes the numbers and layouts of what JDK 21
 * added, so a build with the headers of 11 or 17 uses them too, and lacks nothing on a newer JVM.
 */
#ifndef AGENT_JDK_H
#define AGENT_JDK_H

#include <jvmti.h>
#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

#define AGENT_EVENT_VIRTUAL_THREAD_START ((jvmtiEvent)87)
#define AGENT_EVENT_VIRTUAL_THREAD_END ((jvmtiEvent)88)

/* The running JVM's feature release: 8, 11, 17 and so on. */
int agent_java_version(jvmtiEnv *jvmti);

/* Adds can_support_virtual_threads. False, and no error, on a JVM that has none. */
bool agent_add_virtual_threads(jvmtiEnv *jvmti);

/* SetEventCallbacks, with VirtualThreadStart and VirtualThreadEnd given apart. */
jvmtiError agent_set_callbacks(jvmtiEnv *jvmti, const jvmtiEventCallbacks *callbacks,
                               jvmtiEventThreadStart virtual_start,
                               jvmtiEventThreadEnd virtual_end);

/* The virtual thread that a platform thread is carrying, as a local reference, or NULL. It takes
 * the capability above, and HotSpot's extension for it. */
jthread agent_mounted_thread(jvmtiEnv *jvmti, jthread carrier);

/* Is the collector ZGC or Shenandoah? Live phase only. */
bool agent_concurrent_collector(void);

/* The JVM's flags, with a space before and after each, or NULL if the heap is too full to read
 * them. The text lasts for good. Live phase only. */
const char *agent_jvm_flags(jvmtiEnv *jvmti, JNIEnv *jni);

#ifdef __cplusplus
}
#endif

#endif
