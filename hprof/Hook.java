package java.lang;

import jdk.internal.misc.Unsafe;
import jdk.internal.vm.annotation.Hidden;

/** What probes call. calls.c and instrument/allocations have the native methods. */
public final class Hook {
    private static final Unsafe UNSAFE = Unsafe.getUnsafe();
    private static final long THREAD_ID = threadIdOffset();

    /** Set by calls_start. Until then, record and mute are not bound. */
    private static volatile boolean timed;

    private Hook() {}

    /** The event is a frame's number times four, plus what happens to it: see calls.h. */
    @Hidden
    public static void call(int event) {
        record(UNSAFE.getLong(Thread.currentThread(), THREAD_ID), event);
    }

    private static native void record(long thread, int event);

    /** Turns the probes off, or on again, for the current thread. */
    private static native void mute(long thread, boolean muted);

    public static native void allocating(int probe);

    public static native void allocated(Object object, int probe, int kind);

    public static native byte[] lambdaClass(byte[] bytes);

    /** See instrument.h. */
    static Class<?> findFrom(ClassLoader loader) throws ClassNotFoundException {
        if (!timed) {
            return Class.forName(Hook.class.getName(), false, loader);
        }
        long thread = UNSAFE.getLong(Thread.currentThread(), THREAD_ID);
        mute(thread, true);
        try {
            return Class.forName(Hook.class.getName(), false, loader);
        } finally {
            mute(thread, false);
        }
    }

    /** Thread.getId is no use: it has a probe, and a subclass may override it. */
    private static long threadIdOffset() {
        try {
            return UNSAFE.objectFieldOffset(Thread.class.getDeclaredField("tid"));
        } catch (NoSuchFieldException e) {
            throw new LinkageError("Thread has no tid", e);
        }
    }
}
