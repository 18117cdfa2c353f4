package java.lang;

/** What the probes in Throwable and Thread call. unseen.c has the native methods. */
public final class Hook {
    private Hook() {}

    public static native void constructing();

    public static native void uncaught(Object exception);

    /** See instrument.h. */
    static Class<?> findFrom(ClassLoader loader) throws ClassNotFoundException {
        return Class.forName(Hook.class.getName(), false, loader);
    }
}
