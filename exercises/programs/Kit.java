import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;

/** What the programs share. They wait for states and for output, and never for a time. */
final class Kit {
    private Kit() {}

    static int[] numbers(String[] args, int from) {
        int[] numbers = new int[args.length - from];
        for (int i = 0; i < numbers.length; i++) {
            numbers[i] = Integer.parseInt(args[from + i]);
        }
        return numbers;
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

    /** Waits until the agent has written so many lines with this text to out.txt. */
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
