/**
 * As many threads as the argument says call a method that does next to nothing. Prints the
 * nanoseconds that a call took, once the JIT is done.
 */
public class CallCost extends Thread {
    static final int CALLS = 2_000_000;

    static class Customer {
        int id = 1;
        String name = "Grace";
    }

    static class Order { Customer customer = new Customer(); }

    final Order order = new Order();
    long sum;

    static int price(Order order, int cents, String coupon) {
        return cents & 0xFF;
    }

    void work() {
        for (int i = 0; i < 1000; i++) sum += price(order, i, "SPRING");
    }

    @Override
    public void run() {
        for (int i = 0; i < CALLS / 1000; i++) work();
    }

    static long timeThreads(int count) throws InterruptedException {
        Thread[] threads = new Thread[count];
        long start = System.nanoTime();
        for (int i = 0; i < count; i++) (threads[i] = new CallCost()).start();
        for (Thread thread : threads) thread.join();
        return System.nanoTime() - start;
    }

    public static void main(String[] args) throws InterruptedException {
        timeThreads(1);
        timeThreads(1);
        System.out.println("ns " + (double) timeThreads(Integer.parseInt(args[0])) / CALLS);
    }
}
