import java.io.BufferedReader;
import java.io.ByteArrayOutputStream;
import java.io.InputStreamReader;
import java.io.RandomAccessFile;
import java.lang.management.BufferPoolMXBean;
import java.lang.management.ManagementFactory;
import java.lang.ref.WeakReference;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.zip.Deflater;
import java.util.zip.GZIPOutputStream;
import java.util.zip.Inflater;

/**
 * Takes memory outside the heap, for offHeap. Each word of an argument or of a line names a method
 * to call. After each line the program prints the JVM's own counts. Netty and what JDK 8 lacks are
 * reached by reflection.
 */
public class Outside {
    static final int VERSION =
        Integer.parseInt(System.getProperty("java.specification.version").replace("1.", ""));
    static final List<Object> KEPT = new ArrayList<>();
    static final List<AutoCloseable> OPEN = new ArrayList<>();
    static final List<BufferPoolMXBean> POOLS =
        ManagementFactory.getPlatformMXBeans(BufferPoolMXBean.class);

    /** A public method of a class that this file cannot name. */
    static Method method(String className, String name, Class<?>... parameters) throws Exception {
        return Class.forName(className).getMethod(name, parameters);
    }

    static Object unsafe() throws Exception {
        Field field = Class.forName("sun.misc.Unsafe").getDeclaredField("theUnsafe");
        field.setAccessible(true);
        return field.get(null);
    }

    /** Frees a buffer's memory now. */
    static void clean(ByteBuffer buffer) throws Exception {
        if (VERSION == 8) {
            Object cleaner = method("sun.nio.ch.DirectBuffer", "cleaner").invoke(buffer);
            method("sun.misc.Cleaner", "clean").invoke(cleaner);
        } else {
            method("sun.misc.Unsafe", "invokeCleaner", ByteBuffer.class).invoke(unsafe(), buffer);
        }
    }

    // Buffers

    static void leak(int count) {
        for (int i = 0; i < count; i++) {
            ByteBuffer buffer = ByteBuffer.allocateDirect(100_000);
            KEPT.add(buffer);
            KEPT.add(buffer.slice());
            KEPT.add(buffer.duplicate().asReadOnlyBuffer());
            KEPT.add(buffer.asLongBuffer());
        }
    }

    /** Thirty buffers from one line, by two stacks. */
    static void direct() {
        leak(20);
        leak(10);
    }

    static void empty() {
        KEPT.add(ByteBuffer.allocateDirect(0));
    }

    static void cleaned() throws Exception {
        ByteBuffer buffer = ByteBuffer.allocateDirect(55_555);
        KEPT.add(buffer);
        clean(buffer);
    }

    static void garbage() {
        for (int i = 0; i < 5; i++) {
            ByteBuffer.allocateDirect(7000);
            new Deflater();
        }
    }

    /** More than the agent's walk takes. */
    static void multitude() {
        for (int i = 0; i < 60_000; i++) {
            KEPT.add(ByteBuffer.allocateDirect(8));
        }
    }

    /** Takes and frees a buffer by each of 65,536 stacks, which is more than the agent keeps. */
    static void everywhere() throws Exception {
        branch(16);
    }

    static void branch(int levels) throws Exception {
        if (levels == 0) {
            clean(ByteBuffer.allocateDirect(1));
            return;
        }
        branch(levels - 1);
        branch(levels - 1);
    }

    /** The JDK copies a heap buffer into a direct one, which it keeps for the thread. */
    static void temporary() throws Exception {
        try (RandomAccessFile file = new RandomAccessFile("data", "rw")) {
            file.getChannel().write(ByteBuffer.allocate(300_000));
        }
    }

    /** Two mappings that stay, one that does not, and an empty one that is none. */
    static void mapped() throws Exception {
        try (RandomAccessFile file = new RandomAccessFile("data", "rw")) {
            FileChannel channel = file.getChannel();
            for (int position : new int[] {0, 100}) {
                KEPT.add(channel.map(FileChannel.MapMode.READ_WRITE, position, 200_000));
            }
            KEPT.add(channel.map(FileChannel.MapMode.READ_ONLY, 0, 0));
            ByteBuffer unmapped = channel.map(FileChannel.MapMode.READ_ONLY, 0, 4096);
            KEPT.add(unmapped);
            clean(unmapped);
        }
    }

    // Zip streams and threads

    /** Three Deflaters and two Inflaters that stay, and one of each that is ended. */
    static void zip() throws Exception {
        for (int i = 0; i < 3; i++) {
            OPEN.add(new GZIPOutputStream(new ByteArrayOutputStream()));
        }
        for (int i = 0; i < 2; i++) {
            Inflater ofASubclass = new Inflater() {};
            OPEN.add(ofASubclass::end);
        }
        Deflater deflater = new Deflater();
        Inflater inflater = new Inflater();
        deflater.end();
        inflater.end();
        KEPT.add(deflater);
        KEPT.add(inflater);
    }

    /** Four threads with the usual stack, and one with a stack of 3 MB. */
    static void threads() {
        CountDownLatch end = new CountDownLatch(1);
        for (int i = 0; i < 5; i++) {
            Thread thread = new Thread(null, () -> await(end), "waiting", i == 0 ? 3 << 20 : 0);
            thread.setDaemon(true);
            thread.start();
            OPEN.add(() -> {
                end.countDown();
                thread.join();
            });
        }
    }

    static void await(CountDownLatch latch) {
        try {
            latch.await();
        } catch (InterruptedException e) {
            throw new AssertionError(e);
        }
    }

    // Segments: JDK 17 has them in an incubator, and under other names

    static final String SCOPE = "jdk.incubator.foreign.ResourceScope";
    static final String ARENA = "java.lang.foreign.Arena";

    static Object arena(String ofJdk17, String later) throws Exception {
        return (VERSION == 17 ? method(SCOPE, ofJdk17) : method(ARENA, later)).invoke(null);
    }

    static void allocate(Object arena, int count, long size) throws Exception {
        boolean isOld = VERSION == 17;
        Method allocate = isOld ? method("jdk.incubator.foreign.MemorySegment", "allocateNative",
                              long.class, Class.forName(SCOPE))
                                : method(ARENA, "allocate", long.class);
        Object[] arguments = isOld ? new Object[] {size, arena} : new Object[] {size};
        for (int i = 0; i < count; i++) {
            KEPT.add(allocate.invoke(arena, arguments));
        }
    }

    /**
     * 3 of 80,000 bytes confined, 2 of 40,000 shared, 16,000 automatic, and some that are freed.
     */
    static void segments() throws Exception {
        AutoCloseable confined = (AutoCloseable) arena("newConfinedScope", "ofConfined");
        AutoCloseable shared = (AutoCloseable) arena("newSharedScope", "ofShared");
        allocate(confined, 3, 80_000);
        allocate(shared, 2, 40_000);
        allocate(arena("newImplicitScope", "ofAuto"), 1, 16_000);
        OPEN.add(confined);
        OPEN.add(shared);
        try (AutoCloseable closed = (AutoCloseable) arena("newConfinedScope", "ofConfined")) {
            allocate(closed, 2, 24_000);
        }
    }

    static void global() throws Exception {
        allocate(arena("globalScope", "global"), 1, 8000);
    }

    // Unsafe and Netty

    /** Leaves one block of 30,000 bytes. */
    static void blocks() throws Exception {
        Method allocate = method("sun.misc.Unsafe", "allocateMemory", long.class);
        Method grow = method("sun.misc.Unsafe", "reallocateMemory", long.class, long.class);
        Method free = method("sun.misc.Unsafe", "freeMemory", long.class);
        grow.invoke(unsafe(), allocate.invoke(unsafe(), 1000), 30_000);
        grow.invoke(unsafe(), allocate.invoke(unsafe(), 2000), 0);
        free.invoke(unsafe(), allocate.invoke(unsafe(), 3000));
        allocate.invoke(unsafe(), 0);
    }

    static final String BUFFER = "io.netty.buffer.ByteBuf";
    static boolean usesNetty;

    static Object nettyBuffer(String allocator, int size) throws Exception {
        usesNetty = true;
        Object instance =
            Class.forName("io.netty.buffer." + allocator).getField("DEFAULT").get(null);
        Object buffer =
            method(BUFFER + "Allocator", "directBuffer", int.class).invoke(instance, size);
        OPEN.add(() -> method(BUFFER, "release").invoke(buffer));
        return buffer;
    }

    /** Four buffers that end with 50,000 bytes each. */
    static void unpooled() throws Exception {
        for (int i = 0; i < 4; i++) {
            Object buffer = nettyBuffer("UnpooledByteBufAllocator", 1000);
            method(BUFFER, "capacity", int.class).invoke(buffer, 50_000);
        }
    }

    /** Twenty buffers of 1 MB, which take two chunks of 16 MB. */
    static void pooled() throws Exception {
        for (int i = 0; i < 20; i++) {
            nettyBuffer("PooledByteBufAllocator", 1 << 20);
        }
    }

    /** Netty's usual leak: the buffers are collected, and their memory is never freed. */
    static void forget() {
        OPEN.clear();
        System.gc();
    }

    // Letting go

    static void close() throws Exception {
        for (AutoCloseable open : OPEN) {
            open.close();
        }
        OPEN.clear();
    }

    /** Ends only if nothing, such as an agent, keeps the first buffer alive. */
    static void drop() throws Exception {
        WeakReference<Object> first = new WeakReference<>(KEPT.get(0));
        KEPT.clear();
        while (first.get() != null) {
            System.gc();
        }
    }

    // Load

    static final AtomicInteger ROUNDS = new AtomicInteger();
    static volatile boolean isCalm;

    /** Four tasks allocate and free without a pause, on virtual threads where the JDK has them. */
    static void churn() throws Exception {
        ExecutorService pool = VERSION < 21
            ? Executors.newCachedThreadPool()
            : (ExecutorService) method(Executors.class.getName(), "newVirtualThreadPerTaskExecutor")
                  .invoke(null);
        CountDownLatch ended = new CountDownLatch(4);
        isCalm = false;
        for (int i = 0; i < 4; i++) {
            pool.submit(() -> {
                for (; !isCalm; Thread.yield()) {
                    churnOnce();
                }
                ended.countDown();
                return null;
            });
        }
        pool.shutdown();
        OPEN.add(() -> {
            isCalm = true;
            ended.await();
        });
    }

    static void churnOnce() throws Exception {
        ByteBuffer buffer = ByteBuffer.allocateDirect(1 + ROUNDS.incrementAndGet() % 5000);
        Deflater deflater = new Deflater();
        Thread thread = new Thread();
        thread.start();
        thread.join();
        deflater.end();
        clean(buffer);
    }

    static void run(String words) throws Exception {
        for (String word : words.split(" ")) {
            if (!word.isEmpty()) {
                Outside.class.getDeclaredMethod(word).invoke(null);
            }
        }
        StringBuilder line = new StringBuilder("counts");
        for (BufferPoolMXBean pool : POOLS) {
            if (!pool.getName().contains(" ")) {
                line.append(
                    " " + pool.getName() + "=" + pool.getCount() + "," + pool.getMemoryUsed());
            }
        }
        if (usesNetty) {
            Object used =
                method("io.netty.util.internal.PlatformDependent", "usedDirectMemory").invoke(null);
            line.append(" netty=0," + Math.max(0, (Long) used));
        }
        System.out.println(line);
    }

    public static void main(String[] args) throws Exception {
        BufferedReader in = new BufferedReader(new InputStreamReader(System.in, "UTF-8"));
        run(String.join(" ", args));
        System.out.println("ready");
        int done = 0;
        for (String line; (line = in.readLine()) != null;) {
            run(line);
            System.out.println("done " + ++done);
        }
        System.exit(0); // a thread that ends gives up its temporary buffers
    }
}
