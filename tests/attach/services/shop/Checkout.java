package shop;

import java.math.BigDecimal;
import java.util.concurrent.atomic.AtomicInteger;

/** One customer in a thousand gets a wrong total, and one request in fifty is slow. */
public class Checkout {
    static class Customer {
        final int id;
        final BigDecimal discount; // a share of the price
        final String apiToken = "s3cr3t";

        Customer(int id) {
            this.id = id;
            discount = new BigDecimal(id == 417 ? "10" : "0.10");
        }
    }

    static final AtomicInteger REQUESTS = new AtomicInteger();

    static BigDecimal total(Customer customer, BigDecimal price) {
        return price.subtract(price.multiply(customer.discount));
    }

    /** This and the next stand for calls to other services. */
    static void saveOrder() throws InterruptedException {
        Thread.sleep(8);
    }

    static void refreshRates() throws InterruptedException {
        Thread.sleep(60);
    }

    static void serve() {
        int number = REQUESTS.incrementAndGet();
        try {
            if (number % 50 == 0)
                refreshRates();
            total(new Customer(number % 1000), new BigDecimal("20.00"));
            saveOrder();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
