/** Calls two small methods so often that the JIT compiles them. */
public class Sample {
    static int price(int[] prices, int item) {
        return prices[item];
    }

    static int total(int[] prices) {
        return price(prices, 0) + price(prices, 1);
    }

    public static void main(String[] args) {
        int[] prices = {3, 4};
        long sum = 0;
        for (int i = 0; i < 10_000_000; i++) {
            sum += total(prices);
        }
        System.out.println(sum);
    }
}
