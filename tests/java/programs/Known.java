import java.io.IOException;
import java.util.concurrent.CountDownLatch;

/**
 * A heap with known contents. Prints "ready", and waits for stdin to end. Meanwhile the thread
 * "holder" has the only reference to a Local, and waits for a monitor that main has entered twice.
 * With an argument, that thread is a virtual one.
 */
public class Known {
    interface Top {
        int TOP = 1;
        Object SHARED = "shared";
    }

    interface Left extends Top {
        long LEFT = 2;
    }

    interface Right extends Top {
        char RIGHT = 'r';
    }

    static class Parent implements Left {
        int hidden = 11;
        static double ratio = 0.25;
        Object link;
    }

    static class Child extends Parent implements Right, Cloneable {
        boolean flag = true;
        static String title = "h\u00e9llo \u4e16";
        byte tiny = -2;
        char letter = 'x';
        short small = -300;
        int hidden;
        long large = Long.MIN_VALUE + 5;
        float single = 1.5f;
        double precise = -2.25;
        String text;
        static long count = 1L << 40;

        Child(int number) {
            hidden = number;
            text = "child ".concat(Integer.toString(number));
        }

        Object copy() throws CloneNotSupportedException {
            return clone();
        }
    }

    static class Local {}

    static class Junk {}

    static class Lock {}

    static final Child[] CHILDREN = new Child[6];
    static final Object[] ARRAYS = {new boolean[] {true, false}, new byte[] {-1, 2},
        new char[] {'a', 'b'}, new short[] {-3, 4}, new int[] {-5, 1 << 30},
        new long[] {-6, 1L << 60}, new float[] {0.5f}, new double[] {-0.125}, new int[0]};
    static final Lock LOCK = new Lock();
    static final CountDownLatch HOLDING = new CountDownLatch(1);
    static Parent[][] grid;
    static long[] longs;
    static Parent[] sparse;
    static volatile Object sink;

    static void fill() throws CloneNotSupportedException {
        for (int i = 0; i < 3; i++) {
            CHILDREN[i] = new Child(i);
            CHILDREN[i].link = i > 0 ? CHILDREN[i - 1] : new Parent();
        }
        CHILDREN[3] = (Child) CHILDREN[0].copy();
        grid = new Parent[2][5];
        // Each of these two is larger than a segment of the binary format.
        longs = new long[200_000];
        longs[199_999] = 77;
        sparse = new Parent[300_000];
        sparse[299_990] = CHILDREN[2];
        for (int i = 0; i < 100; i++) {
            sink = new Junk();
        }
        sink = new Local();
    }

    static void hold() {
        Object mine = sink;
        sink = null;
        HOLDING.countDown();
        synchronized (LOCK) {
            sink = mine;
        }
    }

    static void pause(Thread holder) throws InterruptedException, IOException {
        HOLDING.await();
        while (holder.getState() != Thread.State.BLOCKED) {
            Thread.sleep(1);
        }
        synchronized (LOCK) {
            System.out.print("ready\n");
            System.in.read();
        }
    }

    public static void main(String[] args) throws Exception {
        fill();
        synchronized (LOCK) {
            pause(Busy.start("holder", args.length > 0, Known::hold));
        }
    }
}
