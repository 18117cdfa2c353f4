import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;

/** Each line of input makes ten threads wait 20 ms for a lock. Others idle, or wait for ever. */
public class Parks {
    static class Nap {}

    static final ReentrantLock LOCK = new ReentrantLock();
    static ThreadFactory factory = Thread::new;

    static void visit() {
        LOCK.lock();
        LOCK.unlock();
    }

    static void nap() {
        for (int i = 0; i < 25; i++) LockSupport.parkNanos(new Nap(), 1000);
        for (int i = 0; i < 25; i++) LockSupport.parkUntil(new Nap(), 1);
    }

    static void hang() {
        try {
            new CountDownLatch(1).await();
        } catch (InterruptedException e) {
            throw new AssertionError(e);
        }
    }

    static Thread parked(Thread thread) throws InterruptedException {
        thread.setDaemon(true);
        thread.start();
        while (thread.getState() != Thread.State.WAITING) Thread.sleep(1);
        return thread;
    }

    static void finish(Thread thread) throws InterruptedException {
        while (thread.isAlive()) Thread.sleep(1); // join would park, for a virtual thread
    }

    public static void main(String[] args) throws Exception {
        if (args.length > 0) {
            Object builder = Thread.class.getMethod("ofVirtual").invoke(null);
            factory = (ThreadFactory) Class.forName("java.lang.Thread$Builder")
                          .getMethod("factory")
                          .invoke(builder);
        }
        ExecutorService pool = Executors.newFixedThreadPool(2);
        pool.execute(Thread::yield);
        parked(new Thread(Parks::hang));
        System.out.println("ready");
        for (int round = 1; System.in.read() >= 0; round++) {
            pool.execute(Thread::yield);
            ForkJoinPool.commonPool().execute(Thread::yield);
            for (int i = 0; i < 10; i++) {
                LOCK.lock();
                Thread visitor = parked(factory.newThread(Parks::visit));
                TimeUnit.MILLISECONDS.sleep(20);
                LOCK.unlock();
                finish(visitor);
            }
            Thread[] nappers = new Thread[20];
            for (int i = 0; i < nappers.length; i++)
                (nappers[i] = factory.newThread(Parks::nap)).start();
            for (Thread napper : nappers) finish(napper);
            System.out.println("done " + round);
        }
        System.exit(0);
    }
}
