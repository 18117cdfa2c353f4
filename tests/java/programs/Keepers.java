import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.LockSupport;

/**
 * So many platform threads that each hold a monitor, and a few that hold theirs in other ways. A
 * line of input makes it print what each thread holds, from the innermost monitor out. The second
 * argument is how many frames each of the many threads has below its monitor.
 */
public class Keepers {
    interface Job {
        void run(Keepers self) throws InterruptedException;
    }

    static final List<Keepers> ALL = new ArrayList<>();
    static final CountDownLatch BOTH_HOLD = new CountDownLatch(2);

    final Object first = new Object(), second = new int[0];
    final List<Object> held = new ArrayList<>();
    Thread thread;
    volatile boolean isInPlace;

    /** The thread goes on to wait, and then holds just these. */
    void arrive(Object... monitors) {
        for (Object monitor : monitors) held.add(monitor);
        isInPlace = true;
    }

    void rest(Object... monitors) {
        arrive(monitors);
        for (;;) LockSupport.park();
    }

    void below(int frames, boolean inflates) throws InterruptedException {
        if (frames > 0)
            below(frames - 1, inflates);
        synchronized (first) {
            if (inflates)
                first.wait(1);
            rest(first);
        }
    }

    void nested() {
        synchronized (first) {
            synchronized (second) {
                synchronized (first) {
                    rest(first, second);
                }
            }
        }
    }

    /** javac puts a copy of the finally block in the middle of the synchronized block's code. */
    void afterReturn() {
        try {
            synchronized (first) {
                if (held.isEmpty())
                    return;
                held.clear();
            }
        } finally {
            rest();
        }
    }

    void inCatch() {
        synchronized (first) {
            try {
                throw new IllegalStateException();
            } catch (IllegalStateException e) {
                rest(first);
            }
        }
    }

    synchronized void method() {
        rest(this);
    }

    static synchronized void staticMethod(Keepers self) {
        self.rest(Keepers.class);
    }

    void waiting() throws InterruptedException {
        synchronized (first) {
            synchronized (second) {
                arrive(first);
                for (;;) second.wait();
            }
        }
    }

    void blocked(Object wanted) {
        synchronized (first) {
            arrive(first);
            synchronized (wanted) {
                rest();
            }
        }
    }

    void farDown(int frames) {
        if (frames > 0)
            farDown(frames - 1);
        rest(first);
    }

    void farAbove() {
        synchronized (first) {
            farDown(600);
        }
    }

    void crossing(Object mine, Object other) throws InterruptedException {
        synchronized (mine) {
            BOTH_HOLD.countDown();
            BOTH_HOLD.await();
            arrive(mine);
            synchronized (other) {
                rest();
            }
        }
    }

    static Keepers start(String name, Job job) {
        Keepers self = new Keepers();
        self.thread = new Thread(() -> {
            try {
                job.run(self);
            } catch (InterruptedException e) {
                throw new AssertionError(e);
            }
        }, name);
        self.thread.setDaemon(true);
        self.thread.start();
        ALL.add(self);
        return self;
    }

    static void settle() throws InterruptedException {
        for (Keepers keeper : ALL) {
            while (!keeper.isInPlace || keeper.thread.getState() == Thread.State.RUNNABLE)
                Thread.sleep(1);
        }
    }

    static String nameOf(Object monitor) {
        String name = monitor.getClass().getTypeName() + "@"
            + Integer.toHexString(System.identityHashCode(monitor));
        return monitor instanceof Class ? name + " (class Keepers)" : name;
    }

    public static void main(String[] args) throws Exception {
        int frames = Integer.parseInt(args[1]);
        for (int i = 0; i < Integer.parseInt(args[0]); i++) {
            boolean inflates = i % 2 == 0;
            start("keeper " + i, self -> self.below(frames, inflates));
        }
        start("nested", Keepers::nested);
        start("after return", Keepers::afterReturn);
        start("in catch", Keepers::inCatch);
        start("static method", Keepers::staticMethod);
        start("waiting", Keepers::waiting);
        start("far above", Keepers::farAbove);
        Keepers method = start("method", Keepers::method);
        settle();
        start("blocked", self -> self.blocked(method));
        start("blocked at method", self -> {
            self.arrive();
            staticMethod(self);
        });
        Object left = new Object(), right = new Object();
        start("left", self -> self.crossing(left, right));
        start("right", self -> self.crossing(right, left));
        settle();
        System.out.println("ready");
        System.in.read();
        for (Keepers keeper : ALL) {
            StringBuilder line = new StringBuilder("holds;" + keeper.thread.getName());
            for (Object monitor : keeper.held) line.append(';').append(nameOf(monitor));
            System.out.println(line);
        }
        System.out.println("done 1");
        while (System.in.read() >= 0) continue;
    }
}
