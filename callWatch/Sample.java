/** Of a thousand customers with a coupon, one gets no discount. */
public class Sample {
    static class Customer {
        final int id;
        final String coupon;

        Customer(int id, String coupon) {
            this.id = id;
            this.coupon = coupon;
        }
    }

    static int discount(Customer customer, int cents) {
        return customer.coupon.equals("SPRING") ? cents / 10 : 0;
    }

    public static void main(String[] args) {
        int sum = 0;
        for (int id = 1; id <= 1000; id++)
            sum += discount(new Customer(id, id == 417 ? "SPRING " : "SPRING"), 2000);
        System.out.println("The discounts come to " + sum);
    }
}
