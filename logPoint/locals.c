/* The variables of the frame that has met a breakpoint. A frame has numbered slots, and no names or
 * types. Those are in a table that javac -g writes. */
#include <stdio.h>
#include <string.h>

#include "code.h"

/* The thread NULL is this one, and depth 0 its top frame. */
static jvmtiError read_slot(jvmtiEnv *jvmti, jint slot, char type, jvalue *value)
{
    if (type == 'L' || type == '[')
        return (*jvmti)->GetLocalObject(jvmti, NULL, 0, slot, &value->l);
    if (type == 'J')
        return (*jvmti)->GetLocalLong(jvmti, NULL, 0, slot, &value->j);
    if (type == 'F')
        return (*jvmti)->GetLocalFloat(jvmti, NULL, 0, slot, &value->f);
    if (type == 'D')
        return (*jvmti)->GetLocalDouble(jvmti, NULL, 0, slot, &value->d);

    jint number = 0; /* the smaller types are ints in a frame */
    jvmtiError error = (*jvmti)->GetLocalInt(jvmti, NULL, 0, slot, &number);
    *value = type == 'Z'   ? (jvalue){.z = number != 0}
             : type == 'B' ? (jvalue){.b = (jbyte)number}
             : type == 'C' ? (jvalue){.c = (jchar)number}
             : type == 'S' ? (jvalue){.s = (jshort)number}
                           : (jvalue){.i = number};
    return error;
}

static void write_local(struct agent_text *out, jvmtiEnv *jvmti, JNIEnv *jni, jmethodID method,
                        const char *name, jint slot, char type)
{
    jvalue value;
    bool is_read = read_slot(jvmti, slot, type, &value) == JVMTI_ERROR_NONE;
    /* A constructor's `this`. */
    bool is_unfinished = is_read && slot == 0 && type == 'L' && value.l &&
                         strcmp(agent_method_of(jvmti, jni, method)->name, "<init>") == 0;
    agent_write_cells(out,
                      "    {#name} = ", (struct agent_cell[]){AGENT_STRING("#name", name), {0}});
    if (is_read) {
        agent_write_value(out, name, jvmti, jni, (char)(is_unfinished ? AGENT_IDENTITY : type),
                          value);
    } else {
        agent_begin_row(out, name);
        agent_write_cells(out, "(unreadable)",
                          (struct agent_cell[]){AGENT_FLAG("unreadable", true), {0}});
        agent_end(out);
    }
    agent_write_cells(out, "\n", NULL);
    if (is_read && (type == 'L' || type == '['))
        (*jni)->DeleteLocalRef(jni, value.l);
}

/* The first slots hold `this` and the arguments, whose types are in the method's descriptor. */
static void write_arguments(struct agent_text *out, jvmtiEnv *jvmti, JNIEnv *jni, jmethodID method)
{
    jint modifiers, slot = 0, number = 0;
    char *descriptor;
    if (!AGENT_OK((*jvmti)->GetMethodModifiers(jvmti, method, &modifiers)) ||
        !AGENT_OK((*jvmti)->GetMethodName(jvmti, method, NULL, &descriptor, NULL)))
        return;
    if (!(modifiers & JVM_ACC_STATIC))
        write_local(out, jvmti, jni, method, "this", slot++, 'L');
    for (const char *type = descriptor + 1; *type != ')'; type = cf_next_type(type)) {
        char name[16];
        snprintf(name, sizeof name, "arg%d", (int)number++);
        write_local(out, jvmti, jni, method, name, slot, *type);
        slot += *type == 'J' || *type == 'D' ? 2 : 1;
    }
    agent_release(jvmti, descriptor);
}

bool write_locals(struct agent_text *out, jvmtiEnv *jvmti, JNIEnv *jni, jmethodID method,
                  jlocation location)
{
    jint count, slots;
    jvmtiLocalVariableEntry *table;
    if ((*jvmti)->GetLocalVariableTable(jvmti, method, &count, &table) != JVMTI_ERROR_NONE) {
        write_arguments(out, jvmti, jni, method);
        return AGENT_OK((*jvmti)->GetMaxLocals(jvmti, method, &slots)) && slots == 0;
    }
    for (jint i = 0; i < count; i++) {
        /* Outside this range the slot is not set yet, or belongs to another variable. */
        const jvmtiLocalVariableEntry *local = &table[i];
        bool is_marker = strncmp(local->name, "$i$", 3) == 0; /* of code that Kotlin has inlined */
        if (location >= local->start_location && location < local->start_location + local->length &&
            !is_marker)
            write_local(out, jvmti, jni, method, local->name, local->slot, local->signature[0]);
    }
    agent_release_variables(jvmti, table, count);
    return true;
}
