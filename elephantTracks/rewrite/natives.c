/* A native method has no code to put probes in, so its M and E are made where it is called. That
 * needs it to be known when the caller is rewritten: these are the caller's own class's natives,
 * and those of the boot classes loaded so far. */
#include <classfile_constants.h>
#include <stdlib.h>
#include <string.h>

#include "rewriting.h"

struct native {
    uint32_t id;
    bool may_be_overridden;
};

static struct agent_mutex lock = AGENT_MUTEX_INIT;
static struct agent_table natives;

/* Those that the format exempts, and those within which the current thread or stack changes. */
static const struct agent_filter traced = {
    .exclude = "java.lang.Object.getClass;java.lang.Object.wait;java.lang.Object.notify;"
               "*newInstance0;*getCallerClass;java.lang.invoke.MethodHandle.;"
               "java.lang.invoke.VarHandle.;java.lang.Thread.setCurrentThread;"
               "java.lang.VirtualThread.;jdk.internal.vm.Continuation.",
};

/* `scope` is the id of the declaring class, or 0 for any boot class. */
static struct native *look_up(uint32_t scope, struct classfile_member method, bool adds)
{
    struct agent_text key = {0};
    agent_appendf(&key, "%x %s.%s%s", scope, method.class_name, method.name, method.descriptor);
    struct native *native = key.failed ? NULL
                            : adds ? agent_table_put(&natives, key.bytes, key.size, sizeof *native)
                                   : agent_table_find(&natives, key.bytes, key.size);
    agent_text_finish(&key);
    return native;
}

void natives_declare(struct type *type, bool is_boot, const struct classfile_method *method)
{
    struct classfile_member member = {method->class_name, method->name, method->descriptor};
    agent_lock(&lock);
    struct native *native = look_up(is_boot ? 0 : type->id, member, true);
    if (native && !native->id) {
        native->id = names_method(&type->members, method);
        native->may_be_overridden = !(method->access & (JVM_ACC_PRIVATE | JVM_ACC_FINAL)) &&
                                    !(method->class_access & JVM_ACC_FINAL);
    }
    agent_unlock(&lock);
}

static void declare_if_native(struct type *type, struct classfile_method method, jmethodID handle)
{
    jint access;
    char *name, *descriptor;
    if (!AGENT_OK((*jvmti)->GetMethodModifiers(jvmti, handle, &access)) ||
        !(access & JVM_ACC_NATIVE) ||
        !AGENT_OK((*jvmti)->GetMethodName(jvmti, handle, &name, &descriptor, NULL)))
        return;
    method.name = name;
    method.descriptor = descriptor;
    method.access = access;
    natives_declare(type, true, &method);
    agent_release(jvmti, name);
    agent_release(jvmti, descriptor);
}

void natives_declare_loaded(jclass klass, struct type *type)
{
    jint count, access;
    jmethodID *methods;
    if (!AGENT_OK((*jvmti)->GetClassModifiers(jvmti, klass, &access)) ||
        !AGENT_OK((*jvmti)->GetClassMethods(jvmti, klass, &count, &methods)))
        return;
    char *name = agent_class_name(jvmti, klass);
    for (jint i = 0; name && i < count; i++)
        declare_if_native(type, (struct classfile_method){name, .class_access = access},
                          methods[i]);
    free(name);
    agent_release(jvmti, methods);
}

uint32_t natives_callee(const struct type *caller, const struct classfile_site *site)
{
    struct classfile_member callee = site->member;
    if (!callee.class_name)
        return 0;
    bool is_array = *callee.class_name == '[';
    if (is_array)
        callee.class_name = "java/lang/Object";
    agent_lock(&lock);
    const struct native *native = look_up(0, callee, false);
    if (!native && strcmp(callee.class_name, site->method->class_name) == 0)
        native = look_up(caller->id, callee, false);
    agent_unlock(&lock);

    bool dispatches = site->opcode == JVM_OPC_invokevirtual && !is_array;
    return native && !(dispatches && native->may_be_overridden) &&
                   agent_filter_method(&traced, callee.class_name, callee.name)
               ? native->id
               : 0;
}
