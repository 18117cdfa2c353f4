package java.lang;

import jdk.internal.vm.annotation.DontInline;
import jdk.internal.vm.annotation.Hidden;

/** What probes call. calls.c has the native methods. */
public final class Hook extends HookBase {
    /** Set by calls_start. Until then, record and mute are not bound. */
    private static volatile boolean timed;

    private Hook() {}

    /** The event is a frame's number times four, plus what happens to it: see cpu.h. */
    @Hidden
    @DontInline
    public static void call(int event) {
        record(threadId(), event);
    }

    @Hidden
    @DontInline
    public static Throwable thrown(Throwable exception, int event) {
        record(threadId(), event);
        return exception;
    }

    private static native void record(long thread, int event);

    /** Turns the probes off, or on again, for the current thread. */
    private static native void mute(long thread, boolean muted);

    /** See instrument.h. */
    static Class<?> findFrom(ClassLoader loader) throws ClassNotFoundException {
        if (!timed) {
            return Class.forName(Hook.class.getName(), false, loader);
        }
        long thread = threadId();
        mute(thread, true);
        try {
            return Class.forName(Hook.class.getName(), false, loader);
        } finally {
            mute(thread, false);
        }
    }
}
