import java.io.BufferedReader;
import java.io.FileInputStream;
import java.io.FileNotFoundException;
import java.io.InputStreamReader;
import java.lang.reflect.InvocationTargetException;
import java.util.ArrayList;
import java.util.List;

/** Throws known numbers of exceptions, in each of the ways that there are. */
public class Throws {
    static class Base extends RuntimeException { private static final long serialVersionUID = 1; }

    static class Derived extends Base { private static final long serialVersionUID = 1; }

    static final Base SHARED = new Base();
    static volatile Object sink;
    static volatile int steps;

    static void plain() {
        throw new Base();
    }

    static void derived() {
        throw new Derived();
    }

    static void deep(int levels) {
        try {
            if (levels == 0) {
                throw new Base();
            }
            synchronized (Throws.class) {
                deep(levels - 1);
            }
        } finally {
            swallow(() -> Integer.parseInt("another exception meanwhile"));
        }
    }

    static void raise(Base e) {
        throw e;
    }

    static void helped() {
        try {
            throw new Base();
        } catch (Base e) {
            raise(e);
        }
    }

    static void shared() {
        try {
            throw SHARED;
        } finally {
            steps++;
        }
    }

    static void sharedToo() {
        throw SHARED;
    }

    static void fatal() {
        try {
            throw new Base();
        } finally {
            steps++;
        }
    }

    static void reflected() {
        throw new Base();
    }

    static void overflow() {
        overflow();
    }

    static void exhaust() {
        List<long[]> all = new ArrayList<>();
        while (true) {
            all.add(new long[100_000]);
        }
    }

    static void hot() {
        steps += sink.hashCode();
    }

    static void swallow(Runnable action) {
        try {
            action.run();
        } catch (RuntimeException | VirtualMachineError e) { // the handler
            steps++;
        }
    }

    static void repeat(int times, Runnable action) {
        for (int i = 0; i < times; i++) {
            swallow(action);
        }
    }

    static Thread start(boolean virtual, Runnable action) throws Exception {
        if (virtual) {
            return (Thread) Thread.class.getMethod("startVirtualThread", Runnable.class)
                .invoke(null, action);
        }
        Thread thread = new Thread(action);
        thread.setDaemon(true);
        thread.start();
        return thread;
    }

    static void kinds() throws Exception {
        repeat(7, Throws::plain);
        repeat(6, Throws::derived);
        repeat(5, () -> deep(3));
        repeat(4, Throws::helped);
        for (int i = 0; i < 9; i++) {
            swallow(Throws::shared);
            swallow(Throws::sharedToo);
        }
        Thread.setDefaultUncaughtExceptionHandler((thread, e) -> steps++);
        start(false, Throws::fatal).join();
        try {
            Throws.class.getDeclaredMethod("reflected").invoke(null);
        } catch (InvocationTargetException | Base e) {
            steps++;
        }
        try {
            new FileInputStream("no such file").close();
        } catch (FileNotFoundException e) {
            steps++;
        }
    }

    static void crowd(boolean virtual) throws Exception {
        repeat(2, Throws::shared);
        List<Thread> threads = new ArrayList<>();
        for (int i = 0; i < 8; i++) {
            threads.add(start(virtual, () -> {
                repeat(500, Throws::shared);
                Thread.yield();
                repeat(500, Throws::helped);
            }));
            start(false, () -> repeat(Integer.MAX_VALUE, Throws::derived)); // busy at exit
        }
        for (Thread thread : threads) {
            thread.join();
        }
    }

    /** Throws as many as each line of stdin says. */
    static void obey() throws Exception {
        BufferedReader in = new BufferedReader(new InputStreamReader(System.in, "UTF-8"));
        System.out.print("ready\n");
        int count = 0;
        for (String line; (line = in.readLine()) != null;) {
            repeat(Integer.parseInt(line), Throws::hot);
            repeat(Integer.parseInt(line), Throws::shared);
            System.out.print("done " + ++count + "\n");
        }
    }

    public static void main(String[] args) throws Exception {
        if (args[0].equals("kinds")) {
            kinds();
        } else if (args[0].equals("crowd")) {
            crowd(args.length > 1);
        } else if (args[0].equals("errors")) {
            repeat(3, Throws::overflow);
            repeat(12, Throws::exhaust);
        } else {
            // Not on the main thread, which the life cycle has dealings with.
            java.util.concurrent.FutureTask<?> task = new java.util.concurrent.FutureTask<>(() -> {
                obey();
                return null;
            });
            new Thread(task).start();
            task.get();
        }
    }
}
