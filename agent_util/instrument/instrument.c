/* Which classes and methods get probes, and the answer to ClassFileLoadHook. */
#include <stdlib.h>
#include <string.h>

#include "private.h"

bool instrument_selects_class(const struct agent_filter *filter, const char *name)
{
    /* The JVM depends on the exact frames of Continuation, and lets no agent retransform it. JFR
     * rewrites the JDK's event classes itself, and fails on some when another agent has. */
    static const struct agent_filter left_alone = {
        .include = HOOK_PREFIX ";jdk.internal.vm.Continuation.;jdk.internal.event.*Event.;"
                               "jdk.jfr.events.;jdk.jfr.Event."};
    return !agent_filter_method(&left_alone, name, "") && agent_filter_class(filter, name);
}

bool instrument_selects(const struct agent_filter *filter, const struct classfile_method *method)
{
    /* The JVM ignores an empty finalizer. With a probe, its objects would queue up for it. */
    bool empty_finalizer = method->code_size == 1 && strcmp(method->name, "finalize") == 0 &&
                           strcmp(method->descriptor, "()V") == 0;
    /* Under -Xint, JDK 8 takes the first bytes of this one for a getfield, whatever they are. */
    bool read_as_getter = instrument_java_version == 8 && strcmp(method->name, "get") == 0 &&
                          strcmp(method->class_name, "java/lang/ref/Reference") == 0;
    /* The JVM adds this to a program's JFR event classes. Unless it is empty, JFR takes the class
     * for one that it has instrumented already, and so records none of its events. */
    bool jfr_stub = method->code_size == 1 && strcmp(method->name, "commit") == 0 &&
                    (method->access & JVM_ACC_SYNTHETIC);
    return agent_filter_method(filter, method->class_name, method->name) && !empty_finalizer &&
           !read_as_getter && !jfr_stub;
}

/* The JVM frees the new class with Deallocate, so it must come from Allocate. */
bool instrument_answer(const struct instrument_load *load, const void *data, size_t size)
{
    jvmtiEnv *jvmti = instrument_env;
    unsigned char *copy;
    if (!AGENT_OK((*jvmti)->Allocate(jvmti, (jlong)size, &copy)))
        return false;
    *load->new_data = memcpy(copy, data, size);
    *load->new_size = (jint)size;
    return true;
}

void instrument_probe_at_any_cost(void)
{
    instrument_allows_huge_methods = true;
}

bool instrument_rewrite_bytes(const unsigned char *data, size_t size,
                              const struct classfile_probes *probes, struct classfile_bytes *out)
{
    struct classfile_probes gentle = *probes;
    gentle.small_frames = true;
    gentle.stay_compilable = !instrument_allows_huge_methods;
    return classfile_rewrite(data, size, &gentle, out);
}

void instrument_rewrite(JNIEnv *jni, const struct agent_filter *filter,
                        const struct classfile_probes *probes, const struct instrument_load *load)
{
    /* A loader need not give a name to defineClass. The select callback always has one. */
    if ((load->name && !instrument_selects_class(filter, load->name)) ||
        (!load->loader && instrument_archiving))
        return;
    struct classfile_bytes bytes;
    const char *obstacle = instrument_ask_loader(jni, load->loader);
    if (!obstacle && instrument_rewrite_bytes(load->data, load->size, probes, &bytes)) {
        obstacle = instrument_answer(load, bytes.data, bytes.size) ? NULL : "out of memory";
        free(bytes.data);
    }
    if (obstacle)
        probes->skipped(probes->context, load->name, NULL, obstacle);
}
