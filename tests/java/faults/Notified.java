// The thread "waiter" is WAITING for 200 ms, and then BLOCKED for 1000 ms. It does not run in between.
public class Notified {
    static final Object lock = new Object();

    public static void main(String[] args) throws Exception {
        Thread waiter = new Thread(() -> {
            synchronized (lock) {
                try { lock.wait(); } catch (InterruptedException e) {}
            }
        }, "waiter");
        waiter.start();
        while (waiter.getState() != Thread.State.WAITING) Thread.sleep(1);
        Thread.sleep(200);
        synchronized (lock) {
            lock.notify();
            System.out.println("waiter is " + waiter.getState());
            Thread.sleep(1000);
        }
        waiter.join();
    }
}
