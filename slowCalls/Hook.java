package java.lang;

import jdk.internal.misc.Unsafe;
import jdk.internal.vm.annotation.Hidden;

/**
 * What slowCalls' probes call. A call that is not slow never leaves compiled Java code: its
 * duration and its slot are plain writes to native memory, which the agent's C code reads. Nothing
 * here calls a Java method of the JDK's, since the user may watch any of those.
 */
public final class Hook {
    /** As in slots.h: a thread's id chooses a group of slots, and the table has four columns. */
    private static final int GROUPS = 8192, GROUP_SIZE = 8, SLOTS = GROUPS * GROUP_SIZE;
    private static final long OWNER = 0, BEGAN = 8L * SLOTS, WATCH = 16L * SLOTS;
    private static final long IS_USED = 24L * SLOTS;
    private static final int BLOCK_SIZE = 512;
    /** In place of a slot, as in slots.h. */
    private static final long NESTED = -1, NO_ROOM = -2, IGNORED = -3;

    /** As in durations.c. The last number of a stripe is its longest duration. */
    private static final int STRIPES = 16, BUCKETS = 4096;

    private static final Unsafe UNSAFE = Unsafe.getUnsafe();
    private static final long THREAD_ID = threadIdOffset();

    /** The thread that has each slot, by block. A small heap may lack room for one large array. */
    static final Thread[][] THREADS = new Thread[SLOTS / BLOCK_SIZE][BLOCK_SIZE];

    private static long slots, durations, slower;
    /** A probe with a lower id is left from an earlier run. */
    private static volatile int firstId = Integer.MAX_VALUE;

    private Hook() {}

    @Hidden
    public static long now() {
        return System.nanoTime();
    }

    /** Takes a slot for a thread's outermost watched call, so that the sampler finds the thread. */
    @Hidden
    public static long enter(int id, long began) {
        if (id < firstId)
            return IGNORED;
        Thread thread = Thread.currentThread();
        long threadId = UNSAFE.getLong(thread, THREAD_ID);
        int first = ((int) threadId & (GROUPS - 1)) * GROUP_SIZE, free = -1;
        for (int slot = first + GROUP_SIZE - 1; slot >= first; slot--) {
            long owner = UNSAFE.getLong(null, slots + OWNER + 8L * slot);
            if (owner == threadId)
                return NESTED;
            if (owner == 0)
                free = slot;
        }
        if (free < 0 || !UNSAFE.compareAndSetLong(null, slots + OWNER + 8L * free, 0, threadId))
            return NO_ROOM;
        long isUsed = slots + IS_USED + 8L * (free / BLOCK_SIZE);
        if (UNSAFE.getLong(null, isUsed) == 0) // a write each time would be shared by all threads
            UNSAFE.putLong(null, isUsed, 1);
        THREADS[free / BLOCK_SIZE][free % BLOCK_SIZE] = thread;
        UNSAFE.putLong(null, slots + WATCH + 8L * free, id);
        UNSAFE.putLong(null, slots + BEGAN + 8L * free, began);
        return free;
    }

    /** The same for an inherited method, which also runs for classes that were not named. */
    @Hidden
    public static long enter(Object receiver, int id, long began) {
        return accepts(id, receiver) ? enter(id, began) : IGNORED;
    }

    @Hidden
    public static void exit(int id, int point, long began, long slot) {
        if (slot == IGNORED || id < firstId)
            return;
        long took = System.nanoTime() - began;
        long threadId = UNSAFE.getLong(Thread.currentThread(), THREAD_ID);
        count(point, threadId & (STRIPES - 1), took < 1 ? 1 : took);
        if (took >= slower)
            endedSlowly(id, (int) slot, began, took);
        if (slot >= 0) {
            UNSAFE.putLong(null, slots + BEGAN + 8L * slot, 0);
            THREADS[(int) slot / BLOCK_SIZE][(int) slot % BLOCK_SIZE] = null;
            // No fence: at worst, another thread of this group gets no samples for one call.
            UNSAFE.putLong(null, slots + OWNER + 8L * slot, 0);
        }
    }

    /** A bucket's number is the duration's exponent as a double, and the next six bits. */
    @Hidden
    private static void count(int point, long stripe, long took) {
        long first = durations + 8L * BUCKETS * (point * STRIPES + stripe);
        long longest = first + 8L * (BUCKETS - 1);
        long bucket = first + 8L * ((Double.doubleToRawLongBits(took) >>> 46) - (1023 << 6));
        long seen;
        do {
            seen = UNSAFE.getLong(null, longest);
        } while (took > seen && !UNSAFE.compareAndSetLong(null, longest, seen, took));
        do {
            seen = UNSAFE.getLong(null, bucket);
        } while (!UNSAFE.compareAndSetLong(null, bucket, seen, seen + 1));
    }

    private static native boolean accepts(int id, Object receiver);

    private static native void endedSlowly(int id, int slot, long began, long took);

    static void start(long slotsAddress, long durationsAddress, long slowerNanos, int id) {
        slots = slotsAddress;
        durations = durationsAddress;
        slower = slowerNanos;
        firstId = id;
    }

    static void stop() {
        firstId = Integer.MAX_VALUE;
        for (int slot = 0; slot < SLOTS; slot++)
            THREADS[slot / BLOCK_SIZE][slot % BLOCK_SIZE] = null;
    }

    /** See instrument.h. */
    static Class<?> findFrom(ClassLoader loader) throws ClassNotFoundException {
        return Class.forName(Hook.class.getName(), false, loader);
    }

    /** Thread.getId cannot be used, because a subclass may override it. */
    private static long threadIdOffset() {
        try {
            return UNSAFE.objectFieldOffset(Thread.class.getDeclaredField("tid"));
        } catch (NoSuchFieldException e) {
            throw new LinkageError("Thread has no tid", e);
        }
    }
}
