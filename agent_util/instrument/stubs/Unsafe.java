package jdk.internal.misc;

/**
 * For javac only: what hooks may use of the JDK's Unsafe. The methods marked native are native
 * on every JDK, so a hook that calls them runs no instrumented code.
 */
public final class Unsafe {
    public static Unsafe getUnsafe() {
        return null;
    }

    public long objectFieldOffset(java.lang.reflect.Field field) {
        return 0;
    }

    public long allocateMemory(long bytes) {
        return 0;
    }

    public native int getInt(Object base, long offset);

    public native void putInt(Object base, long offset, int value);

    public native long getLong(Object base, long offset);

    public native void putLong(Object base, long offset, long value);

    public native boolean compareAndSetLong(Object base, long offset, long expected, long value);
}
