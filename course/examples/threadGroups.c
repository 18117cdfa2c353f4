/* threadGroups: prints the tree of thread groups. */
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

static void print_group(JNIEnv *jni, jthreadGroup group, int depth)
{
    jvmtiThreadGroupInfo info;
    jint thread_count, group_count;
    jthread *threads;
    jthreadGroup *groups;
    if (!ok((*jvmti)->GetThreadGroupInfo(jvmti, group, &info)))
        return;
    if (ok((*jvmti)->GetThreadGroupChildren(jvmti, group, &thread_count, &threads, &group_count,
                                            &groups))) {
        (*jni)->EnsureLocalCapacity(jni, thread_count + group_count + 16);
        printf("%*s%s: %d threads\n", 2 * depth, "", info.name, (int)thread_count);
        for (jint i = 0; i < group_count; i++)
            print_group(jni, groups[i], depth + 1);
        ok((*jvmti)->Deallocate(jvmti, (unsigned char *)threads));
        ok((*jvmti)->Deallocate(jvmti, (unsigned char *)groups));
    }
    ok((*jvmti)->Deallocate(jvmti, (unsigned char *)info.name));
}

JNIEXPORT void JNICALL Java_ThreadGroups_print(JNIEnv *jni, jclass klass)
{
    jint count;
    jthreadGroup *tops;
    if (!ok((*jvmti)->GetTopThreadGroups(jvmti, &count, &tops)))
        return;
    for (jint i = 0; i < count; i++)
        print_group(jni, tops[i], 0);
    ok((*jvmti)->Deallocate(jvmti, (unsigned char *)tops));
}

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *args, void *reserved)
{
    bool ready = (*vm)->GetEnv(vm, (void **)&jvmti, JVMTI_VERSION_1_2) == JNI_OK;
    return ready ? JNI_OK : JNI_ERR;
}
