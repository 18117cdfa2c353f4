/* classInfo: reads what a class file says and reflection does not. */
#include <stdbool.h>
#include <stdio.h>

#include <classfile_constants.h>
#include <jvmti.h>

static jvmtiEnv *jvmti;

static bool ok(jvmtiError error)
{
    if (error != JVMTI_ERROR_NONE)
        fprintf(stderr, "ERROR: JVMTI error %d\n", error);
    return error == JVMTI_ERROR_NONE;
}

static void print_fields(jclass klass)
{
    jint count;
    jfieldID *fields;
    if (!ok((*jvmti)->GetClassFields(jvmti, klass, &count, &fields)))
        return;
    for (jint i = 0; i < count; i++) {
        char *name;
        jboolean is_synthetic;
        if (ok((*jvmti)->IsFieldSynthetic(jvmti, klass, fields[i], &is_synthetic)) &&
            ok((*jvmti)->GetFieldName(jvmti, klass, fields[i], &name, NULL, NULL))) {
            printf("field %s is the %s\n", name, is_synthetic ? "compiler's" : "programmer's");
            ok((*jvmti)->Deallocate(jvmti, (unsigned char *)name));
        }
    }
    ok((*jvmti)->Deallocate(jvmti, (unsigned char *)fields));
}

/* The count that GetConstantPool gives is that of the indexes. No constant has the index 0, and a
 * long or a double takes two. Each constant is a tag of one byte, and then its contents. */
static int count_constants(const unsigned char *pool, jint size)
{
    int count = 0;
    for (const unsigned char *at = pool; at < pool + size; count++) {
        switch (*at++) {
        case JVM_CONSTANT_Utf8:
            at += 2 + (at[0] << 8 | at[1]);
            break;
        case JVM_CONSTANT_Long:
        case JVM_CONSTANT_Double:
            at += 8;
            break;
        case JVM_CONSTANT_MethodHandle:
            at += 3;
            break;
        case JVM_CONSTANT_Class:
        case JVM_CONSTANT_String:
        case JVM_CONSTANT_MethodType:
            at += 2;
            break;
        default:
            at += 4;
        }
    }
    return count;
}

JNIEXPORT void JNICALL Java_ClassInfo_describe(JNIEnv *jni, jclass caller, jclass klass)
{
    jint minor, major, indexes, size;
    unsigned char *pool; /* in the class file's format; GetBytecodes refers to it */
    if (ok((*jvmti)->GetClassVersionNumbers(jvmti, klass, &minor, &major)))
        printf("version %d.%d\n", (int)major, (int)minor);
    if (ok((*jvmti)->GetConstantPool(jvmti, klass, &indexes, &size, &pool))) {
        printf("%d constants\n", count_constants(pool, size));
        ok((*jvmti)->Deallocate(jvmti, pool));
    }
    print_fields(klass);

    /* The compilers of Kotlin and JSP put a map of their own lines here. javac puts nothing. */
    char *map;
    jvmtiError error = (*jvmti)->GetSourceDebugExtension(jvmti, klass, &map);
    if (error == JVMTI_ERROR_ABSENT_INFORMATION) {
        puts("no source map");
    } else if (ok(error)) {
        puts(map);
        ok((*jvmti)->Deallocate(jvmti, (unsigned char *)map));
    }
}

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *args, void *reserved)
{
    jvmtiCapabilities capabilities = {.can_get_constant_pool = 1,
                                      .can_get_synthetic_attribute = 1,
                                      .can_get_source_debug_extension = 1};
    bool ready = (*vm)->GetEnv(vm, (void **)&jvmti, JVMTI_VERSION_1_2) == JNI_OK &&
                 ok((*jvmti)->AddCapabilities(jvmti, &capabilities));
    return ready ? JNI_OK : JNI_ERR;
}
