/* HotSpot has code of its own for some of the JDK's methods, and that code has no breakpoints. */
#include "code.h"
#include "places.h"

/* JDK 8 does not mark its intrinsics. These are the starts of their names. */
static const struct agent_filter jdk8_intrinsics = {
    .include =
        "java.lang.Object.<init>;java.lang.ref.Reference.get;java.lang.reflect.Method.invoke;"
        "java.lang.Math.abs;java.lang.Math.sin;java.lang.Math.cos;java.lang.Math.tan;"
        "java.lang.Math.atan2;java.lang.Math.sqrt;java.lang.Math.log;java.lang.Math.pow;"
        "java.lang.Math.exp;java.lang.Math.min;java.lang.Math.max;java.lang.Math.*Exact;"
        "java.lang.String.<init>;java.lang.String.compareTo;java.lang.String.equals;"
        "java.lang.String.indexOf;java.lang.StringBu*.<init>;java.lang.StringBu*.append;"
        "java.lang.StringBu*.toString;java.lang.Integer.toString;java.lang.*.valueOf;"
        "java.lang.Boolean.booleanValue;java.lang.Byte.byteValue;java.lang.Character.charValue;"
        "java.lang.Short.shortValue;java.lang.Integer.intValue;java.lang.Long.longValue;"
        "java.lang.Float.floatValue;java.lang.Double.doubleValue;"
        "java.lang.*.bitCount;java.lang.*.numberOf;java.lang.*.reverseBytes;"
        "java.lang.Float.floatToIntBits;java.lang.Double.doubleToLongBits;"
        "java.nio.Buffer.checkIndex;java.util.Arrays.copyOf;java.util.Arrays.equals;"
        "sun.misc.Unsafe.getAnd;sun.nio.cs.ISO_8859_1$Encoder.encodeISOArray;"
        "java.math.BigInteger.multiplyToLen;java.math.BigInteger.impl;"
        "com.sun.crypto.provider.AESCrypt.impl;com.sun.crypto.provider.CipherBlockChaining.impl;"
        "com.sun.crypto.provider.GHASH.processBlocks;sun.security.provider.*.implCompress",
};

/* The constant that names the annotation with which later JDKs mark their intrinsics, or 0. */
static uint32_t annotation_constant(const struct pool *pool)
{
    for (uint32_t index = 1; index < pool->count; index++) {
        const char *text = cf_pool_text(pool, index);
        if (text && (strcmp(text, "Ljdk/internal/vm/annotation/IntrinsicCandidate;") == 0 ||
                     strcmp(text, "Ljdk/internal/HotSpotIntrinsicCandidate;") == 0))
            return index;
    }
    return 0;
}

/* JVMTI gives no annotations. A java.lang.reflect.Method holds them as the class file has them: for
 * one without elements, the index of its name and a zero, in two bytes each. */
static bool has_annotation(JNIEnv *jni, jclass klass, const struct loaded_method *method,
                           uint32_t name)
{
    bool is_static = method->modifiers & JVM_ACC_STATIC;
    jobject reflected = (*jni)->ToReflectedMethod(jni, klass, method->id, is_static);
    jfieldID field = reflected ? (*jni)->GetFieldID(jni, (*jni)->GetObjectClass(jni, reflected),
                                                    "annotations", "[B")
                               : NULL;
    if (!agent_check_jni(jni, "read a method's annotations") || !field)
        return true;
    jbyteArray bytes = (*jni)->GetObjectField(jni, reflected, field);
    jsize size = bytes ? (*jni)->GetArrayLength(jni, bytes) : 0;
    for (jsize i = 2; i + 4 <= size; i++) {
        uint8_t four[4];
        (*jni)->GetByteArrayRegion(jni, bytes, i, 4, (jbyte *)four);
        if (load_u4(four) == name << 16)
            return true;
    }
    return false;
}

static bool is_intrinsic(jvmtiEnv *jvmti, JNIEnv *jni, jclass klass,
                         const struct loaded_method *method)
{
    if (agent_java_version(jvmti) == 8)
        return agent_filter_method(&jdk8_intrinsics, method->owner->name, method->name);
    bool is_it = false;
    uint32_t annotation = annotation_constant(&method->owner->pool);
    if (annotation && (*jni)->PushLocalFrame(jni, 8) == JNI_OK) {
        is_it = has_annotation(jni, klass, method, annotation);
        (*jni)->PopLocalFrame(jni, NULL);
    }
    return is_it;
}

void decline_if_intrinsic(jvmtiEnv *jvmti, JNIEnv *jni, jclass klass, const struct wish *wish)
{
    struct loaded_class code;
    if (!wish->point)
        return;
    loaded_class_init(&code, jvmti, klass);
    for (jint i = 0; i < code.method_count; i++) {
        const struct loaded_method *method = &code.methods[i];
        if ((wish->method ? wish->method == method->id : has_line(method, wish->point->line)) &&
            is_intrinsic(jvmti, jni, klass, method))
            wish->point->declined = "the JVM may run code of its own in place of this "
                                    "method, and that code has no breakpoints";
    }
    loaded_class_finish(&code, jvmti);
}
