/* From an offset in code with probes back to the bci of the class file. The keys are made of names,
 * so a class that is loaded again and again adds nothing. */
#include <string.h>

#include "tracking.h"

struct places {
    size_t count;
    struct classfile_place all[];
};

static struct agent_mutex lock = AGENT_MUTEX_INIT; /* its holder never calls the JVM */
static struct agent_table places;                  /* guarded by lock */

/* The size of the code tells apart the lambdas of a class, versions of a class, and a call that has
 * been running since before the probes went in. */
static struct agent_text key_of(const char *class_name, const char *name, const char *descriptor,
                                uint32_t code_size)
{
    struct agent_text key = {0};
    const char *mark = strstr(class_name, LAMBDA_MARK);
    agent_append(&key, class_name, mark ? (size_t)(mark - class_name) : strlen(class_name));
    for (size_t i = 0; !key.failed && i < key.size; i++)
        if (key.bytes[i] == '/')
            key.bytes[i] = '.';
    agent_appendf(&key, ";%s%s%u", name, descriptor, (unsigned)code_size);
    return key;
}

void places_keep(const struct classfile_method *method, uint32_t code_size,
                 const struct classfile_place *all, size_t count)
{
    struct agent_text key = key_of(method->class_name, method->name, method->descriptor, code_size);
    agent_lock(&lock);
    struct places *kept = key.failed ? NULL : agent_table_find(&places, key.bytes, key.size);
    if (kept)
        agent_table_remove(&places, kept);
    size_t size = sizeof *kept + count * sizeof *all;
    if (!key.failed && (kept = agent_table_put(&places, key.bytes, key.size, size))) {
        kept->count = count;
        memcpy(kept->all, all, count * sizeof *all);
    }
    agent_unlock(&lock);
    agent_text_finish(&key);
}

/* The key of a method as its code is now. */
static struct agent_text key_of_loaded(const struct agent_method *method, jmethodID id)
{
    jvmtiEnv *jvmti = tracking_env;
    jlocation first, last;
    jvmtiError error = (*jvmti)->GetMethodLocation(jvmti, id, &first, &last);
    return key_of(method->class_name, method->name, method->descriptor,
                  error == JVMTI_ERROR_NONE ? (uint32_t)last + 1 : 0);
}

int32_t places_original_bci(const struct agent_frame *frame, jmethodID id)
{
    if (frame->bci < 0)
        return frame->bci;
    struct agent_text key = key_of_loaded(frame->method, id);
    agent_lock(&lock);
    const struct places *kept = key.failed ? NULL : agent_table_find(&places, key.bytes, key.size);
    int32_t bci =
        kept ? (int32_t)classfile_original_bci(kept->all, kept->count, frame->bci) : frame->bci;
    agent_unlock(&lock);
    agent_text_finish(&key);
    return bci;
}

bool places_has_probes(const struct agent_method *method, jmethodID id)
{
    struct agent_text key = key_of_loaded(method, id);
    agent_lock(&lock);
    bool is_known = !key.failed && agent_table_find(&places, key.bytes, key.size);
    agent_unlock(&lock);
    agent_text_finish(&key);
    return is_known;
}

void places_forget(void)
{
    agent_lock(&lock);
    agent_table_finish(&places);
    agent_unlock(&lock);
}
