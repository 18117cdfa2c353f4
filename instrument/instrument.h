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
 * in the middle of the program's work, and a refusal would break the program. */
#ifndef INSTRUMENT_H
#define INSTRUMENT_H

#include "agent.h"
#include "classfile.h"

/* Defines and initialises the hook class the first time, and returns a global reference to it.
 * What it names of the JDK's internals (see stubs/) is renamed to suit the running JVM. */
jclass instrument_define_hook(JNIEnv *jni);
/* Its name, for classfile_call: java/lang/JvmtiHook_ and the agent's name. */
const char *instrument_hook_name(void);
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

/* Answers that event with the rewritten class, if the filter lets any of it through. */
void instrument_rewrite(JNIEnv *jni, const struct agent_filter *filter,
                        const struct classfile_probes *probes, const struct instrument_load *load);

/* Does the class pass the filter, and is it one that may be rewritten? */
bool instrument_selects_class(const struct agent_filter *filter, const char *name);
/* For a select callback: does the method pass the filter, and can it take a probe safely? */
bool instrument_selects(const struct agent_filter *filter, const struct classfile_method *method);

/* May the JVM run code of its own in place of this method, and so pass its probes by? */
bool instrument_is_intrinsic(const struct classfile_method *method);

/* Sends the loaded classes that pass the filter through ClassFileLoadHook again, from their
 * original bytes. With the event enabled, this puts probes in; probes->skipped hears of classes
 * that the JVM refuses. With the event disabled and NULL for probes, it takes them out.
 * A call that is already running goes on with the code that it started with. So an old probe can
 * fire at any time, even during a later start: agent_enter does not tell it that start is done. */
bool instrument_retransform(JNIEnv *jni, const struct agent_filter *filter,
                            const struct classfile_probes *probes);

#endif
