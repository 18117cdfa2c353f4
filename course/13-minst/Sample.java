/** Adds up two prices, each with its tax. */
public class Sample {
    static int withTax(int price) {
        int tax = price / 5;
        return price + tax;
    }

    public static void main(String[] args) {
        System.out.println(withTax(100) + withTax(50));
    }
}
