import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;

/**
 * So many virtual threads of each kind that the JDK keeps in a different place. Each is named after
 * its kind. Meanwhile short virtual threads come and go, so that the JDK's sets keep changing.
 */
public class Multitude {
    static final ReentrantLock LOCK = new ReentrantLock();
    static final Condition SIGNALLED = LOCK.newCondition(), IGNORED = LOCK.newCondition();
    /** A thread that the JDK does not track, and that nothing can wake, is garbage. */
    static final List<Thread> KEPT = new ArrayList<>();
    static ThreadFactory virtual;
    static CountDownLatch started;

    static void begin(String name) {
        Thread.currentThread().setName(name);
        started.countDown();
    }

    static Object rest(String name) {
        begin(name);
        for (;;) LockSupport.park();
    }

    static void await(String name, Condition condition) {
        LOCK.lock();
        begin(name);
        condition.awaitUninterruptibly();
    }

    /** Opens a StructuredTaskScope, which stays open. */
    static void fork(int count, Callable<?> task) {
        try {
            Class<?> type = Class.forName("java.util.concurrent.StructuredTaskScope");
            Object scope = type.isInterface() ? type.getMethod("open").invoke(null)
                                              : type.getConstructor().newInstance();
            Method fork = type.getMethod("fork", Callable.class);
            for (int i = 0; i < count; i++) fork.invoke(scope, task);
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }

    static void startDaemon(Runnable job) {
        Thread thread = new Thread(job);
        thread.setDaemon(true);
        thread.start();
    }

    static void churn() {
        for (;;) {
            for (int i = 0; i < 20; i++) virtual.newThread(Thread::yield).start();
            LockSupport.parkNanos(5_000_000);
        }
    }

    public static void main(String[] args) throws Exception {
        Object builder = Thread.class.getMethod("ofVirtual").invoke(null);
        virtual = (ThreadFactory) Class.forName("java.lang.Thread$Builder")
                      .getMethod("factory")
                      .invoke(builder);
        ExecutorService perTask =
            (ExecutorService) Executors.class.getMethod("newVirtualThreadPerTaskExecutor")
                .invoke(null);
        int count = Integer.parseInt(args[0]);
        ExecutorService pool = Executors.newFixedThreadPool(count, virtual);
        started = new CountDownLatch(8 * count);
        for (int i = 0; i < count; i++) {
            KEPT.add(virtual.newThread(() -> rest("plain")));
            virtual.newThread(() -> await("signalled", SIGNALLED)).start();
            virtual.newThread(() -> await("ignored", IGNORED)).start();
            perTask.execute(() -> rest("per task"));
            pool.execute(() -> rest("pool"));
        }
        KEPT.forEach(Thread::start);
        startDaemon(() -> {
            fork(count, () -> rest("outer scope"));
            fork(count, () -> {
                fork(1, () -> rest("nested scope"));
                return rest("inner scope");
            });
            for (;;) LockSupport.park();
        });
        started.await();
        LOCK.lock();
        SIGNALLED.signalAll();
        startDaemon(Multitude::churn);
        System.out.println("ready");
        System.in.read();
    }
}
