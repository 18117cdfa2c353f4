import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.util.concurrent.Semaphore;

/**
 * For the agent lastWords. At the first line of stdin, a thread gets as far as ThreadEnd. At the
 * second it goes on, and blocks where the JVM locks its Thread object to wake those who join it.
 */
public class Straggler extends Thread {
    private final Semaphore arrived = new Semaphore(0), mayGo = new Semaphore(0);

    void lastWords() {
        arrived.release();
        mayGo.acquireUninterruptibly();
    }

    public static void main(String[] args) throws Exception {
        BufferedReader in = new BufferedReader(new InputStreamReader(System.in, "UTF-8"));
        System.out.print("ready\n");
        in.readLine();
        Straggler thread = new Straggler();
        thread.setName("straggler");
        thread.start();
        thread.arrived.acquire();
        System.out.print("done 1\n");
        in.readLine();
        synchronized (thread) {
            thread.mayGo.release();
            while (thread.getState() != State.BLOCKED) {
                Thread.sleep(1);
            }
        }
        thread.join();
        System.out.print("done 2\n");
        in.readLine();
    }
}
