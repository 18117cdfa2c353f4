import java.util.Scanner;

/** For each line of input, one call site reaches Task.run directly, and now and then by a relay. */
public class Relays {
    static class Item {}

    static class Task implements Runnable {
        @Override
        public void run() {
            sink = new Item();
        }
    }

    static volatile Object sink;
    static final Runnable DIRECT = new Task();
    static final Runnable RELAY = DIRECT::run;

    static void call(Runnable task) {
        task.run();
    }

    static void work() {
        for (int i = 1; i <= 1000; i++) call(i % 100 == 0 ? RELAY : DIRECT);
    }

    public static void main(String[] args) {
        System.out.println("ready");
        Scanner in = new Scanner(System.in, "UTF-8");
        for (int done = 1; in.hasNextLine(); done++) {
            in.nextLine();
            work();
            System.out.print("done " + done + "\n");
        }
    }
}
