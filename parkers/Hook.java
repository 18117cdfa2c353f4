package java.lang;

/** What the probes in LockSupport call. parkers.c has the native methods. */
public final class Hook {
    private Hook() {}

    public static native void parking(Object blocker);

    public static native void parked();

    /** See instrument.h. */
    static Class<?> findFrom(ClassLoader loader) throws ClassNotFoundException {
        return Class.forName(Hook.class.getName(), false, loader);
    }
}
