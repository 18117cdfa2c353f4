import java.util.ArrayList;
import java.util.List;

/**
 * Queues TEXT OWNER N...: the owner holds a Door, at which one thread waits throughout. For each N
 * it holds a Gate until N threads queue there. Each block must bring a line with the text.
 */
public class Queues {
    static class Door {
        synchronized void pass() {}
    }

    static class Gate {
        synchronized void pass() {}
    }

    public static void main(String[] unused) throws Exception {
        String[] args = Kit.arguments();
        Thread.currentThread().setName(args[1]);
        Door door = new Door();
        Gate gate = new Gate();
        int lines = 0;
        synchronized (door) {
            Kit.start("porter", door::pass);
            Kit.awaitLines(args[0], ++lines);
            for (int count : Kit.numbers(args, 2)) {
                List<Thread> guests = new ArrayList<>();
                synchronized (gate) {
                    while (guests.size() < count) {
                        guests.add(Kit.start("guest", gate::pass));
                        Kit.awaitLines(args[0], ++lines);
                    }
                }
                guests.forEach(guest -> Kit.await(guest, Thread.State.TERMINATED));
            }
        }
    }
}
