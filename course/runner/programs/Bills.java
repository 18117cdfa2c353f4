/** Bills (CUSTOMER CENTS)...: charges each, with a fee of 5 and no discount, and prints the sum. */
public class Bills {
    static class Person {
        private final String name;

        Person(String name) {
            this.name = name;
        }
    }

    static class Customer extends Person {
        Customer(String name) {
            super(name);
        }

        @Override
        public String toString() {
            return "the program's own code has run";
        }
    }

    static class Order {
        Customer customer;
        long number;
        double weight;
        boolean isEven;
        int cents;
    }

    static int charge(Order order, int cents) {
        if (cents < 0) {
            int discount = cents; // the same name, in another slot
            return discount;
        }
        int fee = 5;
        int discount = 0;
        long serial = order.number;
        double half = order.weight;
        boolean isEven = order.isEven;
        return cents + fee - discount; // the checks stop here
    }

    public static void main(String[] unused) {
        String[] args = Kit.arguments();
        int sum = 0;
        for (int i = 0; i < args.length; i += 2) {
            Order order = new Order();
            order.customer = args[i].equals("null") ? null : new Customer(args[i]);
            order.cents = Integer.parseInt(args[i + 1]);
            order.number = order.cents * 10_000_000_000L;
            order.weight = order.cents / 2.0;
            order.isEven = order.cents % 2 == 0;
            sum += charge(order, order.cents);
        }
        System.out.println("The bill is " + sum);
    }
}
