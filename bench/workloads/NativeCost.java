import io.netty.buffer.PooledByteBufAllocator;
import io.netty.buffer.UnpooledByteBufAllocator;
import java.io.ByteArrayOutputStream;
import java.lang.foreign.Arena;
import java.util.zip.GZIPOutputStream;

/** Prints the nanoseconds that each way of using native memory takes, 50 frames deep. JDK 25. */
public class NativeCost {
    interface Work {
        void run() throws Exception;
    }

    static final byte[] PAGE = "<li>An item in a list of items</li>".repeat(120).getBytes();

    static void gzip() throws Exception {
        try (var out = new GZIPOutputStream(new ByteArrayOutputStream())) {
            out.write(PAGE);
        }
    }

    static void segment() {
        try (Arena arena = Arena.ofConfined()) {
            arena.allocate(1024);
        }
    }

    static void thread() throws Exception {
        Thread thread = new Thread();
        thread.start();
        thread.join();
    }

    static double nanosEach(Work work, int depth) throws Exception {
        if (depth > 0) return nanosEach(work, depth - 1);
        long start = System.nanoTime(), count = 0;
        for (; System.nanoTime() - start < 400_000_000; count += 100) {
            for (int i = 0; i < 100; i++) work.run();
        }
        return (double) (System.nanoTime() - start) / count;
    }

    static void time(String name, Work work) throws Exception {
        nanosEach(work, 50); // for the JIT
        System.out.println(name + ": " + nanosEach(work, 50) + " ns");
    }

    public static void main(String[] args) throws Exception {
        time("A pooled Netty buffer of 1 KB",
                () -> PooledByteBufAllocator.DEFAULT.directBuffer(1024).release());
        time("An unpooled Netty buffer of 1 KB",
                () -> UnpooledByteBufAllocator.DEFAULT.directBuffer(1024).release());
        time("A segment of 1 KB in an arena of its own", NativeCost::segment);
        time("4 KB through a new `GZIPOutputStream`", NativeCost::gzip);
        time("A thread, started and joined", NativeCost::thread);
    }
}
