import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.channels.Selector;
import java.util.Random;
import java.util.zip.Deflater;

/** Divides its CPU time as the argument says, by its own clock, beside threads that are idle. */
public class Splits {
    static final ThreadMXBean BEAN = ManagementFactory.getThreadMXBean();
    static final long MS = 1000000;
    static volatile long sink;
    static volatile int step = 1;

    static long cpu() {
        return BEAN.getCurrentThreadCpuTime();
    }

    /** The volatile step keeps a safepoint in the loop. */
    static void spin(long nanos) {
        for (long end = cpu() + nanos; cpu() < end;) {
            for (long i = 0; i < 100000; i += step) sink++;
        }
    }

    static void seventy() {
        spin(70 * MS);
    }

    static void twenty() {
        spin(20 * MS);
    }

    static void ten() {
        spin(10 * MS);
    }

    static void polled() {
        for (int i = 0; i < 30; i++) {
            seventy();
            twenty();
            ten();
        }
    }

    static long seventy(long x, int count) {
        for (int i = 0; i < count; i++) x = x * 31 + (x >>> 7);
        return x;
    }

    static long twenty(long x, int count) {
        for (int i = 0; i < count; i++) x = x * 33 + (x >>> 7);
        return x;
    }

    static long ten(long x, int count) {
        for (int i = 0; i < count; i++) x = x * 35 + (x >>> 7);
        return x;
    }

    static void round(long unit, int count) {
        long x = 1, start = cpu();
        do x = seventy(x, count);
        while (cpu() < start + 7 * unit);
        do x = twenty(x, count);
        while (cpu() < start + 9 * unit);
        do x = ten(x, count);
        while (cpu() < start + 10 * unit);
        sink = x;
    }

    static void warmUp() {
        for (int i = 0; i < 20000; i++) round(500, 20);
    }

    static void inlined() {
        for (int i = 0; i < 10; i++) round(20 * MS, 300000);
    }

    /** As a server's worker: short bursts, and in between asleep in native code. */
    static void bursts() throws IOException {
        try (Selector selector = Selector.open()) {
            for (int i = 0; i < 400; i++) {
                spin(MS);
                selector.select(2);
            }
        }
    }

    static void deflate() {
        byte[] in = new byte[1 << 20], out = new byte[2 << 20];
        new Random(1).nextBytes(in);
        for (long end = cpu() + 400 * MS; cpu() < end;) {
            Deflater deflater = new Deflater();
            deflater.setInput(in);
            deflater.finish();
            deflater.deflate(out);
            deflater.end();
        }
    }

    /** A virtual thread cannot read a CPU clock. */
    static void count() {
        for (long i = 0; i < 50000000; i += step) sink++;
    }

    static void accept() {
        try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            socket.accept();
        } catch (IOException e) {
            throw new IllegalStateException(e);
        }
    }

    static void nap() {
        try {
            Thread.sleep(Long.MAX_VALUE);
        } catch (InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }

    static Thread start(String name, Runnable work) {
        Thread thread = new Thread(work, name);
        thread.setDaemon(true);
        thread.start();
        return thread;
    }

    static void obey(String verb) throws Exception {
        if (verb.equals("polled")) {
            polled();
        } else if (verb.equals("inlined")) {
            warmUp();
            inlined();
        } else if (verb.equals("bursts")) {
            bursts();
            deflate();
        } else if (verb.equals("brief")) {
            for (int i = 0; i < 100; i++) start("brief", () -> spin(2 * MS)).join();
        } else if (verb.equals("virtual")) {
            Object thread = Thread.class.getMethod("startVirtualThread", Runnable.class)
                                .invoke(null, (Runnable) Splits::count);
            ((Thread) thread).join();
        } else {
            start("worker", () -> spin(300 * MS)).join();
        }
    }

    public static void main(String[] args) throws Exception {
        for (int i = 0; i < 40; i++) start("acceptor", Splits::accept);
        start("napper", Splits::nap);
        System.out.print("ready\n");
        java.util.Scanner in = new java.util.Scanner(System.in);
        for (int count = 1; in.hasNext(); count++) {
            obey(in.next());
            System.out.print("done " + count + "\n");
        }
    }
}
