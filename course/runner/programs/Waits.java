/**
 * Waits HUGE MILLIS...: a thread begins to wait for a huge time on a monitor, and is interrupted.
 * Then the main thread waits for each of the other times, while a third waits with no limit.
 */
public class Waits {
    static void listen(long millis) {
        Object bell = new Object();
        synchronized (bell) {
            try {
                bell.wait(millis);
            } catch (InterruptedException e) {
                return;
            }
        }
    }

    public static void main(String[] unused) {
        Kit.await(Kit.start("patient", () -> listen(0)), Thread.State.WAITING);
        String[] args = Kit.arguments();
        Thread dreamer = Kit.start("dreamer", () -> listen(Long.parseLong(args[0])));
        Kit.await(dreamer, Thread.State.TIMED_WAITING).interrupt();
        Kit.await(dreamer, Thread.State.TERMINATED);
        for (int millis : Kit.numbers(args, 1)) {
            listen(millis);
        }
    }
}
