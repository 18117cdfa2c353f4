/** Waits MILLIS...: waits so long on a monitor, and each time tries one that it does not own. */
public class Waits {
    public static void main(String[] unused) throws Exception {
        String[] args = Kit.arguments();
        Object bell = new Object();
        for (int millis : Kit.numbers(args, 0)) {
            synchronized (bell) {
                bell.wait(millis);
            }
            try {
                bell.wait(millis + 100);
            } catch (IllegalMonitorStateException expected) {
                continue;
            }
        }
    }
}
