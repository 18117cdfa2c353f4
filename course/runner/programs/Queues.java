import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/**
 * Queues TEXT OWNER STEP...: the owner holds a Door, at which one thread is blocked throughout. A
 * step that is a number holds the present Gate until so many guests queue there. The step `keep`
 * goes on to a new Gate, and `drop` also lets the old one die. Unless the text is -, each block
 * must bring a line with the text.
 */
public class Queues {
    static class Door {
        synchronized void pass() {}
    }

    static class Gate {
        synchronized void pass() {}
    }

    static final Door DOOR = new Door();
    static final List<Gate> KEPT = new ArrayList<>();
    static volatile Gate gate = new Gate();
    static String text;
    static int blocks;

    static Thread block(String name, Runnable task) throws IOException {
        Thread thread = Kit.start(name, task);
        while (thread.getState() != Thread.State.BLOCKED || !isPassing(thread)) {
            Kit.nap(1);
        }
        if (!text.equals("-")) {
            Kit.awaitLines(text, ++blocks);
        }
        return thread;
    }

    static boolean isPassing(Thread thread) {
        StackTraceElement[] stack = thread.getStackTrace();
        return stack.length > 0 && stack[0].getMethodName().equals("pass")
            && thread.getState() == Thread.State.BLOCKED;
    }

    static void wave(int count) throws IOException {
        List<Thread> guests = new ArrayList<>();
        synchronized (gate) {
            while (guests.size() < count) {
                guests.add(block("guest" + guests.size(), () -> gate.pass()));
            }
            Kit.nap(20);
        }
        guests.forEach(guest -> Kit.await(guest, Thread.State.TERMINATED));
    }

    public static void main(String[] unused) throws IOException {
        String[] args = Kit.arguments();
        text = args[0];
        Thread.currentThread().setName(args[1]);
        long began = System.nanoTime();
        synchronized (DOOR) {
            block("porter", DOOR::pass);
            for (int i = 2; i < args.length; i++) {
                if (args[i].equals("keep")) {
                    KEPT.add(gate);
                    gate = new Gate();
                } else if (args[i].equals("drop")) {
                    gate = new Gate();
                    System.gc();
                } else {
                    wave(Integer.parseInt(args[i]));
                }
            }
            System.out.println("The run took " + ((System.nanoTime() - began) / 1000000 + 1));
            System.exit(0);
        }
    }
}
