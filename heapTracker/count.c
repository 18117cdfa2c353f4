/* The JVM's own count of the bytes that a thread has allocated. JVMTI does not have it. The public
 * method of java.management has no answer on a virtual thread, so this calls the native one. */
#include "heapTracker.h"

static jclass counter; /* NULL until the count is found */
static jmethodID allocated_bytes;

/* The native library is loaded as one of these two classes is initialised: the first from JDK 9 on,
 * and the second on JDK 8. To ask for the bean would load many more classes. */
static jclass find_class(JNIEnv *jni)
{
    bool has_library = (*jni)->FindClass(jni, "java/lang/management/ManagementFactory") &&
                       (*jni)->FindClass(jni, "sun/management/ManagementFactoryHelper");
    return has_library ? (*jni)->FindClass(jni, "sun/management/ThreadImpl") : NULL;
}

bool count_find(JNIEnv *jni)
{
    jclass klass = counter ? NULL : find_class(jni);
    if (klass)
        allocated_bytes =
            (*jni)->GetStaticMethodID(jni, klass, "getThreadAllocatedMemory0", "(J)J");
    (*jni)->ExceptionClear(jni);
    if (klass && allocated_bytes)
        counter = (*jni)->NewGlobalRef(jni, klass);
    return counter && count_of_thread(jni, 0) >= 0;
}

/* The method allocates nothing, so it can be called with a full heap, and at exit. */
int64_t count_of_thread(JNIEnv *jni, jlong id)
{
    jlong bytes = (*jni)->CallStaticLongMethod(jni, counter, allocated_bytes, id);
    if (!(*jni)->ExceptionCheck(jni))
        return bytes;
    (*jni)->ExceptionClear(jni);
    return -1;
}
