/** Adds up prices, and hides that one of them is not a number. */
public class Sample {
    static int linesRead;

    static int read(String price) {
        try {
            return Integer.parseInt(price);
        } finally {
            linesRead++;
        }
    }

    public static void main(String[] args) {
        int sum = 0;
        for (String price : new String[] {"12", "3O", "7"}) {
            try {
                sum += read(price);
            } catch (NumberFormatException ignored) {
                continue;
            }
        }
        System.out.println("The sum is " + sum);
    }
}
