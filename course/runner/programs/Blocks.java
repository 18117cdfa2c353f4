/**
 * Blocks NAME...: a thread of each name is blocked once on a Gate, one after the other. While one
 * whose name ends with ! waits there, another thread is blocked on a Door, and gets through.
 */
public class Blocks {
    static class Gate {
        synchronized void pass() {}
    }

    static class Door {
        synchronized void pass() {}
    }

    static void block(String name, Object monitor, Runnable pass) {
        Thread thread;
        synchronized (monitor) {
            thread = Kit.await(Kit.start(name, pass), Thread.State.BLOCKED);
            if (name.endsWith("!")) {
                Door door = new Door();
                block("overtaker", door, door::pass);
            }
        }
        Kit.await(thread, Thread.State.TERMINATED);
    }

    public static void main(String[] unused) {
        Gate gate = new Gate();
        for (String name : Kit.arguments()) {
            block(name, gate, gate::pass);
        }
    }
}
