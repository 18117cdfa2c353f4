package java.lang;

import jdk.internal.misc.Unsafe;
import jdk.internal.vm.annotation.DontInline;
import jdk.internal.vm.annotation.ForceInline;
import jdk.internal.vm.annotation.Hidden;

/** What the probes of allocation tracking call. context.c tells how the calling context works. */
public class HookBase {
    // As in context.c.
    private static final int ROW_BITS = 11;
    private static final int RING_LENGTH = 512;
    private static final long ROW_BYTES = 8 * (RING_LENGTH + 8);
    private static final long SPREAD = 0x9e3779b97f4a7c15L;
    private static final long ONE_LEVEL = 1L << 32;

    private static final Unsafe UNSAFE = Unsafe.getUnsafe();
    private static final long THREAD_ID = threadIdOffset();
    /** Not cleared: a word counts only if it bears the salt of the thread that reads it. */
    private static final long ROWS = UNSAFE.allocateMemory(ROW_BYTES << ROW_BITS);

    /** Threads may race over it: any two values that lie far apart will do. */
    private static int lastFreshLevel;

    HookBase() {}

    // Probes take few arguments and are not inlined, so that the program's frames stay small and
    // its recursions do not overflow. The JIT sizes a frame by all that it has inlined.

    // The probes of objects. probes.c has the native methods.

    @Hidden
    @DontInline
    public static void allocating(int high, int low) {
        countNew(high, low);
    }

    @Hidden
    @DontInline
    public static void allocated(Object object, int high, int low) {
        addObject(object, high, low, 0);
    }

    /** In a method that keeps the calling context. */
    @Hidden
    @DontInline
    public static void allocatedIn(Object object, int high, int low) {
        addObject(object, high, low, threadId());
    }

    private static native void countNew(int high, int low);

    private static native void addObject(Object object, int high, int low, long thread);

    public static native byte[] lambdaClass(byte[] bytes);

    // The probes of the calling context. A word has its level in the upper half.

    /** Adds an entry with the high bits that the numbers of all the method's sites share. */
    @Hidden
    @DontInline
    public static void enter(int high) {
        push(high);
    }

    /** The same for a method that catches exceptions. It keeps the result for caught. */
    @Hidden
    @DontInline
    public static int enterCatching(int high) {
        return push(high);
    }

    /** Before a call or an allocation: the top entry gets the low bits of the site's number. */
    @Hidden
    @DontInline
    public static void at(int low) {
        long salt = threadId() * SPREAD;
        long top = UNSAFE.getLong(null, rowOf(salt)) ^ salt;
        long address = entryOf(salt, top);
        long entry = UNSAFE.getLong(null, address) ^ salt;
        if ((int) top == 0 && (entry ^ top) >>> 20 == 0) {
            UNSAFE.putLong(null, address, (entry & ~0xffffL | low & 0xffff) ^ salt);
        }
    }

    /** Before a return. */
    @Hidden
    @DontInline
    public static void leave() {
        long salt = threadId() * SPREAD;
        long top = UNSAFE.getLong(null, rowOf(salt)) ^ salt;
        if ((int) top == 0) {
            UNSAFE.putLong(null, rowOf(salt), top - ONE_LEVEL ^ salt);
        }
    }

    /**
     * Before a throw. Nobody can tell how many frames the exception will unwind, so this
     * invalidates the thread's top.
     */
    @Hidden
    @DontInline
    public static void lose() {
        long salt = threadId() * SPREAD;
        UNSAFE.putLong(null, rowOf(salt), ~salt);
    }

    /** In an exception handler: the method's own entry is on top again. */
    @Hidden
    @DontInline
    public static void caught(int level) {
        long salt = threadId() * SPREAD;
        UNSAFE.putLong(null, rowOf(salt), level * ONE_LEVEL ^ salt);
    }

    @Hidden
    @ForceInline
    private static int push(int high) {
        long salt = threadId() * SPREAD;
        long top = UNSAFE.getLong(null, rowOf(salt)) ^ salt;
        /* A thread that has lost its top goes on from a level below which it has no entries. */
        top = (int) top == 0 ? top + ONE_LEVEL : (lastFreshLevel += 0x9e3779b9) * ONE_LEVEL;
        UNSAFE.putLong(null, entryOf(salt, top), (top | high << 16) ^ salt);
        UNSAFE.putLong(null, rowOf(salt), top ^ salt);
        return (int) (top >>> 32);
    }

    /** The address of the thread's row, which begins with its top. */
    @Hidden
    @ForceInline
    private static long rowOf(long salt) {
        return ROWS + (salt >>> 64 - ROW_BITS) * ROW_BYTES;
    }

    @Hidden
    @ForceInline
    private static long entryOf(long salt, long top) {
        return rowOf(salt) + 8 + 8 * (top >>> 32 & RING_LENGTH - 1);
    }

    /**
     * The current thread's id. Thread.getId cannot be used: it may have a probe, and a subclass may
     * override it.
     */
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
