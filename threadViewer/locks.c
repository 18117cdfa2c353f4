/* Who holds what, where JVMTI does not say; and the cycles among them. */
#include <stdlib.h>
#include <string.h>

#include "snapshot.h"

#define MANAGEMENT "java/lang/management/"

static char *join(char *type, jint hash)
{
    struct agent_text text = {0};
    if (type)
        agent_appendf(&text, "%s@%x", type, (unsigned)hash);
    free(type);
    return text.bytes;
}

char *lock_name(jvmtiEnv *jvmti, JNIEnv *jni, jobject object)
{
    jint hash;
    if (!object || !AGENT_OK((*jvmti)->GetObjectHashCode(jvmti, object, &hash)))
        return NULL;
    jclass klass = (*jni)->GetObjectClass(jni, object);
    char *signature = agent_class_signature(jvmti, klass);
    char *name = join(signature ? agent_type_name(signature) : NULL, hash);
    free(signature);
    (*jni)->DeleteLocalRef(jni, klass);
    (*jni)->DeleteLocalRef(jni, object);
    return name;
}

void add_held(struct thread *thread, char *lock)
{
    for (size_t i = 0; lock && i < thread->held_count; i++) {
        if (strcmp(thread->held[i], lock) == 0) {
            free(lock);
            return;
        }
    }
    if (lock && agent_grow(&thread->held, &thread->held_room, thread->held_count + 1, sizeof lock))
        thread->held[thread->held_count++] = lock;
    else
        free(lock);
}

static char *name_of_info(JNIEnv *jni, jobject lock)
{
    jstring string = agent_call(jni, NULL, lock, "getClassName", "()Ljava/lang/String;").l;
    char *type = agent_string(jni, string);
    if (type && *type == '[') {
        char *signature = type;
        type = agent_type_name(signature);
        free(signature);
    }
    (*jni)->DeleteLocalRef(jni, string);
    return join(type, agent_call(jni, NULL, lock, "getIdentityHashCode", "()I").i);
}

static void read_info(struct thread *thread, JNIEnv *jni, jobject info)
{
    if (!(thread->state & JVMTI_THREAD_STATE_PARKED))
        thread->awaited = name_of_info(
            jni, agent_call(jni, NULL, info, "getLockInfo", "()L" MANAGEMENT "LockInfo;").l);
    jobjectArray held =
        agent_call(jni, NULL, info, "getLockedMonitors", "()[L" MANAGEMENT "MonitorInfo;").l;
    for (jint i = 0; held && i < (*jni)->GetArrayLength(jni, held); i++) {
        jobject monitor = (*jni)->GetObjectArrayElement(jni, held, i);
        add_held(thread, name_of_info(jni, monitor));
        (*jni)->DeleteLocalRef(jni, monitor);
    }
}

bool ask_management(struct snapshot *snapshot, JNIEnv *jni)
{
    jint count = 0;
    while ((size_t)count < snapshot->count && !snapshot->threads[count].is_virtual)
        count++;
    jobject bean = agent_call(jni, MANAGEMENT "ManagementFactory", NULL, "getThreadMXBean",
                              "()L" MANAGEMENT "ThreadMXBean;")
                       .l;
    jlongArray ids = bean ? (*jni)->NewLongArray(jni, count) : NULL;
    if (!agent_check_jni(jni, "ask for the monitors") || !ids)
        return false;
    for (jint i = 0; i < count; i++)
        (*jni)->SetLongArrayRegion(jni, ids, i, 1, &snapshot->threads[i].id);
    jobjectArray infos = agent_call(jni, NULL, bean, "getThreadInfo",
                                    "([JZZ)[L" MANAGEMENT "ThreadInfo;", ids, JNI_TRUE, JNI_FALSE)
                             .l;
    for (jint i = 0; infos && i < count && (*jni)->PushLocalFrame(jni, 8) == JNI_OK; i++) {
        read_info(&snapshot->threads[i], jni, (*jni)->GetObjectArrayElement(jni, infos, i));
        (*jni)->PopLocalFrame(jni, NULL);
    }
    return infos != NULL;
}

/* A field of an object of the JDK's, or NULL if it has none by that name. Runs no Java code. */
static jobject field_of(jvmtiEnv *jvmti, JNIEnv *jni, jobject object, const char *name)
{
    if (!object || (*jni)->PushLocalFrame(jni, 8) != JNI_OK)
        return NULL;
    jclass declaring;
    char *nearest;
    jfieldID id = agent_find_field(jvmti, jni, (*jni)->GetObjectClass(jni, object), name,
                                   &declaring, &nearest);
    char *owner = id ? agent_class_name(jvmti, declaring) : NULL;
    jobject value =
        owner && strncmp(owner, "java/", 5) == 0 ? (*jni)->GetObjectField(jni, object, id) : NULL;
    free(nearest);
    free(owner);
    return (*jni)->PopLocalFrame(jni, value);
}

/* The locks of java.util.concurrent are plain objects, which keep their owner in a field. */
static void add_blocker(struct thread *thread, const struct agent_table *by_id, jvmtiEnv *jvmti,
                        JNIEnv *jni)
{
    jobject blocker = field_of(jvmti, jni, thread->object, "parkBlocker");
    jthread owner = field_of(jvmti, jni, blocker, "exclusiveOwnerThread");
    jlong id = agent_call(jni, NULL, owner, "getId", "()J").j;
    struct thread **found = agent_table_find(by_id, &id, sizeof id);
    free(thread->awaited);
    thread->awaited = lock_name(jvmti, jni, blocker);
    if (found && thread->awaited)
        add_held(*found, agent_strdup(thread->awaited));
    (*jni)->DeleteLocalRef(jni, owner);
}

static void enter(struct agent_table *table, const void *key, size_t size, struct thread *thread)
{
    struct thread **entry = agent_table_put(table, key, size, sizeof(void *));
    if (entry)
        *entry = thread;
}

void find_owners(struct snapshot *snapshot, jvmtiEnv *jvmti, JNIEnv *jni)
{
    struct agent_table by_id = {0}, by_lock = {0};
    struct thread *first = snapshot->threads, *end = first + snapshot->count;
    for (struct thread *t = first; t < end; t++)
        enter(&by_id, &t->id, sizeof t->id, t);
    for (struct thread *t = first; t < end; t++) {
        if (t->state & JVMTI_THREAD_STATE_PARKED)
            add_blocker(t, &by_id, jvmti, jni);
    }
    for (struct thread *t = first; t < end; t++) {
        for (size_t i = 0; i < t->held_count; i++)
            enter(&by_lock, t->held[i], strlen(t->held[i]), t);
    }
    for (struct thread *t = first; t < end; t++) {
        struct thread **owner =
            t->awaited ? agent_table_find(&by_lock, t->awaited, strlen(t->awaited)) : NULL;
        t->owner = owner && *owner != t ? *owner : NULL;
    }
    agent_table_finish(&by_id);
    agent_table_finish(&by_lock);
}

/* Object.wait and a wait with a timeout can end without the owner. */
static struct thread *blocked_by(const struct thread *thread)
{
    jint parked = JVMTI_THREAD_STATE_PARKED | JVMTI_THREAD_STATE_WAITING_INDEFINITELY;
    bool is_blocked = thread->state & JVMTI_THREAD_STATE_BLOCKED_ON_MONITOR_ENTER ||
                      (thread->state & parked) == parked;
    return is_blocked ? thread->owner : NULL;
}

bool find_deadlocks(struct snapshot *snapshot)
{
    bool found = false;
    struct thread *first = snapshot->threads, *end = first + snapshot->count;
    for (struct thread *t = first; t < end; t++) {
        t->seen_from = NULL;
        t->in_deadlock = t->starts_deadlock = false;
    }
    for (struct thread *start = first; start < end; start++) {
        struct thread *t = start;
        for (; t && !t->seen_from; t = blocked_by(t))
            t->seen_from = start;
        if (!t || t->seen_from != start)
            continue;
        found = t->starts_deadlock = true;
        for (; !t->in_deadlock; t = t->owner)
            t->in_deadlock = true;
    }
    return found;
}

void snapshot_finish(struct snapshot *snapshot)
{
    for (struct thread *t = snapshot->threads; t < snapshot->threads + snapshot->count; t++) {
        while (t->held_count > 0)
            free(t->held[--t->held_count]);
        free(t->held);
        free(t->awaited);
        free(t->name);
    }
    free(snapshot->threads);
}
