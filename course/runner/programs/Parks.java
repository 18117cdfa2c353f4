import java.util.concurrent.locks.LockSupport;

/** Parks NANOS UNTIL PLAIN NAME...: parks so often in each way, and wakes a thread of each name. */
public class Parks {
    static class Desk {}

    static class DeskLamp {}

    public static void main(String[] unused) {
        String[] args = Kit.arguments();
        for (int i = 0; i < Integer.parseInt(args[0]); i++) {
            LockSupport.parkNanos(new Desk(), 1);
        }
        for (int i = 0; i < Integer.parseInt(args[1]); i++) {
            LockSupport.parkUntil(1);
        }
        Thread.currentThread().interrupt(); // so that a park returns at once
        for (int i = 0; i < Integer.parseInt(args[2]); i++) {
            LockSupport.park(new DeskLamp());
        }
        Thread.interrupted();
        for (int i = 3; i < args.length; i++) {
            LockSupport.unpark(
                Kit.await(Kit.start(args[i], Kit::stay), Thread.State.TIMED_WAITING));
            LockSupport.unpark(null); // allowed, and wakes nobody
        }
    }
}
