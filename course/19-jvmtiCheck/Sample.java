/**
 * Threads that are blocked on a Gate, one after the other. Their names tell careless.c what to do.
 */
public class Sample {
    static class Gate {
        synchronized void pass() {}
    }

    public static void main(String[] args) throws InterruptedException {
        Gate gate = new Gate();
        for (String name : new String[] {"leak 1", "tidy", "leak 2"}) {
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
