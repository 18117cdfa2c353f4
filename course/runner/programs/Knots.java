import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.ReentrantLock;

/**
 * Knots (NAME KIND TARGET)...: each thread holds a lock of its own, of the kind `monitor` or
 * `lock`, and then wants that of the thread with the index TARGET. With the target -1 it only
 * sleeps.
 */
public class Knots extends Thread {
    static final List<Knots> ALL = new ArrayList<>();
    static volatile boolean allHoldTheirOwn;

    final Object monitor = new Object();
    final ReentrantLock lock = new ReentrantLock();
    final boolean usesMonitor;
    final int target;
    volatile boolean holdsItsOwn, isReaching;

    Knots(String name, String kind, String target) {
        super(name);
        this.usesMonitor = kind.equals("monitor");
        this.target = Integer.parseInt(target);
    }

    void holding(Runnable task) {
        if (usesMonitor) {
            synchronized (monitor) {
                task.run();
            }
        } else {
            lock.lock();
            task.run();
        }
    }

    @Override
    public void run() {
        Runnable stay = Kit::stay;
        holding(() -> {
            holdsItsOwn = true;
            while (!allHoldTheirOwn || target < 0) {
                Kit.nap(1);
            }
            isReaching = true;
            ALL.get(target).holding(stay);
        });
    }

    boolean isStuck() {
        Knots other = ALL.get(target);
        return isReaching && getState() == (other.usesMonitor ? State.BLOCKED : State.WAITING)
            && (other.usesMonitor || other.lock.hasQueuedThread(this));
    }

    public static void main(String[] unused) {
        String[] args = Kit.arguments();
        for (int i = 0; i < args.length; i += 3) {
            Knots thread = new Knots(args[i], args[i + 1], args[i + 2]);
            ALL.add(thread);
            thread.start();
            while (!thread.holdsItsOwn) {
                Kit.nap(1);
            }
        }
        allHoldTheirOwn = true;
        for (Knots thread : ALL) {
            while (thread.target >= 0 && !thread.isStuck()) {
                Kit.nap(1);
            }
        }
        System.exit(0);
    }
}
