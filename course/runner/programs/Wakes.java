import java.util.concurrent.locks.LockSupport;

/**
 * Wakes EARLY LATE (WAKER,SLEEPER,COUNT)...: for each three, one new thread wakes another so often.
 * Before that, the threads EARLY and LATE both unpark the sleeper, a namesake of the sleeper parks
 * until its time is up, and the sleeper uses its permit. The sleeper's last park times out.
 */
public class Wakes {
    static volatile int round;

    static void sleep(int count) {
        while (round < 0) {
            Kit.nap(1);
        }
        LockSupport.park();
        for (int i = 1; i <= count; i++) {
            round = i;
            LockSupport.park();
        }
        LockSupport.parkNanos(1);
    }

    static void wake(Thread sleeper, int count) {
        for (int i = 1; i <= count; i++) {
            while (round != i) {
                Kit.nap(1);
            }
            LockSupport.unpark(Kit.await(sleeper, Thread.State.WAITING));
        }
        LockSupport.unpark(null); // allowed, and wakes nobody
    }

    public static void main(String[] unused) {
        String[] args = Kit.arguments();
        for (int i = 2; i < args.length; i++) {
            String[] parts = args[i].split(",");
            int count = Integer.parseInt(parts[2]);
            round = -1;
            Thread sleeper = Kit.start(parts[1], () -> sleep(count));
            Kit.await(sleeper, Thread.State.TIMED_WAITING);
            Kit.run(args[0], () -> LockSupport.unpark(sleeper));
            Kit.run(args[1], () -> LockSupport.unpark(sleeper));
            Kit.run(parts[1], () -> LockSupport.parkNanos(1));
            round = 0;
            Kit.run(parts[0], () -> wake(sleeper, count));
            Kit.await(sleeper, Thread.State.TERMINATED);
        }
    }
}
