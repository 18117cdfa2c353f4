import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.util.concurrent.locks.LockSupport;

/**
 * The command "flood" throws and parks at 51,000 different stacks, "incident" 20 times at one, and
 * "storm" 50,000 times at one.
 */
public class ManyStacks {
    static class Routine extends RuntimeException {
        private static final long serialVersionUID = 1;
    }

    static class Incident extends RuntimeException {
        private static final long serialVersionUID = 1;
    }

    static void failAndPark(RuntimeException failure) {
        try {
            throw failure;
        } catch (RuntimeException blocker) {
            LockSupport.unpark(Thread.currentThread());
            LockSupport.park(blocker);
        }
    }

    /** Each bit of the path chooses one of two lines. */
    static void descend(int path, int levels) {
        if (levels == 0) {
            failAndPark(new Routine());
        } else if (path % 2 == 0) {
            descend(path / 2, levels - 1);
        } else {
            descend(path / 2, levels - 1);
        }
    }

    static void incident() {
        failAndPark(new Incident());
    }

    public static void main(String[] args) throws Exception {
        BufferedReader in = new BufferedReader(new InputStreamReader(System.in, "UTF-8"));
        System.out.println("ready");
        int done = 0;
        for (String line; (line = in.readLine()) != null;) {
            for (int i = 0; line.equals("flood") && i < 51_000; i++) descend(i, 16);
            for (int i = 0; line.equals("incident") && i < 20; i++) incident();
            for (int i = 0; line.equals("storm") && i < 50_000; i++) incident();
            System.out.println("done " + ++done);
        }
    }
}
