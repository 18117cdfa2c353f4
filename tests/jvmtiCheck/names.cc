// An agent in C++, which calls JVMTI through the methods of jvmti.h. It keeps five names
// until a static object is destroyed and five for good, and leaks the names of threads.
#include <vector>

#include <jvmti.h>

namespace
{
struct Names {
    jvmtiEnv *jvmti;
    std::vector<char *> kept, cache;

    void note(jthread thread)
    {
        jvmtiThreadInfo info;
        jvmti->GetThreadInfo(thread, &info); // a leak
        jvmti->GetThreadInfo(thread, &info); // a leak too, on a line of its own
    }

    ~Names()
    {
        for (char *name : kept)
            jvmti->Deallocate(reinterpret_cast<unsigned char *>(name));
    }
} names;

void JNICALL on_thread_start(jvmtiEnv *, JNIEnv *, jthread thread)
{
    names.note(thread);
}
} // namespace

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *, void *)
{
    vm->GetEnv(reinterpret_cast<void **>(&names.jvmti), JVMTI_VERSION_1_2);
    names.kept.resize(5);
    for (char *&name : names.kept)
        names.jvmti->GetErrorName(JVMTI_ERROR_NONE, &name);
    names.cache.resize(5);
    for (char *&name : names.cache)
        names.jvmti->GetErrorName(JVMTI_ERROR_NONE, &name);
    jvmtiEventCallbacks callbacks = {};
    callbacks.ThreadStart = on_thread_start;
    names.jvmti->SetEventCallbacks(&callbacks, sizeof callbacks);
    names.jvmti->SetEventNotificationMode(JVMTI_ENABLE, JVMTI_EVENT_THREAD_START, nullptr);
    return JNI_OK;
}
