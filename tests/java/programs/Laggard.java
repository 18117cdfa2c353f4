import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.util.Arrays;
import java.util.concurrent.CountDownLatch;

/**
 * Requests for slowCalls, of which a few are slow for a reason that the others lack. Each argument
 * or line is a command.
 */
public class Laggard {
    static final Object LEDGER = new Object();
    static final CountDownLatch RELEASE = new CountDownLatch(1);
    static boolean virtual;
    static volatile boolean hasAuditBegun;
    static Thread hung;
    static Object[] kept;

    static class Refusing {
        Refusing() {
            throw new IllegalStateException();
        }
    }

    static class Refused extends Refusing {}

    static void common() throws InterruptedException {
        Thread.sleep(20);
    }

    static void rare() throws InterruptedException {
        Thread.sleep(1200);
    }

    static void audit() {
        hasAuditBegun = true;
        synchronized (LEDGER) {
            LEDGER.notify();
        }
    }

    static void hang() throws InterruptedException {
        RELEASE.await();
    }

    static void serve(String request, int levels) throws InterruptedException {
        if (levels > 0)
            serve(request, levels - 1);
        else if (request.equals("common"))
            common();
        else if (request.equals("rare"))
            rare();
        else if (request.equals("audit"))
            audit();
        else if (request.equals("hang"))
            hang();
        else if (request.equals("collect"))
            System.gc();
    }

    static Thread start(String request, int times, int levels) throws Exception {
        return Throws.start(virtual, () -> {
            try {
                Thread.currentThread().setName(request);
                for (int i = 0; i < times; i++) serve(request, levels);
            } catch (InterruptedException e) {
                throw new AssertionError(e);
            }
        });
    }

    static void awaitState(Thread thread, Thread.State state) throws InterruptedException {
        while (thread.getState() != state) Thread.sleep(1);
    }

    /** 100 fast calls, and three slow ones: two of those are one recursion. */
    static void mix() throws Exception {
        Thread[] threads = {
            start("common", 50, 0), start("common", 50, 0), start("rare", 1, 1), null};
        synchronized (LEDGER) {
            threads[3] = start("audit", 1, 0);
            // The thread can also block before its call, as in setName or while a class loads.
            while (!hasAuditBegun) Thread.sleep(1);
            awaitState(threads[3], Thread.State.BLOCKED);
            Thread.sleep(1200);
        }
        for (Thread thread : threads) thread.join();
    }

    /** Returns its own duration, as near as it can tell. */
    static long spin(long nanos) {
        long began = System.nanoTime(), took;
        do {
            took = System.nanoTime() - began;
        } while (took < nanos);
        return took;
    }

    /** Prints p50, p99 and the maximum, each as measured inside the calls and around them. */
    static void spread() {
        long[] inside = new long[200], around = new long[200];
        for (int i = 0; i < 200; i++) {
            long began = System.nanoTime();
            inside[i] = spin(10_000 * (i + 1));
            around[i] = System.nanoTime() - began;
        }
        Arrays.sort(inside);
        Arrays.sort(around);
        for (int rank : new int[] {100, 198, 200})
            System.out.print("between " + inside[rank - 1] + " " + around[rank - 1] + "\n");
    }

    static void obey(String verb) throws Exception {
        if (verb.equals("virtual")) {
            virtual = true;
        } else if (verb.equals("mix")) {
            mix();
        } else if (verb.equals("spread")) {
            spread();
        } else if (verb.equals("hang")) {
            awaitState(hung = start("hang", 1, 0), Thread.State.WAITING);
            Thread.sleep(200);
        } else if (verb.equals("release")) {
            RELEASE.countDown();
            hung.join();
        } else if (verb.equals("collect")) {
            kept = new Object[2_000_000];
            for (int i = 0; i < kept.length; i++) kept[i] = new int[1];
            for (int i = 0; i < 3; i++) serve("collect", 0);
        } else if (verb.equals("refuse")) {
            try {
                new Refused();
            } catch (IllegalStateException e) {
                Thread.sleep(200);
            }
        } else {
            Thread[] threads = new Thread[Integer.parseInt(verb)];
            for (int i = 0; i < threads.length; i++) threads[i] = start("hang", 1, 0);
            for (Thread thread : threads) awaitState(thread, Thread.State.WAITING);
            Thread.sleep(200);
        }
    }

    public static void main(String[] args) throws Exception {
        for (String verb : args) obey(verb);
        if (args.length == 0) {
            BufferedReader in = new BufferedReader(new InputStreamReader(System.in, "UTF-8"));
            System.out.print("ready\n");
            int count = 0;
            for (String line; (line = in.readLine()) != null;) {
                obey(line);
                System.out.print("done " + ++count + "\n");
            }
        }
        System.exit(0);
    }
}
