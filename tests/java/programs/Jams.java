import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.concurrent.locks.LockSupport;

/** Uses of monitors with exact counts. The first argument picks one; the second says virtual. */
public class Jams {
    static class Door {}

    static boolean virtual;
    static int passed;

    static Thread start(String name, Runnable task) throws Exception {
        Thread thread;
        if (virtual) {
            Object builder = Thread.class.getMethod("ofVirtual").invoke(null);
            thread = (Thread) Class.forName("java.lang.Thread$Builder")
                         .getMethod("unstarted", Runnable.class)
                         .invoke(builder, task);
        } else {
            thread = new Thread(task);
            thread.setDaemon(true);
        }
        thread.setName(name);
        thread.start();
        return thread;
    }

    /** Goes down a stack whose shape spells the path, and through the door. */
    static void pass(Door door, int depth, int path) {
        if (depth == 0) {
            synchronized (door) {
                passed++;
            }
        } else if (path % 2 == 0) {
            pass(door, depth - 1, path / 2);
        } else {
            pass(door, depth - 1, path / 2);
        }
    }

    static boolean isAtDoor(Thread thread) {
        if (thread.getState() != Thread.State.BLOCKED) {
            return false;
        }
        StackTraceElement[] stack = thread.getStackTrace();
        return stack.length > 0 && stack[0].getMethodName().equals("pass");
    }

    /** Returns once a new thread is blocked on the door, which the caller holds. */
    static Thread block(Door door, int depth) throws Exception {
        Thread thread = start("visitor", () -> pass(door, depth, 0));
        while (!isAtDoor(thread)) {
            Thread.sleep(1);
        }
        Thread.sleep(25);
        return thread;
    }

    static void jam(int depth) throws Exception {
        Door door = new Door();
        Thread thread;
        synchronized (door) {
            thread = block(door, depth);
        }
        thread.join();
    }

    static void stuck() throws Exception {
        CountDownLatch renamed = new CountDownLatch(1);
        start("before", () -> {
            Thread.currentThread().setName(
                "after\n\u00e9 and longer than the sixty-three bytes that were once the limit");
            renamed.countDown();
            while (true) {
                LockSupport.park();
            }
        });
        renamed.await();
        Door door = new Door();
        synchronized (door) {
            block(door, 0);
            System.exit(0);
        }
    }

    /** Runs short threads, a hundred at a time, that share a door. */
    static void swarm(int count) throws Exception {
        Semaphore room = new Semaphore(100);
        Door door = new Door();
        for (int i = 0; i < count; i++) {
            room.acquire();
            start("bee", () -> {
                pass(door, 0, 0);
                room.release();
            });
        }
        room.acquire(100);
    }

    /** Has threads that are all alive at exit. */
    static void crowd(int count) throws Exception {
        Semaphore arrived = new Semaphore(0);
        for (int i = 0; i < count; i++) {
            start("idler", () -> {
                arrived.release();
                while (true) {
                    LockSupport.park();
                }
            });
        }
        arrived.acquire(count);
    }

    public static void main(String[] args) throws Exception {
        virtual = args.length > 1;
        switch (args[0]) {
            case "deep":
                jam(5000);
                break;
            case "freed":
                for (int i = 0; i < 10; i++) {
                    jam(0);
                }
                for (int i = 0; i < 3; i++) {
                    System.gc();
                }
                break;
            case "stuck":
                stuck();
                break;
            case "crowd":
                crowd(10_000);
                break;
            default: // swarms until stdin ends
                System.out.print("ready\n");
                start("queen", () -> {
                    try {
                        while (true) {
                            swarm(1000);
                        }
                    } catch (Exception e) {
                        throw new IllegalStateException(e);
                    }
                });
                while (System.in.read() >= 0) {
                    continue;
                }
        }
    }
}
