package java.lang;

import jdk.internal.misc.Unsafe;
import jdk.internal.vm.annotation.ForceInline;
import jdk.internal.vm.annotation.Hidden;

/** What the probes of allocation tracking call. context.c tells how the calling context works. */
public class HookBase {
    // As in context.h.
    private static final int SITE_BITS = 20;
    private static final int ROW_BITS = 10;
    private static final int ROW_LENGTH =
        8; // a cache line, which has near, far, and who wrote them
    private static final long SPREAD = 0x9e3779b97f4a7c15L;
    private static final long THREE_SITES = (1L << 3 * SITE_BITS) - 1;

    private static final long[] ROWS = new long[ROW_LENGTH << ROW_BITS];
    private static final Unsafe UNSAFE = Unsafe.getUnsafe();
    private static final long THREAD_ID = threadIdOffset();

    HookBase() {}

    // probes.c has these.

    public static native void allocating(int high, int low);

    public static native void allocated(Object object, int high, int low, int kind);

    public static native void allocatedIn(
        Object object, int high, int low, int kind, long near, long far);

    public static native byte[] lambdaClass(byte[] bytes);

    // On entry, a method keeps these three in local variables.

    @Hidden
    @ForceInline
    public static long salt() {
        return threadId() * SPREAD;
    }

    @Hidden
    @ForceInline
    public static long near(long salt) {
        int row = (int) (salt >>> 64 - ROW_BITS) * ROW_LENGTH;
        long near = ROWS[row] ^ salt;
        return ROWS[row + 2] == salt ? near : 0;
    }

    @Hidden
    @ForceInline
    public static long far(long salt) {
        return ROWS[(int) (salt >>> 64 - ROW_BITS) * ROW_LENGTH + 1] ^ salt;
    }

    /** Before a call or an allocation: the site goes in front, and the oldest one drops out. */
    @Hidden
    @ForceInline
    public static void at(long salt, long near, long far, int high, int low) {
        int site = high << 16 | low - Short.MIN_VALUE;
        int row = (int) (salt >>> 64 - ROW_BITS) * ROW_LENGTH;
        ROWS[row + 2] = salt;
        ROWS[row + 1] = (far << SITE_BITS | near >>> 2 * SITE_BITS) & THREE_SITES ^ salt;
        ROWS[row] = (near << SITE_BITS & THREE_SITES | site) ^ salt;
    }

    /** Before a return: the row is left as the method found it. */
    @Hidden
    @ForceInline
    public static void leave(long salt, long near, long far) {
        int row = (int) (salt >>> 64 - ROW_BITS) * ROW_LENGTH;
        ROWS[row + 2] = salt;
        ROWS[row + 1] = far ^ salt;
        ROWS[row] = near ^ salt;
    }

    /** Where the context cannot be followed. */
    @Hidden
    public static void lose() {
        leave(salt(), 0, 0);
    }

    /** Thread.getId is no use: it may have a probe, and a subclass may override it. */
    @Hidden
    @ForceInline
    static long threadId() {
        return UNSAFE.getLong(Thread.currentThread(), THREAD_ID);
    }

    private static long threadIdOffset() {
        try {
            return UNSAFE.objectFieldOffset(Thread.class.getDeclaredField("tid"));
        } catch (NoSuchFieldException e) {
            throw new LinkageError("Thread has no tid", e);
        }
    }
}
