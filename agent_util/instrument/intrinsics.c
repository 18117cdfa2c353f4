/* Which methods HotSpot may replace. From JDK 9 on they carry an annotation; JDK 8 needs a list. */
#include "private.h"

/* Items match by prefix, so the list also takes in a few methods that are no intrinsics. Their
 * counts are then called lower bounds, which is still true. */
static const struct agent_filter jdk8_intrinsics = {
    .include =
        "java.lang.Object.<init>;java.lang.Math.;java.lang.ref.Reference.get;"
        "java.lang.reflect.Method.invoke;java.nio.Buffer.checkIndex;"
        "java.lang.String.<init>;java.lang.String.compareTo;java.lang.String.equals;"
        "java.lang.String.indexOf;java.lang.StringBu*.<init>;java.lang.StringBu*.append;"
        "java.lang.StringBu*.toString;java.lang.Integer.toString;"
        "java.lang.*.valueOf;java.lang.Boolean.booleanValue;java.lang.Byte.byteValue;"
        "java.lang.Character.charValue;java.lang.Short.shortValue;java.lang.Integer.intValue;"
        "java.lang.Long.longValue;java.lang.Float.floatValue;java.lang.Double.doubleValue;"
        "java.lang.*.bitCount;java.lang.*.numberOf;java.lang.*.reverseBytes;"
        "java.lang.Float.floatToIntBits;java.lang.Double.doubleToLongBits;"
        "java.util.Arrays.copyOf;java.util.Arrays.equals;sun.misc.Unsafe.getAnd;"
        "sun.nio.cs.ISO_8859_1$Encoder.encodeISOArray;"
        "java.math.BigInteger.multiplyToLen;java.math.BigInteger.impl;"
        "com.sun.crypto.provider.AESCrypt.impl;com.sun.crypto.provider.CipherBlockChaining.impl;"
        "com.sun.crypto.provider.GHASH.processBlocks;sun.security.provider.*.implCompress",
};

bool instrument_is_intrinsic(const struct classfile_method *method)
{
    return method->intrinsic ||
           (instrument_java_version == 8 &&
            agent_filter_method(&jdk8_intrinsics, method->class_name, method->name));
}
