/** Has String.charAt throw. Allocation tracking notes no site for a direct call of that method. */
public class Quiet {
    static Object sink;

    static void twoWays(CharSequence sequence, int first, String string, int second) {
        sequence.charAt(first);
        string.charAt(second);
    }

    static char peek(int index) {
        try {
            return "x".charAt(index);
        } catch (IndexOutOfBoundsException e) {
            return 0;
        }
    }

    static void make(int index) {
        peek(index);
        sink = new Quiet();
        after();
    }

    /** Has a call, and so adds an entry to the calling context. */
    static void after() {
        Thread.currentThread();
    }

    /** Recurses first, so that the returns after a throw pass through several levels. */
    static void choose(int levels, boolean isRare, int index) {
        if (levels > 0) {
            choose(levels - 1, isRare, index);
        } else if (isRare) {
            rare(index);
        } else {
            common(index);
        }
    }

    static void rare(int index) {
        make(index);
    }

    static void common(int index) {
        make(index);
    }

    /** Throws more often than the ring of the calling context has levels. */
    static void catching() {
        java.util.Random random = new java.util.Random(1);
        for (int i = 0; i < 2_500_000; i++) choose(4, random.nextInt(10) == 0, random.nextInt(2));
    }

    public static void main(String[] args) {
        if (args[0].equals("catching")) {
            catching();
            return;
        }
        for (int i = 0; i < 2000; i++) {
            try {
                twoWays("x", i < 1000 ? 5 : 0, "x", 5);
            } catch (IndexOutOfBoundsException e) {
                sink = e;
            }
        }
    }
}
