/** Calls A B C: a few methods, whose calls and failures follow from the three numbers. */
public class Calls {
    static final Object LOADED = new Object();

    Calls(int unused) {}

    /** Is entered n + 1 times, and each call ends with the exception. */
    static void down(int n) {
        if (n == 0) {
            throw new IllegalStateException();
        }
        down(n - 1);
    }

    int twice(int n) {
        return 2 * n;
    }

    /** Runs 2 * n + 1 conditional jumps. */
    static int loop(Object o, int n) {
        int sum = 0;
        for (int i = 0; i < n; i++) {
            if (o != null) {
                sum++;
            }
        }
        return sum;
    }

    /** Throws, and returns all the same. */
    static void swallow(boolean unused) {
        try {
            throw new IllegalStateException();
        } catch (IllegalStateException expected) {
            return;
        }
    }

    /** Is no constructor, and its parameter is no int. */
    static void init(int[] unused) {}

    public static void main(String[] unused) {
        String[] args = Kit.arguments();
        int[] n = Kit.numbers(args, 0);
        init(n);
        try {
            down(n[0]);
        } catch (IllegalStateException expected) {
            new Calls(n[2]).twice(n[1]);
        }
        loop(args, n[2]);
        swallow(true);
    }
}
