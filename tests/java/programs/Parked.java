import java.util.concurrent.Semaphore;

/**
 * Threads that wait in compiled code until a line comes on stdin, and then write a field 1,000
 * times each. With the argument "virtual" they are virtual threads.
 */
public class Parked {
    static int field;

    static void step(int value) {
        field = value;
    }

    static void rounds(Semaphore go, int rounds) {
        for (int round = 0; round < rounds; round++) {
            go.acquireUninterruptibly();
            for (int i = 0; i < 100; i++) {
                step(i);
            }
        }
    }

    public static void main(String[] args) throws Exception {
        for (int i = 0; i < 20_000; i++) {
            rounds(new Semaphore(1), 1);
        }
        Semaphore go = new Semaphore(0);
        Thread[] threads = new Thread[3];
        for (int i = 0; i < threads.length; i++) {
            threads[i] = Throws.start(args.length > 0, () -> rounds(go, 10));
            while (threads[i].getState() != Thread.State.WAITING) {
                Thread.sleep(1);
            }
        }
        System.out.print("ready\n");
        System.in.read();
        go.release(10 * threads.length);
        for (Thread thread : threads) {
            thread.join();
        }
        System.out.print("done 1\n");
    }
}
