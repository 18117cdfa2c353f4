/* The size of an array, from its length. The layout depends on the JVM's version and flags, so it
 * is measured on a few small arrays. */
#include <string.h>

#include "tracking.h"

enum {
    KINDS = 5,
    LONG_ENOUGH = 1024 /* elements; a multiple of any alignment */
};

/* The types of elements, as signatures begin. Those of one kind have the same size. */
static const char *const kinds[KINDS] = {"BZ", "SC", "IF", "JD", "L["};
static struct array_layout layouts[KINDS];
static int32_t alignment;

static int32_t measure(JNIEnv *jni, char type, jsize length, jclass element)
{
    jarray array = type == 'B'   ? (*jni)->NewByteArray(jni, length)
                   : type == 'S' ? (*jni)->NewShortArray(jni, length)
                   : type == 'I' ? (*jni)->NewIntArray(jni, length)
                   : type == 'J' ? (*jni)->NewLongArray(jni, length)
                                 : (*jni)->NewObjectArray(jni, length, element, NULL);
    jlong size = 0;
    if (agent_check_jni(jni, "measure an array"))
        AGENT_OK((*tracking_env)->GetObjectSize(tracking_env, array, &size));
    (*jni)->DeleteLocalRef(jni, array);
    return (int32_t)size;
}

int32_t arrays_measure(JNIEnv *jni, jclass any)
{
    for (size_t i = 0; i < KINDS && !layouts[i].scale; i++) {
        int32_t empty = measure(jni, *kinds[i], 0, any), size = empty, fits = -1;
        int32_t scale = (measure(jni, *kinds[i], LONG_ENOUGH, any) - empty) / LONG_ENOUGH;
        /* The elements that fit into an empty array's padding tell where the first one lies. */
        while (size == empty && ++fits < LONG_ENOUGH)
            size = measure(jni, *kinds[i], fits + 1, any);
        layouts[i] = (struct array_layout){empty - fits * scale, scale};
        alignment = size - empty;
    }
    return alignment;
}

struct array_layout arrays_layout(const char *type, jsize length, jlong size)
{
    size_t i = 0;
    while (i + 1 < KINDS && !strchr(kinds[i], type[1]))
        i++;
    struct array_layout layout = layouts[i];
    jlong expected = (layout.base + (jlong)length * layout.scale + alignment - 1) & -alignment;
    return expected == size ? layout : (struct array_layout){0};
}
