/* What code lies at an address: a compiled method, or one of the JVM's stubs. */
#ifndef CODE_H
#define CODE_H

#include "agent.h"

/* The callbacks for CompiledMethodLoad, CompiledMethodUnload and DynamicCodeGenerated. */
void JNICALL code_on_method_load(jvmtiEnv *jvmti, jmethodID method, jint size, const void *address,
                                 jint map_length, const jvmtiAddrLocationMap *map,
                                 const void *compile_info);
void JNICALL code_on_method_unload(jvmtiEnv *jvmti, jmethodID method, const void *address);
void JNICALL code_on_stub(jvmtiEnv *jvmti, const char *name, const void *address, jint size);

/* Once those events are enabled: asks the JVM for the code that exists already. */
bool code_replay(jvmtiEnv *jvmti);
void code_forget(void);

struct compiled_method {
    jmethodID id;  /* NULL if the address is in no compiled method */
    bool is_older; /* than the agent's start */
};

struct compiled_method code_method_at(uintptr_t address);

/* A signal handler may call these two. */

/* Does the address lie in the JVM's area for generated code? */
bool code_is_generated(uintptr_t address);
/* The name of a stub, in brackets, or NULL. The text lasts until code_forget. */
const char *code_stub_at(uintptr_t address);

#endif
