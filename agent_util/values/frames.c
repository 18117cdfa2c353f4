/* The variables of a frame. A frame has numbered slots, and no names or types. Those are in a table
 * that javac -g writes. */
#include <classfile_constants.h>
#include <stdio.h>
#include <stdlib.h>

#include "values/internal.h"

/* The thread NULL is this one. */
static jvmtiError read_slot(jvmtiEnv *jvmti, jint depth, jint slot, char type, jvalue *value)
{
    if (is_reference(type))
        return (*jvmti)->GetLocalObject(jvmti, NULL, depth, slot, &value->l);
    if (type == 'J')
        return (*jvmti)->GetLocalLong(jvmti, NULL, depth, slot, &value->j);
    if (type == 'F')
        return (*jvmti)->GetLocalFloat(jvmti, NULL, depth, slot, &value->f);
    if (type == 'D')
        return (*jvmti)->GetLocalDouble(jvmti, NULL, depth, slot, &value->d);

    jint number = 0; /* the smaller types are ints in a frame */
    jvmtiError error = (*jvmti)->GetLocalInt(jvmti, NULL, depth, slot, &number);
    *value = type == 'Z'   ? (jvalue){.z = number != 0}
             : type == 'B' ? (jvalue){.b = (jbyte)number}
             : type == 'C' ? (jvalue){.c = (jchar)number}
             : type == 'S' ? (jvalue){.s = (jshort)number}
                           : (jvalue){.i = number};
    return error;
}

char agent_read_variable(const struct agent_locals *locals, const struct agent_variable *variable,
                         jvmtiEnv *jvmti, jvalue *value)
{
    *value = variable->value;
    if (variable->is_in_frame &&
        read_slot(jvmti, locals->depth, variable->slot, variable->type, value) != JVMTI_ERROR_NONE)
        return AGENT_UNREADABLE;
    return variable->type;
}

static void add(struct agent_locals *locals, const char *name, jint slot, char type)
{
    char *copy = agent_strdup(name);
    if (copy)
        locals->variables[locals->count++] =
            (struct agent_variable){copy, .type = type, .is_in_frame = true, .slot = slot};
}

/* Steps over one type of a method's descriptor. */
static const char *next_type(const char *type)
{
    type += strspn(type, "[");
    return *type == 'L' ? strchr(type, ';') + 1 : type + 1;
}

/* The first slots hold `this` and the arguments, whose types are in the method's descriptor. */
static void add_arguments(struct agent_locals *locals, const char *descriptor, bool is_static)
{
    jint slot = is_static ? 0 : 1;
    uint8_t number = 0;
    if (locals->lacks_names && !is_static)
        add(locals, "this", 0, 'L');
    for (const char *type = descriptor + 1; *type != ')'; type = next_type(type)) {
        char alias[sizeof locals->variables->alias] = "";
        snprintf(alias, sizeof alias, "arg%d", number++);
        if (locals->lacks_names)
            add(locals, alias, slot, *type);
        for (size_t i = 0; i < locals->count; i++) {
            if (locals->variables[i].slot == slot)
                memcpy(locals->variables[i].alias, alias, sizeof alias);
        }
        slot += *type == 'J' || *type == 'D' ? 2 : 1;
    }
}

void agent_locals_init(struct agent_locals *locals, jvmtiEnv *jvmti, JNIEnv *jni, jint depth,
                       jvmtiFrameInfo frame)
{
    jint modifiers, count = 0, slots;
    jvmtiLocalVariableEntry *table = NULL;
    const struct agent_method *method = agent_method_of(jvmti, jni, frame.method);
    *locals = (struct agent_locals){.depth = depth};
    if (frame.location < 0 /* in a native method */ ||
        !AGENT_OK((*jvmti)->GetMethodModifiers(jvmti, frame.method, &modifiers)) ||
        !AGENT_OK((*jvmti)->GetMaxLocals(jvmti, frame.method, &slots)) || slots == 0)
        return;
    locals->lacks_names =
        (*jvmti)->GetLocalVariableTable(jvmti, frame.method, &count, &table) != JVMTI_ERROR_NONE;
    locals->variables =
        agent_calloc(locals->lacks_names ? slots : count, sizeof *locals->variables);
    for (jint i = 0; locals->variables && i < count; i++) {
        /* Outside this range the slot is not set yet, or belongs to another variable. */
        const jvmtiLocalVariableEntry *local = &table[i];
        jlocation offset = frame.location - local->start_location;
        bool is_marker =
            agent_starts_with(local->name, "$i$"); /* of code that Kotlin has inlined */
        if (offset >= 0 && offset < local->length && !is_marker)
            add(locals, local->name, local->slot, local->signature[0]);
    }
    agent_release_variables(jvmti, table, count);
    if (locals->variables && method->descriptor[0] == '(')
        add_arguments(locals, method->descriptor, modifiers & JVM_ACC_STATIC);
    for (size_t i = 0; locals->variables && i < locals->count; i++) {
        if (locals->variables[i].slot == 0 && strcmp(method->name, "<init>") == 0)
            locals->variables[i].type = AGENT_IDENTITY; /* a constructor's `this` */
    }
}

void agent_locals_finish(struct agent_locals *locals)
{
    for (size_t i = 0; i < locals->count; i++)
        free((char *)locals->variables[i].name);
    free(locals->variables);
    *locals = (struct agent_locals){0};
}
