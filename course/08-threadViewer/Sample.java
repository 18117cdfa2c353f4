import java.util.concurrent.Phaser;

/** Two diners each take one piece of cutlery, and then reach for the other's. */
public class Sample {
    static class Fork {}

    static class Knife {}

    static final Phaser BOTH_HAVE_ONE = new Phaser(2);

    static class Diner extends Thread {
        final Object first, second;

        Diner(String name, Object first, Object second) {
            super(name);
            this.first = first;
            this.second = second;
        }

        @Override
        public void run() {
            synchronized (first) {
                BOTH_HAVE_ONE.arriveAndAwaitAdvance();
                eat();
            }
        }

        void eat() {
            synchronized (second) {
                System.out.println(getName() + " eats");
            }
        }
    }

    public static void main(String[] args) throws InterruptedException {
        Object fork = new Fork(), knife = new Knife();
        Thread ada = new Diner("Ada", fork, knife), bob = new Diner("Bob", knife, fork);
        ada.start();
        bob.start();
        do {
            Thread.sleep(100);
        } while (ada.getState() != Thread.State.BLOCKED || bob.getState() != Thread.State.BLOCKED);
        System.exit(0);
    }
}
