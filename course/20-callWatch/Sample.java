/** Prices two orders, and gets one of them wrong. */
public class Sample {
    static class Order {
        private final int quantity;

        Order(int quantity) {
            this.quantity = quantity;
        }
    }

    static int total(String customer, Order order, int cents) {
        return order.quantity * cents;
    }

    public static void main(String[] args) {
        total("Ada", new Order(2), 250);
        total("Bob", new Order(30_000), 90_000);
    }
}
