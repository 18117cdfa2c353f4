import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;

/**
 * Busy work: burn uses 300 ms of CPU time, and nap sleeps for 500 ms.
 * Busy spin [virtual]: prints "ready", and a thread named "spinner" runs until stdin ends.
 * Busy share [virtual]: threads "first" and "second" allocate 100 and 200 of this class.
 * Busy branch: makes more than a million calls, each with a stack of its own.
 * Busy churn: runs 1000 threads in turn, named "brief 0" and so on.
 * Busy litter: allocates 4,200 arrays of a megabyte, which is more than 32 bits can count.
 */
public class Busy {
    static volatile boolean done, spinning;
    static volatile Object sink;

    static void burn(ThreadMXBean threads) {
        long end = threads.getCurrentThreadCpuTime() + 300_000_000;
        while (threads.getCurrentThreadCpuTime() < end) {
            for (int i = 0; i < 100_000; i++) {
                done = false;
            }
        }
    }

    static void nap() throws InterruptedException {
        Thread.sleep(500);
    }

    static void spin() {
        spinning = true;
        while (!done) {
            continue;
        }
    }

    static void litter() {
        for (int i = 0; i < 4200; i++) {
            sink = new byte[1 << 20];
        }
    }

    static void left(int depth) {
        if (depth > 0) {
            left(depth - 1);
            right(depth - 1);
        }
    }

    static void right(int depth) {
        left(depth);
    }

    static void make(int count) {
        for (int i = 0; i < count; i++) {
            sink = new Busy();
        }
    }

    static Thread start(String name, boolean virtual, Runnable task) throws Exception {
        Thread thread = new Thread(task);
        if (virtual) {
            thread = (Thread) Class.forName("java.lang.Thread$Builder")
                         .getMethod("unstarted", Runnable.class)
                         .invoke(Thread.class.getMethod("ofVirtual").invoke(null), task);
        }
        thread.setName(name);
        thread.start();
        return thread;
    }

    public static void main(String[] args) throws Exception {
        boolean virtual = args.length > 1;
        if (args[0].equals("work")) {
            burn(ManagementFactory.getThreadMXBean());
            nap();
        } else if (args[0].equals("litter")) {
            litter();
        } else if (args[0].equals("branch")) {
            left(19);
        } else if (args[0].equals("churn")) {
            for (int i = 0; i < 1000; i++) {
                start("brief " + i, false, () -> make(1000)).join();
            }
        } else if (args[0].equals("share")) {
            start("first", virtual, () -> make(100)).join();
            start("second", virtual, () -> make(200)).join();
        } else {
            start("spinner", virtual, Busy::spin);
            while (!spinning) {
                Thread.sleep(1);
            }
            System.out.print("ready\n");
            System.in.read();
            done = true;
        }
    }
}
