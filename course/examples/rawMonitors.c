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
    int waiting; /* threads; guarded by lock */
};

static struct mailbox *mailbox(void)
{
    void *box = NULL;
    ok((*jvmti)->GetEnvironmentLocalStorage(jvmti, &box));
    return box;
}

/* Waits until the box is full or empty, and swaps its number. A wait may end for no reason, or
 * because the thread is interrupted, so it stands in a loop. The JVM clears an interrupt that ends
 * a wait. The interrupt was meant for the program, so it is given back afterwards. */
JNIEXPORT jint JNICALL Java_RawMonitors_swap(JNIEnv *jni, jclass klass, jint given)
{
    struct mailbox *box = mailbox();
    bool was_interrupted = false, can_wait = true;
    jint taken = 0;
    if (!ok((*jvmti)->RawMonitorEnter(jvmti, box->lock)))
        return taken;
    while (can_wait && (box->number != 0) == (given != 0)) {
        box->waiting++;
        jvmtiError error = (*jvmti)->RawMonitorWait(jvmti, box->lock, 0);
        box->waiting--;
        was_interrupted |= error == JVMTI_ERROR_INTERRUPT;
        can_wait = error == JVMTI_ERROR_INTERRUPT || ok(error);
    }
    if (can_wait) {
        taken = box->number;
        box->number = given;
        if (box->waiting > 1) /* to wake just one could wake a sender, and no receiver */
            ok((*jvmti)->RawMonitorNotifyAll(jvmti, box->lock));
        else
            ok((*jvmti)->RawMonitorNotify(jvmti, box->lock));
    }
    ok((*jvmti)->RawMonitorExit(jvmti, box->lock));

    jthread self;
    if (was_interrupted && ok((*jvmti)->GetCurrentThread(jvmti, &self)))
        ok((*jvmti)->InterruptThread(jvmti, self));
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
    *box = (struct mailbox){0};
    return ok((*jvmti)->CreateRawMonitor(jvmti, "mailbox", &box->lock)) &&
           ok((*jvmti)->SetEnvironmentLocalStorage(jvmti, box));
}

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *args, void *reserved)
{
    jvmtiCapabilities capabilities = {.can_signal_thread = 1}; /* for InterruptThread */
    bool ready = (*vm)->GetEnv(vm, (void **)&jvmti, JVMTI_VERSION_1_2) == JNI_OK &&
                 ok((*jvmti)->AddCapabilities(jvmti, &capabilities)) && open_mailbox();
    return ready ? JNI_OK : JNI_ERR;
}
