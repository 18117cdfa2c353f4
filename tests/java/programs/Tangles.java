import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;

/**
 * Deadlocks that are easy to miss, and a chain of waits that is easy to take for one. With an
 * argument, all its threads override getId.
 */
public class Tangles {
    interface Job {
        void run() throws InterruptedException;
    }

    static class Peer extends Thread {
        Peer(Runnable job) {
            super(job);
        }

        @Override
        @SuppressWarnings("deprecation")
        public long getId() {
            System.out.println("getId was called");
            return 1;
        }
    }

    static boolean ownIds;

    static Thread start(String name, Thread.State awaited, Job job) throws InterruptedException {
        Runnable task = () -> {
            try {
                job.run();
            } catch (InterruptedException e) {
                throw new AssertionError(e);
            }
        };
        Thread thread = ownIds ? new Peer(task) : new Thread(task);
        thread.setName(name);
        thread.setDaemon(true);
        thread.start();
        until(awaited, thread);
        return thread;
    }

    static void until(Thread.State state, Thread thread) throws InterruptedException {
        while (thread.getState() != state) Thread.sleep(1);
    }

    static void holding(Object monitor, Job then) throws InterruptedException {
        synchronized (monitor) {
            then.run();
        }
    }

    static void rest() {
        for (;;) LockSupport.park();
    }

    static void sameHash() throws InterruptedException {
        Map<Integer, Object> seen = new HashMap<>();
        Object one, twin;
        do {
            one = new Object();
            twin = seen.put(System.identityHashCode(one), one);
        } while (twin == null);
        Object first = one, middle = new Object(), last = twin;
        start("chain 3", Thread.State.WAITING, () -> holding(last, Tangles::rest));
        start("chain 2", Thread.State.BLOCKED,
            () -> holding(middle, () -> holding(last, Tangles::rest)));
        start("chain 1", Thread.State.BLOCKED,
            () -> holding(first, () -> holding(middle, Tangles::rest)));
    }

    static void signalled(String name, Lock inner, boolean isTimed) throws InterruptedException {
        Lock outer = new ReentrantLock();
        Condition filled = inner.newCondition();
        start(name + " waiter", isTimed ? Thread.State.TIMED_WAITING : Thread.State.WAITING, () -> {
            outer.lock();
            inner.lock();
            if (isTimed)
                filled.await(1, TimeUnit.DAYS);
            filled.await();
        });
        start(name + " signaller", Thread.State.WAITING, () -> {
            inner.lock();
            filled.signal();
            outer.lock();
        });
    }

    /** The waiter has had no signal, so it does not wait for the thread that holds its lock. */
    static void notSignalled() throws InterruptedException {
        Lock outer = new ReentrantLock(), inner = new ReentrantLock();
        start("patient", Thread.State.WAITING, () -> {
            outer.lock();
            inner.lock();
            inner.newCondition().await();
        });
        start("silent", Thread.State.WAITING, () -> {
            inner.lock();
            outer.lock();
        });
    }

    static void notified() throws InterruptedException {
        Object outer = new Object(), inner = new Object();
        start("notify waiter", Thread.State.WAITING,
            () -> holding(outer, () -> holding(inner, inner::wait)));
        start("notify signaller", Thread.State.BLOCKED, () -> holding(inner, () -> {
            inner.notify();
            holding(outer, Tangles::rest);
        }));
    }

    static synchronized void holdingClass(Job then) throws InterruptedException {
        then.run();
    }

    synchronized void holdingThis(Job then) throws InterruptedException {
        then.run();
    }

    static void synchronizedMethods() throws InterruptedException {
        Tangles object = new Tangles();
        CountDownLatch go = new CountDownLatch(1);
        Thread first = start("method 1", Thread.State.WAITING, () -> holdingClass(() -> {
            go.await();
            object.holdingThis(Tangles::rest);
        }));
        start("method 2", Thread.State.BLOCKED,
            () -> object.holdingThis(() -> holdingClass(Tangles::rest)));
        go.countDown();
        until(Thread.State.BLOCKED, first);
    }

    public static void main(String[] args) throws Exception {
        ownIds = args.length > 0;
        sameHash();
        signalled("plain", new ReentrantLock(), false);
        signalled("timed", new ReentrantReadWriteLock().writeLock(), true);
        notSignalled();
        notified();
        synchronizedMethods();
        System.out.println("ready");
        System.in.read();
    }
}
