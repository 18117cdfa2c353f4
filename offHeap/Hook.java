package java.lang;

/** What the probes call. probes.c inserts the calls, and offHeap.c has the native methods. */
public final class Hook {
    private Hook() {}

    /** {@code inPool} is 0 unless the JDK has charged a segment to its pool of direct buffers. */
    public static native void allocated(long address, long size, long inPool, int source);

    public static native void freeing(long address);

    public static native void starting(Object thread);

    /** The first value of a probe's variables. The rewriter can push no constant of type long. */
    public static long zero() {
        return 0;
    }

    /** See instrument.h. */
    static Class<?> findFrom(ClassLoader loader) throws ClassNotFoundException {
        return Class.forName(Hook.class.getName(), false, loader);
    }
}
