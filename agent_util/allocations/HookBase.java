package java.lang;

import java.lang.reflect.Array;
import jdk.internal.misc.Unsafe;
import jdk.internal.vm.annotation.DontInline;
import jdk.internal.vm.annotation.ForceInline;
import jdk.internal.vm.annotation.Hidden;

/**
 * What the probes of allocation tracking call. context.c tells how the calling context works, and
 * counters.c how an object is counted without a native call. Both lie in native memory.
 *
 * <p>A probe calls only native methods of the JDK, since any other method has probes of its own.
 */
public class HookBase {
    private static final long SPREAD = 0x9e3779b97f4a7c15L;
    private static final long SPREAD_2 = SPREAD * SPREAD, SPREAD_3 = SPREAD_2 * SPREAD,
                              SPREAD_4 = SPREAD_3 * SPREAD, SPREAD_5 = SPREAD_4 * SPREAD,
                              SPREAD_6 = SPREAD_5 * SPREAD, SPREAD_7 = SPREAD_6 * SPREAD;

    // The calling context, as in context.c.
    private static final int LEVEL_SHIFT = 44, SALT_SHIFT = 20, TOP_SLOTS = 1 << 13,
                             SLOT_BYTES = 64;
    private static final long ONE_LEVEL = 1L << LEVEL_SHIFT, RING_BYTES = 8L << 64 - LEVEL_SHIFT;

    // The offsets in counters.c's struct board, struct owner, struct entry and struct row.
    private static final int OWNER_SLOTS = 1 << 13, QUICK_PROBES = 1 << 18, BUCKET_BITS = 17;
    private static final long IS_ON = 0, VERSION = 4, DEPTH = 8, WATCHES = 12, FIRST_PROBE = 16,
                              ALIGNMENT = 20, OWNERS = 1 << 16,
                              OF_PROBE = OWNERS + 16 * OWNER_SLOTS,
                              BUCKETS = OF_PROBE + 4 * QUICK_PROBES,
                              ENTRIES = BUCKETS + (4 << BUCKET_BITS);
    private static final long OWNER_ROW = 8;
    private static final long NEXT = 8, CHECKED = 12, COUNTER = 16, BEGUN = 20, BASE = 24,
                              SCALE = 28, ENTRY_BYTES = 32;
    private static final long UNTIL_CHECK = 0, OBJECTS = 8, BYTES = 16, COUNTER_BYTES = 16;

    // As in tracking.h.
    private static final int PROBE_HALF = 1 << 15, PROBE_KINDS = 5;

    private static final Unsafe UNSAFE = Unsafe.getUnsafe();
    private static final long THREAD_ID = threadIdOffset();
    /** Not cleared: a word counts only if it bears the salt of the thread that reads it. */
    private static final long RING = UNSAFE.allocateMemory(RING_BYTES + TOP_SLOTS * SLOT_BYTES);
    private static final long SLOTS = RING + RING_BYTES;
    /** The address of the lower half of the ring's first entry. */
    private static final long LOWER_HALVES = lowerHalfOf(RING);

    /** The address of the struct board. Set before any class has probes. */
    private static long board;
    /** Where the last thread that had lost its top went on. Threads may race over it. */
    private static long lastFreshLevel;

    static {
        Array.getLength(new int[0]); // so that no probe has to load the class
    }

    HookBase() {}

    // Probes take few arguments, and most are never inlined, so that the program's frames stay
    // small and its recursions do not overflow. C1 sizes a frame by all that it has inlined.

    // The probes of objects. probes.c has the native methods.

    /** After a `new`, which counts even if the constructor throws. */
    @Hidden
    @DontInline
    public static void allocating(int high, int low) {
        long board = HookBase.board;
        if (intAt(board + IS_ON) == 0) {
            return;
        }
        int rank = high / PROBE_KINDS * PROBE_HALF + low - intAt(board + FIRST_PROBE);
        int counter = rank >= 0 && rank < QUICK_PROBES ? intAt(board + OF_PROBE + 4L * rank) : 0;
        long row = rowOf(board);
        if (counter != 0 && row != 0) {
            add(row + OBJECTS + counter * COUNTER_BYTES, 1);
        } else {
            countNew(high, low, carrierId());
        }
    }

    /** In a method that has no entry in the calling context. */
    @Hidden
    @DontInline
    public static void allocated(Object object, int high, int low) {
        if (object == null || intAt(board + IS_ON) == 0) {
            return;
        }
        long key = keyOf(object, high, low, 0);
        if (!count(object, key)) {
            addObject(object, high, low, 0, key, threadId(), carrierId());
        }
    }

    /** In a method whose entry is on top. The probe's number stands in for that entry. */
    @Hidden
    @DontInline
    public static void allocatedIn(Object object, int high, int low) {
        if (object == null || intAt(board + IS_ON) == 0) {
            return;
        }
        long key = keyOf(object, high, low, 1);
        if (!count(object, key)) {
            addObject(object, high, low, 1, key, threadId(), carrierId());
        }
    }

    /**
     * A hash of the probe, the object's class, and the calling context less its innermost sites. An
     * entry that is not this thread's own makes a key that the table does not have.
     */
    @Hidden
    @ForceInline
    private static long keyOf(Object object, int high, int low, int skipped) {
        long probe = (long) high * PROBE_HALF + low;
        long key = (probe << 32 | System.identityHashCode(object.getClass())) * SPREAD;
        int levels = intAt(board + DEPTH) - skipped;
        long top = levels > 0 ? ownTop() : 0;
        if (top == 0) {
            return key; // where a context is wanted, the table never has a key without one
        }
        top -= skipped * ONE_LEVEL;
        // No loop, so that the processor can work on all the levels at once.
        return key + siteAt(top, 0, levels) * SPREAD_2 + siteAt(top, 1, levels) * SPREAD_3
            + siteAt(top, 2, levels) * SPREAD_4 + siteAt(top, 3, levels) * SPREAD_5
            + siteAt(top, 4, levels) * SPREAD_6 + siteAt(top, 5, levels) * SPREAD_7;
    }

    @Hidden
    @ForceInline
    private static long siteAt(long top, int below, int levels) {
        if (below >= levels) {
            return 0;
        }
        long word = UNSAFE.getLong(null, entryOf(top - below * ONE_LEVEL)) ^ ownSalt();
        return word >>> 16 | word << 48;
    }

    /** False if the object is left to the native method. */
    @Hidden
    @ForceInline
    private static boolean count(Object object, long key) {
        long board = HookBase.board;
        long entry = find(board, key);
        long row = rowOf(board);
        if (entry == 0 || row == 0 || intAt(entry + CHECKED) != intAt(board + VERSION)
            || add(row + UNTIL_CHECK, -1) < 0) {
            return false;
        }
        int counter = intAt(entry + COUNTER), begun = intAt(entry + BEGUN);
        long scale = intAt(entry + SCALE);
        if (scale != 0) {
            long alignment = intAt(board + ALIGNMENT);
            long size = intAt(entry + BASE) + scale * Array.getLength(object);
            add(row + OBJECTS + counter * COUNTER_BYTES, 1);
            add(row + BYTES + counter * COUNTER_BYTES, size + alignment - 1 & -alignment);
        } else if (begun != counter) {
            add(row + OBJECTS + begun * COUNTER_BYTES, -1);
            add(row + OBJECTS + counter * COUNTER_BYTES, 1);
        }
        if (intAt(board + WATCHES) != 0) {
            watch(object, counter);
        }
        return true;
    }

    /** The address of the key's entry, or 0. */
    @Hidden
    @ForceInline
    private static long find(long board, long key) {
        int index = intAt(board + BUCKETS + 4 * (key >>> 64 - BUCKET_BITS));
        while (index != 0) {
            long entry = board + ENTRIES + index * ENTRY_BYTES;
            if (UNSAFE.getLong(null, entry) == key) {
                return entry;
            }
            index = intAt(entry + NEXT);
        }
        return 0;
    }

    /**
     * The address of this platform thread's counters, or 0. A virtual thread uses its carrier's. It
     * cannot change carriers inside a probe, because that happens only where it blocks.
     */
    @Hidden
    @ForceInline
    private static long rowOf(long board) {
        long id = carrierId();
        long owner = board + OWNERS + 16 * (id & OWNER_SLOTS - 1);
        return UNSAFE.getLong(null, owner) == id ? UNSAFE.getLong(null, owner + OWNER_ROW) : 0;
    }

    private static native void countNew(int high, int low, long carrier);

    private static native void addObject(
        Object object, int high, int low, int skipped, long key, long thread, long carrier);

    private static native void watch(Object object, int counter);

    public static native byte[] lambdaClass(byte[] bytes);

    // The probes of the calling context. The three that run at every call use no helper. So each is
    // longer than the 35 bytes that C1 would inline, while C2 inlines it where it is hot. Each ends
    // by storing the top, which C2 then keeps in a register for the next.

    /** Adds an entry, with the high bits that the numbers of all the method's sites share. */
    @Hidden
    public static void enter(int high) {
        long id = UNSAFE.getLong(Thread.currentThread(), THREAD_ID);
        long slot = SLOTS + (id & TOP_SLOTS - 1) * SLOT_BYTES, salt = id * SPREAD >>> SALT_SHIFT;
        long top = UNSAFE.getLong(null, slot) + ONE_LEVEL;
        if ((int) top != (int) salt) {
            enterAfresh(high);
            return;
        }
        UNSAFE.putLong(null, RING + 8 * (top >>> LEVEL_SHIFT), salt ^ (long) high << 32);
        UNSAFE.putLong(null, slot, top);
    }

    /** The same for a method that catches exceptions. It keeps the result for caught. */
    @Hidden
    @DontInline
    public static int enterCatching(int high) {
        enter(high);
        return (int) (ownTop() >>> LEVEL_SHIFT);
    }

    /** Before a call or an allocation: the top entry gets the low bits of the site's number. */
    @Hidden
    public static void at(int low) {
        long id = UNSAFE.getLong(Thread.currentThread(), THREAD_ID);
        long slot = SLOTS + (id & TOP_SLOTS - 1) * SLOT_BYTES, salt = id * SPREAD >>> SALT_SHIFT;
        long top = UNSAFE.getLong(null, slot);
        UNSAFE.putInt(null, LOWER_HALVES + 8 * (top >>> LEVEL_SHIFT), (int) salt ^ low << 16);
        UNSAFE.putLong(null, slot, top & (salt | -ONE_LEVEL));
    }

    /** Before a return. */
    @Hidden
    public static void leave() {
        long id = UNSAFE.getLong(Thread.currentThread(), THREAD_ID);
        long slot = SLOTS + (id & TOP_SLOTS - 1) * SLOT_BYTES, salt = id * SPREAD >>> SALT_SHIFT;
        UNSAFE.putLong(null, slot, UNSAFE.getLong(null, slot) - ONE_LEVEL & (salt | -ONE_LEVEL));
    }

    /**
     * Before a throw. Nobody can tell how many frames the exception will unwind, so this
     * invalidates the thread's top.
     */
    @Hidden
    @DontInline
    public static void lose() {
        UNSAFE.putLong(null, ownSlot(), 0);
    }

    /** In an exception handler: the method's own entry is on top again. */
    @Hidden
    @DontInline
    public static void caught(int level) {
        UNSAFE.putLong(null, ownSlot(), level * ONE_LEVEL | ownSalt());
    }

    /** A thread that has lost its top goes on at some other level, above an unknown site. */
    @Hidden
    @DontInline
    private static void enterAfresh(int high) {
        long salt = ownSalt(), below = (lastFreshLevel -= SPREAD) & -ONE_LEVEL | salt;
        UNSAFE.putLong(null, entryOf(below), salt);
        UNSAFE.putLong(null, entryOf(below + ONE_LEVEL), salt ^ (long) high << 32);
        UNSAFE.putLong(null, ownSlot(), below + ONE_LEVEL);
    }

    @Hidden
    @ForceInline
    private static long entryOf(long top) {
        return RING + 8 * (top >>> LEVEL_SHIFT);
    }

    /** This thread's top, or 0 if that is lost. */
    @Hidden
    @ForceInline
    private static long ownTop() {
        long top = UNSAFE.getLong(null, ownSlot());
        return (int) top == (int) ownSalt() ? top : 0;
    }

    @Hidden
    @ForceInline
    private static long ownSlot() {
        return SLOTS + (threadId() & TOP_SLOTS - 1) * SLOT_BYTES;
    }

    @Hidden
    @ForceInline
    private static long ownSalt() {
        return threadId() * SPREAD >>> SALT_SHIFT;
    }

    @Hidden
    @ForceInline
    private static int intAt(long address) {
        return UNSAFE.getInt(null, address);
    }

    /** Returns the sum. */
    @Hidden
    @ForceInline
    private static long add(long address, long amount) {
        long sum = UNSAFE.getLong(null, address) + amount;
        UNSAFE.putLong(null, address, sum);
        return sum;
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

    @Hidden
    @ForceInline
    private static long carrierId() {
        return UNSAFE.getLong(Thread.currentCarrierThread(), THREAD_ID);
    }

    private static long lowerHalfOf(long address) {
        UNSAFE.putLong(null, address, 1);
        return intAt(address) == 1 ? address : address + 4;
    }

    private static long threadIdOffset() {
        try {
            return UNSAFE.objectFieldOffset(Thread.class.getDeclaredField("tid"));
        } catch (NoSuchFieldException e) {
            throw new LinkageError("Thread has no tid", e);
        }
    }
}
