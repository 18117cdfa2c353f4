import java.lang.management.ManagementFactory;

/** Prints the bytes that a compiled loop allocates: none, if the JIT's escape analysis is on. */
public class Unescaped {
    static final class Point {
        final int x, y;

        Point(int x, int y) {
            this.x = x;
            this.y = y;
        }
    }

    static long sum;

    static void loop() {
        for (int i = 0; i < 1000; i++) {
            Point point = new Point(i, i + 1);
            sum += point.x + point.y;
        }
    }

    @SuppressWarnings("deprecation")
    static long allocated() {
        return ((com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean())
            .getThreadAllocatedBytes(Thread.currentThread().getId());
    }

    public static void main(String[] args) {
        for (int i = 0; i < 20_000; i++) loop();
        long before = allocated();
        for (int i = 0; i < 10_000; i++) loop();
        System.out.println((allocated() - before) / 1_000_000 + " MB");
    }
}
