package java.lang;

public final class Hook {
    private Hook() {}

    public static native void event();

    public static native void made(Object object);

    public static void nothing(int counter) {}

    static Class<?> findFrom(ClassLoader loader) throws ClassNotFoundException {
        return Class.forName(Hook.class.getName(), false, loader);
    }
}
