import java.util.Scanner;
import java.util.concurrent.Semaphore;

/**
 * A call that began before an attach has no probes. At the first line of input, such a call
 * allocates 40 MB by itself and 20 MB through another method, and then its thread ends.
 */
public class OldCall extends Thread {
    static final Semaphore BEGUN = new Semaphore(0), GO = new Semaphore(0);
    static volatile Object sink;

    static void seen() {
        sink = new long[123];
    }

    @Override
    public void run() {
        BEGUN.release();
        GO.acquireUninterruptibly();
        for (int i = 0; i < 20_000; i++) {
            sink = new long[248];
            seen();
        }
    }

    public static void main(String[] args) throws InterruptedException {
        Thread thread = new OldCall();
        thread.start();
        BEGUN.acquire();
        Scanner in = new Scanner(System.in, "UTF-8");
        System.out.print("ready\n");
        for (int done = 1; in.hasNextLine(); done++) {
            in.nextLine();
            GO.release();
            thread.join();
            System.out.print("done " + done + "\n");
        }
    }
}
