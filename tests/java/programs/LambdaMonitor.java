/** Keeps two lambdas, waits on one, and still owns that one's monitor at exit. */
public class LambdaMonitor {
    static final Runnable FIRST = () -> {}, SECOND = () -> {};

    public static void main(String[] args) throws InterruptedException {
        synchronized (FIRST) {
            FIRST.wait(1);
            new Thread() { // the thread that exits has ended by the time of the dump
                @Override
                public void run() {
                    System.exit(0);
                }
            }
                .start();
            Thread.sleep(Long.MAX_VALUE);
        }
    }
}
