/* A loaded class's constants and bytecode, as JVMTI gives them. */
#ifndef CODE_H
#define CODE_H

#include <classfile_constants.h>

#include "agent.h"
#include "bytecode.h"
#include "pool.h"

/* If the JVM does not give the pool, it is empty. */
struct constants {
    char *class_name; /* or NULL */
    struct pool pool;
    struct agent_text bytes;
};

void constants_init(struct constants *constants, jvmtiEnv *jvmti, jclass klass);
void constants_finish(struct constants *constants);

/* A part that a method lacks is empty: a native method has no code, javac -g:none gives no lines.
 */
struct method {
    jmethodID id;
    char *name, *descriptor;
    jint modifiers;
    struct reader code;
    jvmtiLineNumberEntry *lines;
    jint line_count;
    const struct constants *constants;
};

/* False, with nothing to finish, if a redefinition has removed the method. */
bool method_init(struct method *method, jvmtiEnv *jvmti, jmethodID id,
                 const struct constants *constants);
void method_finish(struct method *method, jvmtiEnv *jvmti);

/* Steps through the instructions. Start from {0}. False after the last one. */
bool next_instruction(const struct method *method, struct instruction *instruction);
/* The field or method that an instruction names. Its texts are empty if it names none. */
struct classfile_member member_of(const struct method *method,
                                  const struct instruction *instruction);
bool has_line(const struct method *method, jint line);

/* Has the compiler written this method only to call another overload? */
bool is_bridge(const struct method *method);
/* Is it a static method that Scala or Kotlin has written to call its namesake in an object? */
bool is_forwarder(const struct method *method);

#endif
