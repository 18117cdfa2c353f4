import java.util.concurrent.ThreadFactory;

/** Threads are blocked for good on two monitors of one class, and on the lock of a class. */
public class Queues {
    static class Account {}

    static class Registry {
        static synchronized void look() {}
    }

    static final Object INNER = new Object();
    static ThreadFactory factory = Thread::new;
    static int transfers;

    static void transfer(Object account) {
        synchronized (account) { // blocks here
            synchronized (INNER) {
                transfers++;
            }
        }
    }

    static void block(String name, Runnable job) throws InterruptedException {
        Thread thread = factory.newThread(job);
        thread.setName(name);
        thread.setDaemon(true);
        thread.start();
        while (thread.getState() != Thread.State.BLOCKED) Thread.sleep(1);
    }

    public static void main(String[] args) throws Exception {
        if (args.length > 0) {
            System.setProperty("jdk.virtualThreadScheduler.parallelism", "8");
            Object builder = Thread.class.getMethod("ofVirtual").invoke(null);
            factory = (ThreadFactory) Class.forName("java.lang.Thread$Builder")
                          .getMethod("factory")
                          .invoke(builder);
        }
        Account first = new Account(), second = new Account();
        synchronized (first) {
            synchronized (second) {
                synchronized (Registry.class) {
                    block("interpreted", () -> transfer(first));
                    for (int i = 0; i < 30_000; i++) transfer(second);
                    block("compiled", () -> transfer(second));
                    block("static", Registry::look);
                    System.out.println("ready");
                    System.in.read();
                    System.exit(0);
                }
            }
        }
    }
}
