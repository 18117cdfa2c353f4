import java.util.Scanner;

/** From the first line of stdin on, a loop calls step on and on. Each line takes half a second. */
public class Spins {
    static long sum;

    static void step() {
        sum++;
    }

    static void spin() {
        for (long i = 0; i < Long.MAX_VALUE; i++) {
            step();
        }
    }

    public static void main(String[] args) throws InterruptedException {
        Thread spinner = new Thread(Spins::spin);
        spinner.setDaemon(true);
        Scanner in = new Scanner(System.in, "UTF-8");
        System.out.println("ready");
        for (int round = 1; in.hasNextLine(); round++) {
            in.nextLine();
            if (round == 1) {
                spinner.start();
            }
            Thread.sleep(500);
            System.out.print("done " + round + "\n");
        }
    }
}
