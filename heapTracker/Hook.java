package java.lang;

/** What allocation probes call. instrument/allocations/probes.c has the native methods. */
public final class Hook {
    private Hook() {}

    public static native void allocating(int probe);

    public static native void allocated(Object object, int probe, int kind);

    public static native byte[] lambdaClass(byte[] bytes);

    /** See instrument.h. */
    static Class<?> findFrom(ClassLoader loader) throws ClassNotFoundException {
        return Class.forName(Hook.class.getName(), false, loader);
    }
}
