package java.lang;

import jdk.internal.vm.annotation.DontInline;
import jdk.internal.vm.annotation.Hidden;

/**
 * What elephantTracks' probes call. Each object goes to the native side with its identity hash,
 * which compiled code reads from the header, and by which objects.c finds its shadow. Nothing here
 * may call a method that has probes. A point is an index into the table of points.c.
 *
 * Inlining a hook would save nothing beside its native call, and double the compiler's work.
 */
public final class Hook {
    private static final int ALWAYS = 0, IF_CHANGED = 1, IF_HELD = 2; // as in turn.h

    private Hook() {}

    @Hidden
    private static int hash(Object object) {
        return object == null ? 0 : System.identityHashCode(object);
    }

    // frames.c

    /** With the first three reference arguments, which saves a native call for each. */
    @Hidden
    @DontInline
    public static void enterOn(Object receiver, Object a, Object b, Object c, int method) {
        if (receiver != null) {
            enter(method, receiver, hash(receiver), a, hash(a), b, hash(b), c, hash(c));
        } else { // a call of a native method is about to fail
            use(a);
            use(b);
            use(c);
        }
    }

    @Hidden
    @DontInline
    public static void enter(Object a, Object b, Object c, int method) {
        enter(method, null, 0, a, hash(a), b, hash(b), c, hash(c));
    }

    @Hidden
    @DontInline
    public static void enterOn(Object receiver, int method) {
        enterOn(receiver, null, null, null, method);
    }

    @Hidden
    @DontInline
    public static void enterOn(Object receiver, Object a, int method) {
        enterOn(receiver, a, null, null, method);
    }

    @Hidden
    @DontInline
    public static void enterOn(Object receiver, Object a, Object b, int method) {
        enterOn(receiver, a, b, null, method);
    }

    @Hidden
    @DontInline
    public static void enter(int method) {
        enter(null, null, null, method);
    }

    @Hidden
    @DontInline
    public static void enter(Object a, int method) {
        enter(a, null, null, method);
    }

    @Hidden
    @DontInline
    public static void enter(Object a, Object b, int method) {
        enter(a, b, null, method);
    }

    @Hidden
    @DontInline
    public static Throwable thrown(Throwable exception, int method) {
        exception(exception, method, 'X');
        return exception;
    }

    @Hidden
    @DontInline
    public static void use(Object object) {
        if (object != null) {
            use(object, System.identityHashCode(object));
        }
    }

    @Hidden
    private static native void enter(int method, Object receiver, int hash, Object a, int aHash,
        Object b, int bHash, Object c, int cHash);
    @Hidden public static native void exit(int method);
    @Hidden public static native void exception(Object exception, int method, int letter);
    @Hidden private static native void use(Object object, int hash);
    @Hidden public static native void count(int column);

    // births.c

    @Hidden
    @DontInline
    public static void born(Object object, int method) {
        born(object, System.identityHashCode(object), method);
    }

    @Hidden
    @DontInline
    public static void madeArray(Object array, int point) {
        madeArray(array, System.identityHashCode(array), point);
    }

    @Hidden
    @DontInline
    public static void enterConstructor(int point) {
        enterConstructor(null, point);
    }

    @Hidden public static native void enterConstructor(Object type, int point);
    @Hidden public static native void made(Object type, int point);
    @Hidden public static native void madeBlank(Object object);
    @Hidden private static native void born(Object object, int hash, int method);
    @Hidden private static native void madeArray(Object array, int hash, int point);

    // stores.c

    /** The holder is null for a static field, and for a field of an uninitialised object. */
    @Hidden
    @DontInline
    public static void putField(Object holder, Object target, Object type, int point) {
        putField(holder, System.identityHashCode(holder), target, System.identityHashCode(target),
            type, point);
    }

    @Hidden
    @DontInline
    public static void putElement(Object array, int index, Object target) {
        if (array instanceof Object[]) {
            putElement(array, System.identityHashCode(array), index, target,
                System.identityHashCode(target));
        }
    }

    @Hidden
    @DontInline
    public static void copy(Object from, int start, Object to, int place, int length) {
        if (from instanceof Object[] && to instanceof Object[] && length > 0) {
            copyElements(from, start, to, place, length);
        }
    }

    @Hidden
    @DontInline
    public static void putUnsafe(Object base, long offset, Object target) {
        putUnsafe(base, offset, target, ALWAYS);
    }

    @Hidden
    @DontInline
    public static void swapUnsafe(Object base, long offset, Object expected, Object target) {
        putUnsafe(base, offset, target, expected == target ? IF_HELD : IF_CHANGED);
    }

    @Hidden
    private static native void putField(
        Object holder, int hash, Object target, int targetHash, Object type, int point);
    @Hidden
    private static native void putElement(
        Object array, int hash, int index, Object target, int targetHash);
    @Hidden
    private static native void copyElements(
        Object from, int start, Object to, int place, int length);
    @Hidden private static native void putUnsafe(Object base, long offset, Object target, int when);
    @Hidden public static native void clearReferent(Object reference);
    @Hidden public static native void stored();
    @Hidden public static native void filling(Object object);
    @Hidden public static native void filled();

    // recorder.c

    @Hidden public static native void switchedThread();
    @Hidden public static native void exiting();

    // classes.c

    @Hidden public static native byte[] defining(byte[] bytes, Class<?> host, int flags);
    @Hidden public static native void defined(Object type);

    /** See instrument.h. The loader's work is traced, since it may store references. */
    static Class<?> findFrom(ClassLoader loader) throws ClassNotFoundException {
        return Class.forName(Hook.class.getName(), false, loader);
    }
}
