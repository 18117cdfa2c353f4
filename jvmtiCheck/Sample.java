/**
 * Threads that are blocked on a Gate, one after the other. Their names tell careless.c what to do.
 */
public class Sample {
    static class Gate {
        synchronized void pass() {}
    }

    public static void main(String[] args) throws InterruptedException {
        Gate gate = new Gate();
        for (String name :
            new String[] {"twice", "leak 1", "leak 2", "leak 3", "leak 4", "leak 5"}) {
            Thread thread = new Thread(gate::pass, name);
            synchronized (gate) {
                thread.start();
                while (thread.getState() != Thread.State.BLOCKED) {
                    Thread.sleep(1);
                }
            }
            thread.join();
        }
    }
}
