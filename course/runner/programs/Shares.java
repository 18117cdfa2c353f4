import java.util.Collections;
import java.util.concurrent.CountDownLatch;

/** Shares THREADS ROUNDS DEPTH: so many threads run the same few methods at the same time. */
public class Shares extends Thread {
    static final CountDownLatch START = new CountDownLatch(1);
    static int rounds, depth;

    static void leaf() {}

    static void visit(Object unused) {
        leaf();
    }

    static void fail(int n) {
        if (n == 0) {
            throw new IllegalStateException();
        }
        fail(n - 1);
    }

    static void work() {
        try {
            fail(depth);
        } catch (IllegalStateException expected) {
            leaf();
        }
        Collections.nCopies(rounds, "").forEach(Shares::visit); // the JDK makes these calls
    }

    @Override
    public void run() {
        try {
            START.await();
        } catch (InterruptedException e) {
            throw new IllegalStateException(e);
        }
        work();
    }

    public static void main(String[] unused) {
        int[] n = Kit.numbers(Kit.arguments(), 0);
        rounds = n[1];
        depth = n[2];
        for (int i = 0; i < n[0]; i++) {
            new Shares().start();
        }
        START.countDown();
    }
}
