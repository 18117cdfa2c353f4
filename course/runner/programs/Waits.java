/** Waits MILLIS...: waits so long on a monitor, while another thread waits with no limit. */
public class Waits {
    static void listen(long millis) {
        Object bell = new Object();
        synchronized (bell) {
            try {
                bell.wait(millis);
            } catch (InterruptedException e) {
                throw new IllegalStateException(e);
            }
        }
    }

    public static void main(String[] unused) {
        Kit.await(Kit.start("patient", () -> listen(0)), Thread.State.WAITING);
        for (int millis : Kit.numbers(Kit.arguments(), 0)) {
            listen(millis);
        }
    }
}
