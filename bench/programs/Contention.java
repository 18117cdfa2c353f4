import java.util.concurrent.Semaphore;

/** Programs that do nothing but use a monitor. */
public class Contention {
    static final Object LOCK = new Object();
    static long hash;

    static void take(int times) {
        for (int i = 0; i < times; i++) {
            synchronized (LOCK) {
                for (int step = 0; step < 50; step++) {
                    hash = hash * 31 + (hash >> 7) + step;
                }
            }
        }
    }

    /** With no argument, eight threads fight. With a number, so many virtual threads pass by. */
    public static void main(String[] args) throws Exception {
        int count = args.length > 0 ? Integer.parseInt(args[0]) : 8;
        Semaphore room = new Semaphore(100);
        Runnable task = () -> {
            take(args.length > 0 ? 1 : 600_000);
            room.release();
        };
        for (int i = 0; i < count; i++) {
            room.acquire();
            if (args.length > 0) {
                Thread.class.getMethod("startVirtualThread", Runnable.class).invoke(null, task);
            } else {
                new Thread(task).start();
            }
        }
        room.acquire(100);
    }
}
