/* What every agent that rewrites bytecode needs: a Java class for its probes to call, and the way
 * between ClassFileLoadHook and the rewriter. Live phase only.
 *
 * The hook class is the agent's Hook.java, which the build compiles into the library. It is
 * defined in java.lang, the one package that every loader and module can see. It must have
 *
 *     static Class<?> findFrom(ClassLoader loader) throws ClassNotFoundException
 *
 * which calls Class.forName(Hook.class.getName(), false, loader) with its own probes turned off.
 * That is called once for each loader. Otherwise a probe would be the first to ask the loader,
 * in the middle of the program's work, and a refusal would break the program.
 *
 * Hook may extend a class HookBase, which is compiled with it. Probes call both through Hook. */
#ifndef INSTRUMENT_H
#define INSTRUMENT_H

#include "agent.h"
#include "classfile.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Defines and initialises the hook class the first time, and returns a global reference to it.
 * What it names of the JDK's internals (see stubs/) is renamed to suit the running JVM. */
jclass instrument_define_hook(JNIEnv *jni);
/* Retransforms the hook class. The JVM drops the compiled code that has it inlined, and forgets
 * which of its branches have been taken. */
void instrument_renew_hook(void);
/* Its name, for classfile_call: java/lang/JvmtiHook_ and the agent's name. */
const char *instrument_hook_name(void);
/* Is this the hook class of any agent? */
bool instrument_is_hook(const char *class_name);
/* RegisterNatives for the hook class, without the warning that the JVM would print. */
bool instrument_register_natives(JNIEnv *jni, jclass hook, const JNINativeMethod *natives,
                                 jint count);

/* The arguments of a ClassFileLoadHook event. */
struct instrument_load {
    jobject loader;
    const char *name;
    jint size;
    const unsigned char *data;
    jint *new_size;
    unsigned char **new_data;
};

/* Answers the event with the class and its probes, unless the class is to stay as it is. */
void instrument_rewrite(JNIEnv *jni, const struct agent_filter *filter,
                        const struct classfile_probes *probes, const struct instrument_load *load);

/* classfile_rewrite, for a class that never comes to ClassFileLoadHook. Like the function
 * above, it keeps frames small, and skips a method that probes would make too long for the JIT. */
bool instrument_rewrite_bytes(const unsigned char *data, size_t size,
                              const struct classfile_probes *probes, struct classfile_bytes *out);
/* From now on such a method gets its probes too, and runs interpreted. This is for an agent whose
 * results would be wrong, and not just incomplete, without them. */
void instrument_probe_at_any_cost(void);

/* Does the class pass the filter, and is it one that may be rewritten? */
bool instrument_selects_class(const struct agent_filter *filter, const char *name);
/* For a select callback: does the method pass the filter, and can it take a probe safely? */
bool instrument_selects(const struct agent_filter *filter, const struct classfile_method *method);

/* May the JVM run code of its own in place of this method, and so pass its probes by? */
bool instrument_is_intrinsic(const struct classfile_method *method);

/* Sends the loaded classes that pass the filter through ClassFileLoadHook again, from their
 * original bytes. With the event enabled, this puts probes in; probes->skipped is told of those
 * that the JVM refuses. With the event disabled and NULL for probes, it takes them out. It works in
 * batches, tells of its progress, and fails if the user cancels an attach. A class that a loader of
 * the program's own has not linked yet is retransformed when the program links it. A call that is
 * already running goes on with the code that it started with. So an old probe can fire at any time,
 * even during a later start: agent_enter does not tell it that start is done. */
bool instrument_retransform(JNIEnv *jni, const struct agent_filter *filter,
                            const struct classfile_probes *probes);

/* HotSpot never frees some of the memory of each retransformation. So probes that are in every
 * class may stay there, dormant, between a stop and the next start. `kind` tells apart an agent's
 * sets of probes.
 *
 * Call this function at a stop, with a kind other than 0. False if the probes have to be taken out
 * all the same. */
bool instrument_leave_dormant(int kind);
/* Call this at each start, before the event is enabled; the kind is 0 if there is a filter. True if
 * probes of this kind are dormant: the retransformation then passes over the classes that have
 * them, and the agent keeps what it knows of those. Dormant probes of another kind are taken
 * out. */
bool instrument_wake(JNIEnv *jni, int kind);

#ifdef __cplusplus
}
#endif

#endif
