/* The way from an agent to the JVM, and back. The generated wrappers call these functions. */
#ifndef RELAY_H
#define RELAY_H

#include "checks/checks.h"

/* Where the present function will return to. */
#define RETURN_ADDRESS __builtin_return_address(0)

/* environments.c */

void environments_init(void);
/* Returns what the agent gets in place of the JVM's new environment. */
jvmtiEnv *environment_create(jvmtiEnv *jvm, const char *library, bool has_forwarders);
/* NULL if the agent has disposed the environment. */
struct environment *environment_of(const jvmtiEnv *jvm);
jvmtiError checked_DisposeEnvironment(struct call *call);
jvmtiError checked_SetEventCallbacks(struct call *call, const jvmtiEventCallbacks *callbacks,
                                     jint size);
jvmtiError checked_RunAgentThread(struct call *call, jthread thread, jvmtiStartFunction function,
                                  const void *argument, jint priority);

/* calls.c */

/* False if the call is refused. */
bool call_begin(struct call *call, const struct function_facts *function, jvmtiEnv *env,
                const void *return_address);

/* Counts a call of JNI, and returns the present thread. NULL if the call is refused. */
struct thread *jni_call_begin(JNIEnv *jni, const char *name, const void *return_address);

/* visits.c */

/* The caller has set the visit's name, environment, callback and is_restricted. */
void visit_begin(struct visit *visit);
void visit_end(const struct visit *visit);
/* The same for an event from the JVM's environment. False if the agent has no callback for it. */
bool event_begin(struct visit *visit, const jvmtiEnv *jvm, jvmtiEvent event);
void event_end(const struct visit *visit);

/* walks.c */

jvmtiError checked_FollowReferences(struct call *call, jint filter, jclass klass, jobject first,
                                    const jvmtiHeapCallbacks *callbacks, const void *data);
jvmtiError checked_IterateThroughHeap(struct call *call, jint filter, jclass klass,
                                      const jvmtiHeapCallbacks *callbacks, const void *data);
jvmtiError checked_IterateOverHeap(struct call *call, jvmtiHeapObjectFilter filter,
                                   jvmtiHeapObjectCallback on_object, const void *data);
jvmtiError checked_IterateOverInstancesOfClass(struct call *call, jclass klass,
                                               jvmtiHeapObjectFilter filter,
                                               jvmtiHeapObjectCallback on_object, const void *data);
jvmtiError checked_IterateOverReachableObjects(struct call *call, jvmtiHeapRootCallback on_root,
                                               jvmtiStackReferenceCallback on_stack,
                                               jvmtiObjectReferenceCallback on_reference,
                                               const void *data);
jvmtiError checked_IterateOverObjectsReachableFromObject(struct call *call, jobject first,
                                                         jvmtiObjectReferenceCallback on_reference,
                                                         const void *data);

/* extensions.c */

void extensions_init(void);
jvmtiError checked_GetExtensionFunctions(struct call *call, jint *count,
                                         jvmtiExtensionFunctionInfo **functions);
jvmtiError checked_SetExtensionEventCallback(struct call *call, jint index,
                                             jvmtiExtensionEvent callback);

#endif
