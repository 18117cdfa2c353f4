/**
 * As many threads as the argument says call one method. Prints the nanoseconds that a call took.
 */
public class HotMethod extends Thread {
    static final int CALLS = 200_000_000;
    static final int[] STEPS = {3, 5, 7, 11};
    long sum;

    static int step(int i) {
        return STEPS[i & 3];
    }

    static long work(int calls) {
        long sum = 0;
        for (int i = 0; i < calls; i++) {
            sum += step(i);
        }
        return sum;
    }

    @Override
    public void run() {
        for (int i = 0; i < CALLS / 1000; i++) {
            sum += work(1000);
        }
    }

    static long timeThreads(int count) throws InterruptedException {
        Thread[] threads = new Thread[count];
        long start = System.nanoTime();
        for (int i = 0; i < count; i++) {
            threads[i] = new HotMethod();
            threads[i].start();
        }
        for (Thread thread : threads) {
            thread.join();
        }
        return System.nanoTime() - start;
    }

    public static void main(String[] args) throws InterruptedException {
        timeThreads(1); // lets the JIT finish
        System.out.println("ns " + (double) timeThreads(Integer.parseInt(args[0])) / CALLS);
    }
}
