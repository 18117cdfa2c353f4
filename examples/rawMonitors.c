/* rawMonitors: hands numbers from one thread to another.
 *
 * The state is in the environment's local storage, where a library that is loaded twice would keep
 * what it cannot have in globals. */
#include <stdbool.h>
#include <stdio.h>

#include <jvmti.h>

static jvmtiEnv *jvmti;

static bool ok(jvmtiError error)
{
    if (error != JVMTI_ERROR_NONE)
        fprintf(stderr, "ERROR: JVMTI error %d\n", error);
    return error == JVMTI_ERROR_NONE;
}

struct mailbox {
    jrawMonitorID lock;
    jint number; /* guarded by lock; 0 while it is empty */
};

static struct mailbox *mailbox(void)
{
    void *box = NULL;
    ok((*jvmti)->GetEnvironmentLocalStorage(jvmti, &box));
    return box;
}

/* Waits until the box is full or empty, and swaps its number. Between two threads, the one that is
 * notified can only be the other. A wait may end for no reason, so it stands in a loop. */
JNIEXPORT jint JNICALL Java_RawMonitors_swap(JNIEnv *jni, jclass klass, jint given)
{
    struct mailbox *box = mailbox();
    ok((*jvmti)->RawMonitorEnter(jvmti, box->lock));
    while ((box->number != 0) == (given != 0) && ok((*jvmti)->RawMonitorWait(jvmti, box->lock, 0)))
        continue;
    jint taken = box->number;
    box->number = given;
    ok((*jvmti)->RawMonitorNotify(jvmti, box->lock));
    ok((*jvmti)->RawMonitorExit(jvmti, box->lock));
    return taken;
}

/* Only when no thread can use it again. In VMDeath that is not yet so. */
JNIEXPORT void JNICALL Java_RawMonitors_close(JNIEnv *jni, jclass klass)
{
    ok((*jvmti)->DestroyRawMonitor(jvmti, mailbox()->lock));
    ok((*jvmti)->Deallocate(jvmti, (unsigned char *)mailbox()));
}

static bool open_mailbox(void)
{
    unsigned char *memory;
    if (!ok((*jvmti)->Allocate(jvmti, sizeof(struct mailbox), &memory)))
        return false;
    struct mailbox *box = (struct mailbox *)memory;
    box->number = 0;
    return ok((*jvmti)->CreateRawMonitor(jvmti, "mailbox", &box->lock)) &&
           ok((*jvmti)->SetEnvironmentLocalStorage(jvmti, box));
}

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *args, void *reserved)
{
    bool ready = (*vm)->GetEnv(vm, (void **)&jvmti, JVMTI_VERSION_1_2) == JNI_OK && open_mailbox();
    return ready ? JNI_OK : JNI_ERR;
}
