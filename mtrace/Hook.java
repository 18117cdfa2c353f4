package java.lang;

import jdk.internal.misc.Unsafe;
import jdk.internal.vm.annotation.DontInline;
import jdk.internal.vm.annotation.Hidden;

/**
 * What mtrace's probes call. Each platform thread has a row of counters in native memory, so a
 * count is a plain addition: no lock, no allocation, and no call that has a probe of its own.
 * counters.c hands out the rows and adds them up.
 */
public final class Hook {
    private static final int SLOTS = 8192; // as in counters.c
    private static final long NOBODY = -1, STOPPED = -2; // in place of an owner's id

    /** By the low bits of a thread's id: the whole id, and the address of that thread's row. */
    private static final long[] OWNERS = new long[SLOTS];
    private static final long[] ROWS = new long[SLOTS];

    /** For threads that have no row, and for counts that nobody reads. One row while stopped. */
    private static long sharedRow, wasteRow;

    /** Has any thread counted in the shared row since the start? For counters.c. */
    private static boolean sharedRowIsUsed;

    private static final Unsafe UNSAFE = Unsafe.getUnsafe();
    private static final long THREAD_ID = threadIdOffset();

    private Hook() {}

    /**
     * The JIT knows that currentThread does not change, so many probes share one look-up. It looks
     * up the carrier afresh for each probe, so that comes second.
     */
    @Hidden
    public static void count(int counter) {
        long id = UNSAFE.getLong(Thread.currentThread(), THREAD_ID);
        int slot = (int) id & (SLOTS - 1);
        if (OWNERS[slot] != id) {
            if (OWNERS[slot] == STOPPED) {
                return;
            }
            // A virtual thread uses its carrier's row. It cannot change carriers in here, because
            // that happens only where it blocks. A helper method would not always be inlined.
            id = UNSAFE.getLong(Thread.currentCarrierThread(), THREAD_ID);
            slot = (int) id & (SLOTS - 1);
            if (OWNERS[slot] != id) {
                countInSharedRow(counter);
                return;
            }
        }
        long address = ROWS[slot] + 8L * counter;
        UNSAFE.putLong(null, address, UNSAFE.getLong(null, address) + 1);
    }

    /** A thread that finds no row adds atomically. */
    @Hidden
    @DontInline
    private static void countInSharedRow(int counter) {
        if (!sharedRowIsUsed) {
            sharedRowIsUsed = true;
        }
        long address = sharedRow + 8L * counter;
        long seen;
        do {
            seen = UNSAFE.getLong(null, address);
        } while (!UNSAFE.compareAndSetLong(null, address, seen, seen + 1));
    }

    /** No thread has a row now. Even so, no race must ever find a null address. */
    static void reset(long waste, long shared) {
        wasteRow = waste;
        sharedRow = shared;
        sharedRowIsUsed = false;
        for (int slot = 0; slot < SLOTS; slot++) {
            OWNERS[slot] = shared == waste ? STOPPED : NOBODY;
            ROWS[slot] = waste;
        }
    }

    /** Gives a thread a row, or with 0 takes it away. */
    static void assign(long id, long row) {
        ROWS[(int) id & (SLOTS - 1)] = row != 0 ? row : wasteRow;
        OWNERS[(int) id & (SLOTS - 1)] = row != 0 ? id : NOBODY;
    }

    /** See instrument.h. These calls are the agent's, so they are counted in the waste row. */
    static Class<?> findFrom(ClassLoader loader) throws ClassNotFoundException {
        long id = UNSAFE.getLong(Thread.currentCarrierThread(), THREAD_ID);
        int slot = (int) id & (SLOTS - 1);
        if (OWNERS[slot] != id) {
            return Class.forName(Hook.class.getName(), false, loader);
        }
        long row = ROWS[slot];
        ROWS[slot] = wasteRow;
        try {
            return Class.forName(Hook.class.getName(), false, loader);
        } finally {
            ROWS[slot] = row;
        }
    }

    /**
     * The offset of the field that holds a thread's id. Thread.getId cannot be used: it has a
     * probe, and a subclass may override it.
     */
    private static long threadIdOffset() {
        try {
            return UNSAFE.objectFieldOffset(Thread.class.getDeclaredField("tid"));
        } catch (NoSuchFieldException e) {
            throw new LinkageError("Thread has no tid", e);
        }
    }
}
