/* Checked calls into the JVM, and chores that need one. */
#ifndef AGENT_JVM_H
#define AGENT_JVM_H

#include <jvmti.h>
#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

/* For an agent with no struct agent, once, in Agent_OnLoad: gives its name to messages. */
bool agent_init(JavaVM *vm, const char *name);

/* False if a JVMTI call failed. The first failure of each call is logged, with its source text. */
#define AGENT_OK(call) agent_check((call), #call)
bool agent_check(jvmtiError error, const char *call);
/* "JVMTI_ERROR_WRONG_PHASE". Calls no JVM function, so any callback may use it. */
const char *agent_error_name(jvmtiError error);

/* False if a JNI call left an exception, which is then cleared and logged once. */
bool agent_check_jni(JNIEnv *jni, const char *doing);

/* Calls a Java method by name: a static one of the class, which must return an object, or one of
 * the object, which may also return boolean, int or long. The class may then be NULL. With neither,
 * or if anything is thrown, the result is zero: so calls can be chained and checked once. */
jvalue agent_call(JNIEnv *jni, const char *class_name, jobject object, const char *method,
                  const char *descriptor, ...);
/* A string's text in modified UTF-8, or NULL for null. The caller frees it. */
char *agent_string(JNIEnv *jni, jstring string);

/* SetEventNotificationMode for all threads and each event of a list, which ends with 0. An error
 * names the event. The events of virtual threads are passed over unless the environment has their
 * capability. */
bool agent_set_events(jvmtiEnv *jvmti, jvmtiEventMode mode, const jvmtiEvent *events);

/* AddCapabilities. If the JVM refuses, the error names the capability, and what may help. */
bool agent_add_capabilities(jvmtiEnv *jvmti, const jvmtiCapabilities *wanted);
/* GetEnv, unless *jvmti is set already; then agent_add_capabilities and SetEventCallbacks, either
 * of which NULL leaves out. */
bool agent_set_up_env(JavaVM *vm, jvmtiEnv **jvmti, const jvmtiCapabilities *capabilities,
                      const jvmtiEventCallbacks *callbacks);
/* "can_tag_objects" for 0, and so on by the bits of jvmtiCapabilities. NULL after the last. */
const char *agent_capability_name(int bit);

/* A new environment that can tag objects, or NULL. DisposeEnvironment drops all its tags at once.
 */
jvmtiEnv *agent_tag_env(JNIEnv *jni);

#ifdef __cplusplus
}
#endif

#endif
