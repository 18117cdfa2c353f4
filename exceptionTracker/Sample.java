/** Adds up a thousand prices. The total is too low, and nothing is logged. */
public class Sample {
    static int linesRead;

    static int parse(String price) {
        try {
            return Integer.parseInt(price);
        } finally {
            linesRead++;
        }
    }

    static int priceOrZero(String price) {
        try {
            return parse(price);
        } catch (RuntimeException e) {
            return 0; // cannot happen
        }
    }

    public static void main(String[] args) {
        int total = 0;
        for (int line = 1; line <= 1000; line++) {
            total += priceOrZero(line % 25 == 0 ? "10 " : "10");
        }
        System.out.println("Total of " + linesRead + " prices: " + total);
    }
}
