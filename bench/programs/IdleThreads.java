import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.locks.LockSupport;

/**
 * Keeps so many threads parked until its input ends. Further arguments: "virtual" makes them
 * virtual threads, and with "thin" or "inflated" each holds a monitor of its own. "deep" adds 40
 * frames.
 */
public class IdleThreads {
    static void descend(int frames, Runnable job) {
        if (frames > 0)
            descend(frames - 1, job);
        else
            job.run();
    }

    static void rest(CountDownLatch started) {
        started.countDown();
        for (;;) LockSupport.park(started);
    }

    static void hold(CountDownLatch started, boolean inflates) {
        Object own = new Object();
        synchronized (own) {
            try {
                if (inflates)
                    own.wait(1);
            } catch (InterruptedException e) {
                throw new AssertionError(e);
            }
            rest(started);
        }
    }

    public static void main(String[] args) throws Exception {
        String kind = String.join(" ", args);
        ThreadFactory factory = job -> new Thread(null, job, "idler", 250_000);
        if (kind.contains("virtual")) {
            Object builder = Thread.class.getMethod("ofVirtual").invoke(null);
            factory = (ThreadFactory) Class.forName("java.lang.Thread$Builder")
                          .getMethod("factory")
                          .invoke(builder);
        }
        int count = Integer.parseInt(args[0]);
        CountDownLatch started = new CountDownLatch(count);
        boolean inflates = kind.contains("inflated"), holds = inflates || kind.contains("thin");
        Runnable job = holds ? () -> hold(started, inflates) : () -> rest(started);
        int extraFrames = kind.contains("deep") ? 40 : 0;
        for (int i = 0; i < count; i++) {
            Thread thread = factory.newThread(() -> descend(extraFrames, job));
            thread.setDaemon(true);
            thread.start();
        }
        started.await();
        System.out.println("ready");
        System.in.read();
    }
}
