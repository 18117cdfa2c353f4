package java.lang;

import jdk.internal.misc.Unsafe;

public final class Hook {
    private static final Unsafe UNSAFE = Unsafe.getUnsafe();
    private static final long COUNTERS = UNSAFE.allocateMemory(8L * Short.MAX_VALUE + 8);

    private Hook() {}

    public static native void event();

    public static native void made(Object object);

    public static void nothing(int counter) {}

    /** The address is a constant to the JIT. Threads would lose each other's counts. */
    public static void add(int counter) {
        long address = COUNTERS + 8L * counter;
        UNSAFE.putLong(null, address, UNSAFE.getLong(null, address) + 1);
    }

    static Class<?> findFrom(ClassLoader loader) throws ClassNotFoundException {
        return Class.forName(Hook.class.getName(), false, loader);
    }
}
