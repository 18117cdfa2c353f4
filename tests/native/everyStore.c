/* The native method of EveryStore.java. */
#include <jni.h>

JNIEXPORT jobject JNICALL Java_EveryStore_storeByJni(JNIEnv *jni, jclass caller, jobject box,
                                                     jobjectArray array, jobject item)
{
    const char *object = "Ljava/lang/Object;";
    jclass klass = (*jni)->GetObjectClass(jni, box);
    (*jni)->SetObjectField(jni, box, (*jni)->GetFieldID(jni, klass, "field", object), item);
    (*jni)->SetStaticObjectField(jni, klass, (*jni)->GetStaticFieldID(jni, klass, "shared", object),
                                 item);
    (*jni)->SetObjectArrayElement(jni, array, 1, item);
    if ((*jni)->ExceptionCheck(jni))
        return NULL;
    return (*jni)->NewObjectArray(jni, 2, (*jni)->GetObjectClass(jni, item), item);
}
