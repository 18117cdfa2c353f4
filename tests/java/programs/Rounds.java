import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;

/**
 * For each line "left N" or "right N": N allocations, throws, parks and blocks under that method.
 */
public class Rounds {
    static class Item {}

    static class Gate {}

    static class Oops extends RuntimeException { private static final long serialVersionUID = 1; }

    static final List<Item> KEPT = new ArrayList<>();
    static final Gate GATE = new Gate();

    static void allocate() {
        KEPT.add(new Item());
    }

    static void fail() {
        try {
            throw new Oops();
        } catch (Oops expected) {
        }
    }

    static void park() {
        LockSupport.parkNanos(GATE, 1000);
    }

    static volatile boolean held;

    /** The holder lets go only when it has seen this thread blocked. */
    static void block() throws InterruptedException {
        Thread self = Thread.currentThread();
        Thread holder = new Thread(() -> {
            synchronized (GATE) {
                held = true;
                while (self.getState() != Thread.State.BLOCKED)
                    Thread.yield();
    }
});
held = false;
holder.start();
while (!held) Thread.yield();
synchronized (GATE) {
    held = false;
}
holder.join();
}

static void step() throws InterruptedException {
    allocate();
    fail();
    park();
    block();
}

static void left() throws InterruptedException {
    step();
}

static void right() throws InterruptedException {
    step();
}

public static void main(String[] args) throws IOException, InterruptedException {
    BufferedReader in = new BufferedReader(new InputStreamReader(System.in, "UTF-8"));
    System.out.print("ready\n");
    int count = 0;
    for (String line; (line = in.readLine()) != null;) {
        for (int i = Integer.parseInt(line.split(" ")[1]); i > 0; i--) {
            if (line.startsWith("left"))
                left();
            else
                right();
        }
        System.out.print("done " + ++count + "\n");
    }
}
}
