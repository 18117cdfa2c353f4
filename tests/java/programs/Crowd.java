import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;

/**
 * Crowd KIND THREADS CALLS: that many platform or virtual threads are alive at once, and each
 * calls hit exactly CALLS times, yielding on the way.
 */
public class Crowd {
    static final int[] TABLE = {1};

    static int hit() {
        return TABLE[0];
    }

    static Thread start(boolean virtual, Runnable task) throws ReflectiveOperationException {
        if (virtual) {
            return (Thread) Thread.class.getMethod("startVirtualThread", Runnable.class)
                .invoke(null, task);
        }
        Thread thread = new Thread(null, task, "crowd", 256 << 10);
        thread.start();
        return thread;
    }

    public static void main(String[] args) throws Exception {
        int count = Integer.parseInt(args[1]);
        int calls = Integer.parseInt(args[2]);
        CountDownLatch everyone = new CountDownLatch(count);
        Runnable task = () -> {
            everyone.countDown();
            try {
                everyone.await();
            } catch (InterruptedException e) {
                throw new AssertionError(e);
            }
            for (int i = 0; i < calls; i++) {
                if (hit() + i == calls / 2) {
                    Thread.yield();
                }
            }
        };
        List<Thread> threads = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            threads.add(start(args[0].equals("virtual"), task));
        }
        for (Thread thread : threads) {
            thread.join();
        }
        System.out.println("OK");
    }
}
