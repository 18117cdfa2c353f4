import java.util.concurrent.locks.LockSupport;

/** Parks NANOS UNTIL PLAIN MILLIS: parks so often in each way, and then twice for that long. */
public class Parks {
    static class Desk {}

    static class DeskLamp {}

    static class Clock {}

    static class Bed {}

    public static void main(String[] unused) {
        int[] n = Kit.numbers(Kit.arguments(), 0);
        for (int i = 0; i < n[0]; i++) {
            LockSupport.parkNanos(new Desk(), 1);
        }
        for (int i = 0; i < n[1]; i++) {
            LockSupport.parkUntil(new Clock(), 1);
        }
        Thread.currentThread().interrupt(); // so that a park returns at once
        for (int i = 0; i < n[2]; i++) {
            LockSupport.park(new DeskLamp());
        }
        Thread.interrupted();
        long began = System.nanoTime();
        for (int i = 0; i < 2; i++) {
            Thread sleeper = Kit.start("sleeper", () -> LockSupport.park(new Bed()));
            Kit.await(sleeper, Thread.State.WAITING);
            Kit.nap(n[3]);
            LockSupport.unpark(sleeper);
            Kit.await(sleeper, Thread.State.TERMINATED);
        }
        System.out.println(
            "In bed for under " + ((System.nanoTime() - began) / 1_000_000 + 2) + " ms");
    }
}
