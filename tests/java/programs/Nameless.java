import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.ReentrantLock;

/** Its only virtual thread has ended. A line of input starts two without names, which deadlock. */
public class Nameless {
    static Thread ended;

    static Thread start(Runnable job) throws Exception {
        return (Thread) Thread.class.getMethod("startVirtualThread", Runnable.class)
            .invoke(null, job);
    }

    static Thread take(ReentrantLock first, ReentrantLock second, CountDownLatch both)
        throws Exception {
        return start(() -> {
            first.lock();
            both.countDown();
            while (both.getCount() > 0) Thread.yield();
            second.lock();
        });
    }

    public static void main(String[] args) throws Exception {
        (ended = start(Thread::yield)).join();
        System.out.println("ready");
        System.in.read();
        ReentrantLock a = new ReentrantLock(), b = new ReentrantLock();
        CountDownLatch both = new CountDownLatch(2);
        for (Thread thread : new Thread[] {take(a, b, both), take(b, a, both)}) {
            while (thread.getState() != Thread.State.WAITING) Thread.sleep(1);
            System.out.println("id " + Thread.class.getMethod("threadId").invoke(thread));
        }
        System.out.println("done 1");
        System.in.read();
    }
}
