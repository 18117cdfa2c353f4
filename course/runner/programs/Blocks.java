/** Blocks NAME...: a thread of each name is blocked once on a Gate, one after the other. */
public class Blocks {
    static class Gate {
        synchronized void pass() {}
    }

    public static void main(String[] unused) {
        String[] names = Kit.arguments();
        Gate gate = new Gate();
        for (String name : names) {
            Thread thread;
            synchronized (gate) {
                thread = Kit.await(Kit.start(name, gate::pass), Thread.State.BLOCKED);
            }
            Kit.await(thread, Thread.State.TERMINATED);
        }
    }
}
