/* The facts of facts.txt as the checks read them, and the wrappers that generate.py writes. */
#ifndef FACTS_H
#define FACTS_H

#include <jvmti.h>
#include <stdbool.h>

/* jvmti.h may be that of an older JDK, so functions and events go by their numbers. */
enum {
    FUNCTION_COUNT = 156,
    FIRST_EVENT = 50,
    EVENT_COUNT = 39,
};

/* Stands for a function of any type, and is cast back before it is called. */
typedef void (*any_function)(void);

struct function_facts {
    const char *name;   /* NULL for a position that is not in use */
    const char *phases; /* in words: "the start phase or the live phase" */
    const char *needs;  /* capabilities, in words; NULL for none */
    bool is_callback_safe;
    int since;
    any_function wrapper;
};

struct event_facts {
    const char *name;
    const char *needs;
    bool is_restricted;
    any_function wrapper;
};

extern const struct function_facts function_facts[FUNCTION_COUNT]; /* position 1 comes first */
extern const struct event_facts event_facts[EVENT_COUNT];          /* FIRST_EVENT comes first */

/* NULL if there is no such event. */
static inline const struct event_facts *facts_of_event(jvmtiEvent event)
{
    unsigned index = (unsigned)event - FIRST_EVENT;
    return index < EVENT_COUNT && event_facts[index].name ? &event_facts[index] : NULL;
}

const char *phase_name(jvmtiPhase phase);
/* jvmtiEventCallbacks is one pointer for each event, in the order of their numbers. The agent's
 * struct has the size that its own jvmti.h gave it, and may be NULL. */
void copy_callbacks(any_function copy[EVENT_COUNT], const jvmtiEventCallbacks *callbacks,
                    jint size);

/* Puts a wrapper in the place of each function that a JNI table of this JDK has. */
void wrap_jni_functions(jniNativeInterface *table, int jdk);

#endif
