import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;

/** Scale SHAPE N: calls marker N times and keeps N Kept, in a job that is large in that way. */
public class Scale {
    static class Kept { int written = 1; }

    static final List<Object> HELD = new ArrayList<>();
    static final AtomicInteger NEXT = new AtomicInteger();
    static Kept[] keep;

    static Kept marker() {
        return new Kept();
    }

    public static void run() {
        keep[NEXT.getAndIncrement()] = marker();
    }

    static void classes(int count, int methods) throws ReflectiveOperationException {
        Forge forge = new Forge();
        HELD.add(forge);
        for (int i = 0; i < count; i++) {
            forge.define(Forge.write("Made" + i, methods, "Scale")).getMethod("m0").invoke(null);
        }
    }

    /** All are alive at once. A virtual one may go on, and end, on another carrier. */
    static void threads(int count, boolean virtual) throws Exception {
        CountDownLatch everyone = new CountDownLatch(count);
        Runnable task = () -> {
            everyone.countDown();
            try {
                everyone.await();
            } catch (InterruptedException e) {
                throw new AssertionError(e);
            }
            run();
        };
        List<Thread> threads = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            threads.add(Crowd.start(virtual, task));
        }
        for (Thread thread : threads) {
            thread.join();
        }
    }

    static void depth(int frames) throws InterruptedException {
        run();
        if (frames > 1) {
            depth(frames - 1);
        } else {
            Thread.sleep(50); // for a sampler to see
            block();
        }
    }

    /** Has this thread block on a monitor. */
    static void block() throws InterruptedException {
        Thread self = Thread.currentThread();
        boolean[] held = {false};
        CountDownLatch taken = new CountDownLatch(1);
        Thread holder = new Thread(() -> {
            synchronized (held) {
                taken.countDown();
                while (self.getState() != Thread.State.BLOCKED) {
            Thread.yield();
                }
    }
});
holder.start();
taken.await();
synchronized (held) {
    held[0] = true;
}
}

/** Blocks at a stack that spells out the path's low bits. */
static void branch(int path, int bits) throws InterruptedException {
    if (bits == 0) {
        run();
        block();
    } else if (path % 2 == 0) {
        branch(path / 2, bits - 1);
    } else {
        branch(path >> 1, bits - 1);
    }
}

public static void main(String[] args) throws Exception {
    int count = Integer.parseInt(args[1]);
    keep = new Kept[count];
    switch (args[0]) {
        case "classes":
            classes(count, 1);
            break;
        case "methods":
            classes(count, 10_000);
            break;
        case "threads":
        case "virtual":
            threads(count, args[0].equals("virtual"));
            break;
        case "depth":
            depth(count);
            break;
        case "stacks":
            for (int i = 0; i < count; i++) {
                branch(i, 20);
            }
            break;
        case "objects":
            for (int i = 0; i < count; i++) {
                keep[i] = marker();
            }
            break;
        default:
            throw new IllegalArgumentException(args[0]);
    }
    System.out.println("OK");
}
}
