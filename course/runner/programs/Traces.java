/**
 * Traces DEPTH INT LONG TEXT NAME NAME: the second thread runs while the first is inside a call.
 */
public class Traces {
    static String[] args;

    static class Shy {
        @Override
        public String toString() {
            System.out.println("ERROR: the agent has called the program's toString");
            return "shy";
        }
    }

    static class Worker extends Thread {
        final Worker next;

        Worker(String name, Worker next) {
            super(name);
            this.next = next;
        }

        @Override
        public void run() {
            try {
                down(Integer.parseInt(args[0]), next);
            } catch (IllegalStateException expected) {
                new Traces().show(Long.parseLong(args[2]), Integer.parseInt(args[1]), args[3], true,
                    'c', 2.5, new Shy(), null);
            }
        }
    }

    static void down(int n, Thread next) {
        if (n > 0) {
            down(n - 1, next);
        } else if (next != null) {
            next.start();
            Kit.await(next, Thread.State.TERMINATED);
        }
        throw new IllegalStateException();
    }

    void show(long a, int b, String c, boolean d, char e, double f, Object g, String h) {}

    public static void main(String[] unused) throws InterruptedException {
        args = Kit.arguments();
        Worker first = new Worker(args[4], new Worker(args[5], null));
        first.start();
        first.join();
    }
}
