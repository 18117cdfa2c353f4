import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.List;

/** What the programs share. They wait for states and for output, and never for a time. */
final class Kit {
    private Kit() {}

    /** A check sends the arguments through a pipe, one a line, where the agent cannot see them. */
    static String[] arguments() {
        List<String> lines = new ArrayList<>();
        StringBuilder line = new StringBuilder();
        try {
            InputStream in = new FileInputStream(FileDescriptor.in);
            for (int c = in.read(); c >= 0; c = in.read()) {
                if (c == '\n') {
                    lines.add(line.toString());
                    line.setLength(0);
                } else {
                    line.append((char) c);
                }
            }
        } catch (IOException e) {
            throw new IllegalStateException(e);
        }
        return lines.toArray(new String[0]);
    }

    static int[] numbers(String[] args, int from) {
        int[] numbers = new int[args.length - from];
        for (int i = 0; i < numbers.length; i++) {
            numbers[i] = Integer.parseInt(args[from + i]);
        }
        return numbers;
    }

    /** Initialises a copy of a class in a loader of its own, so that it can be unloaded. */
    static Class<?> loadApart(String name) throws IOException, ClassNotFoundException {
        URL[] classPath = {Paths.get(System.getProperty("java.class.path")).toUri().toURL()};
        try (URLClassLoader loader = new URLClassLoader(classPath, null)) {
            return Class.forName(name, true, loader);
        }
    }

    /** Takes a moment when compiled, and many minutes with an event for each call or line. */
    static int callOften() {
        int sum = 0;
        for (int i = 0; i < 100_000; i++) {
            sum = round(sum);
        }
        return sum;
    }

    /** A method of its own: the JVM compiles none that has a breakpoint, as after a loop. */
    private static int round(int sum) {
        for (int i = 0; i < 10_000; i++) {
            sum = next(sum);
        }
        return sum;
    }

    private static int next(int number) {
        return number + 3;
    }

    static Thread start(String name, Runnable task) {
        Thread thread = new Thread(task, name);
        thread.setDaemon(true);
        thread.start();
        return thread;
    }

    static void nap(long millis) {
        try {
            Thread.sleep(millis);
        } catch (InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }

    static void stay() {
        nap(Long.MAX_VALUE);
    }

    /** Unlike join, this takes no monitor. */
    static Thread await(Thread thread, Thread.State state) {
        while (thread.getState() != state) {
            nap(1);
        }
        return thread;
    }

    static void run(String name, Runnable task) {
        await(start(name, task), Thread.State.TERMINATED);
    }

    /** Waits until the agent has printed so many lines with this text. The output is out.txt. */
    static void awaitLines(String text, int count) throws IOException {
        Path file = Paths.get("out.txt");
        for (int tries = 0; tries < 4000; tries++) {
            if (Files.readAllLines(file).stream().filter(l -> l.contains(text)).count() >= count) {
                return;
            }
            nap(5);
        }
        System.out.println(
            "ERROR: the program waited in vain for line " + count + " with: " + text);
        System.exit(1);
    }
}
