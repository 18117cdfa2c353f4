/* A loaded class's constants and methods, as JVMTI gives them, and what is read from those. */
#ifndef LOADED_H
#define LOADED_H

#include <classfile_constants.h>

#include "agent.h"
#include "bytecode.h"
#include "pool.h"

/* A part that a method lacks is empty: a native method has no code, javac -g:none gives no lines,
 * and the variables need can_access_local_variables. */
struct loaded_method {
    jmethodID id;
    char *name, *descriptor;
    jint modifiers;
    struct reader code;
    jvmtiLineNumberEntry *lines;
    jvmtiLocalVariableEntry *variables;
    jint line_count, variable_count;
    const struct loaded_class *owner;
};

/* What the JVM does not give is empty. A class whose name is not known has no methods. */
struct loaded_class {
    char *name;
    struct pool pool;
    struct agent_text pool_bytes;
    struct loaded_method *methods;
    jint method_count;
};

/* For a prepared class. Needs can_get_bytecodes, can_get_constant_pool and can_get_line_numbers. */
void loaded_class_init(struct loaded_class *code, jvmtiEnv *jvmti, jclass klass);
void loaded_class_finish(struct loaded_class *code, jvmtiEnv *jvmti);

/* Steps through the instructions. Start from {0}. False after the last one. */
bool loaded_next_instruction(const struct loaded_method *method, struct instruction *instruction);
/* The field or method that an instruction names. Its texts are empty if it names none. */
struct classfile_member loaded_member_of(const struct loaded_method *method,
                                         const struct instruction *instruction);

/* Has the compiler written this method only to call another overload? */
bool loaded_is_bridge(const struct loaded_method *method);
/* Is it a static method that Scala or Kotlin has written to call its namesake in an object? */
bool loaded_is_forwarder(const struct loaded_method *method);

/* overloads.c: methods by their name. GetMethodID would need a whole descriptor, and initialise the
 * class.
 *
 * Searches the class, then its superclasses, then its interfaces. Returns all overloads in the
 * first class that has any, and then those that this class inherits. The start of a descriptor
 * narrows them: "add", "add(I" and "add(II)V" are all names. `nearest` gets the most similar name
 * there is, or NULL. The caller frees both. A caller that suggests no name passes NULL. */
jmethodID *loaded_find_overloads(jvmtiEnv *jvmti, JNIEnv *jni, jclass klass, const char *name,
                                 jint *count, char **nearest);

#endif
