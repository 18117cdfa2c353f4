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
    }

    static void catching() {
        java.util.Random random = new java.util.Random(1);
        for (int i = 0; i < 1_000_000; i++) {
            if (i % 10 == 0) {
                make(random.nextInt(2));
            } else {
                make(random.nextInt(2));
            }
        }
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
