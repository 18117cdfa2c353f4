package java.lang;

import jdk.internal.vm.annotation.Hidden;

/**
 * What callWatch's probes call. Nothing here calls a Java method of the JDK's, not even a
 * constructor, since the user may watch any of those. So a call that is under way is an Object[],
 * and a value of a primitive type is the bits of a long.
 */
public final class Hook {
    /** As in call.c: the places in a call's Object[], and in the long[] that is its first item. */
    private static final int NUMBERS = 0, EARLY_TEXT = 1, ID = 0, BEGAN = 1, ARGUMENTS = 2;

    /** When most calls will not be shown, arguments are read early only at this rate. */
    private static final long READING_PERIOD = 10_000_000, READINGS_IN_A_BURST = 100;

    private static volatile long slower;
    private static volatile boolean hasLateConditions; // on this, result or thrown

    /** The time up to which early readings are paid for. A race costs only one more reading. */
    private static long paidUntil;

    private Hook() {}

    public static long bits(int value) {
        return value;
    }

    public static long bits(float value) {
        return Float.floatToRawIntBits(value);
    }

    public static long bits(double value) {
        return Double.doubleToRawLongBits(value);
    }

    /** One when= on an argument. `soFar` is the result of the conditions before it. */
    @Hidden
    public static boolean test(boolean soFar, long bits, int id, int condition, int argument) {
        return soFar && holds(id, condition, argument, bits, null);
    }

    @Hidden
    public static boolean test(boolean soFar, Object value, int id, int condition, int argument) {
        return soFar && holds(id, condition, argument, 0, value);
    }

    /** For an inherited method, which also runs for classes that were not named. */
    @Hidden
    public static boolean testReceiver(boolean soFar, Object receiver, int id) {
        return soFar && accepts(id, receiver);
    }

    /** Returns the new call, or null for one that is not to be shown. */
    @Hidden
    public static Object begin(boolean isWanted, int id, int arguments) {
        if (!isWanted)
            return null;
        try {
            long[] numbers = new long[ARGUMENTS + arguments];
            Object[] call = new Object[ARGUMENTS + arguments];
            numbers[ID] = id;
            call[NUMBERS] = numbers;
            return call;
        } catch (OutOfMemoryError e) { // the program must not fail for the agent's sake
            lose(id);
            return null;
        }
    }

    public static void pass(long bits, Object call, int argument) {
        if (call != null)
            numbersOf(call)[ARGUMENTS + argument] = bits;
    }

    public static void pass(Object value, Object call, int argument) {
        if (call != null)
            ((Object[]) call)[ARGUMENTS + argument] = value;
    }

    /** The method may change the objects that it was passed, so they are read before it runs. */
    @Hidden
    public static void enter(Object call) {
        if (call == null)
            return;
        long[] numbers = numbersOf(call);
        long now = System.nanoTime();
        if ((slower == 0 && !hasLateConditions) || canPayForReading(now)) {
            ((Object[]) call)[EARLY_TEXT] = readEarly((int) numbers[ID], (Object[]) call);
            now = System.nanoTime();
        }
        numbers[BEGAN] = now;
    }

    private static boolean canPayForReading(long now) {
        long ahead = paidUntil - now;
        if (ahead > READINGS_IN_A_BURST * READING_PERIOD)
            return false;
        paidUntil = (ahead > 0 ? paidUntil : now) + READING_PERIOD;
        return true;
    }

    @Hidden
    public static void returned(Object call) {
        end(call, false, 0, null);
    }

    @Hidden
    public static void returned(long bits, Object call) {
        end(call, false, bits, null);
    }

    @Hidden
    public static void returned(Object value, Object call) {
        end(call, false, 0, value);
    }

    @Hidden
    public static void threw(Object thrown, Object call) {
        end(call, true, 0, thrown);
    }

    @Hidden
    private static void end(Object call, boolean threw, long bits, Object value) {
        if (call == null)
            return;
        Object[] items = (Object[]) call;
        long[] numbers = numbersOf(call);
        int id = (int) numbers[ID];
        Object first = items.length > ARGUMENTS ? items[ARGUMENTS] : null;
        if (hasLateConditions && !holdsLate(id, first, threw, bits, value))
            return;
        long took = System.nanoTime() - numbers[BEGAN];
        if (took >= slower)
            show(id, items, took, threw, bits, value);
    }

    private static long[] numbersOf(Object call) {
        return (long[]) ((Object[]) call)[NUMBERS];
    }

    private static native boolean holds(
        int id, int condition, int argument, long bits, Object value);

    private static native boolean accepts(int id, Object receiver);

    private static native void lose(int id);

    private static native byte[] readEarly(int id, Object[] call);

    private static native boolean holdsLate(
        int id, Object self, boolean threw, long bits, Object value);

    private static native void show(
        int id, Object[] call, long took, boolean threw, long bits, Object value);

    static void start(long slowerNanos, boolean hasLate) {
        slower = slowerNanos;
        hasLateConditions = hasLate;
        paidUntil = System.nanoTime();
    }

    /** See instrument.h. */
    static Class<?> findFrom(ClassLoader loader) throws ClassNotFoundException {
        return Class.forName(Hook.class.getName(), false, loader);
    }
}
