/* A loaded class's constants and methods, as JVMTI gives them, and what is read from those. */
#ifndef CODE_H
#define CODE_H

#include <classfile_constants.h>

#include "agent.h"
#include "bytecode.h"
#include "pool.h"

/* A part that a method lacks is empty: a native method has no code, javac -g:none gives no lines.
 */
struct method {
    jmethodID id;
    char *name, *descriptor;
    jint modifiers;
    struct reader code;
    jvmtiLineNumberEntry *lines;
    jvmtiLocalVariableEntry *variables;
    jint line_count, variable_count;
    const struct class_code *owner;
};

/* What the JVM does not give is empty. A class whose name is not known has no methods. */
struct class_code {
    char *name;
    struct pool pool;
    struct agent_text pool_bytes;
    struct method *methods;
    jint method_count;
};

void class_code_init(struct class_code *code, jvmtiEnv *jvmti, jclass klass);
void class_code_finish(struct class_code *code, jvmtiEnv *jvmti);
void release_variables(jvmtiEnv *jvmti, jvmtiLocalVariableEntry *table, jint count);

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

/* flow.c: the paths through a method's bytecode. A line can have several entries in the line table.
 * The paths tell which entries start a run of the line, and which only continue a run that has
 * begun. */
struct flow {
    const struct method *method;
    uint32_t start; /* where a call begins: 0, except in a Kotlin function that can be resumed */
    /* The rest is private. */
    uint32_t state_switch;
    uint8_t *marks; /* by bci */
    uint32_t *pending;
};

/* False, with nothing to finish, if the method has no code or memory ran out. */
bool flow_init(struct flow *flow, const struct method *method);
void flow_finish(struct flow *flow);

/* Does only a coroutine that is being resumed come to this instruction? */
bool is_for_resuming(const struct flow *flow, jlocation location);

/* Takes the entries of one line, and keeps those that start a run. Returns how many those are. */
size_t keep_line_starts(struct flow *flow, jlocation *entries, size_t count);

/* Can execution go on from this instruction to the one that follows it in the code? */
bool falls_through(const struct instruction *instruction);

/* locals.c: adds the variables in scope in this thread's top frame: a line for each, or members of
 * a JSON object. False if the method has no table of local variables; the function then adds only
 * `this` and the arguments. */
bool write_locals(struct agent_text *out, jvmtiEnv *jvmti, JNIEnv *jni, jmethodID method,
                  jlocation location);

#endif
