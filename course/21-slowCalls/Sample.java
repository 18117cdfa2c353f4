/**
 * Quotes 100 prices. Each takes a little work, and now and then the exchange rates have expired.
 */
public class Sample {
    static void addUp() throws InterruptedException {
        Thread.sleep(3);
    }

    static void fetchRates() throws InterruptedException {
        Thread.sleep(120);
    }

    static void quote(int request) throws InterruptedException {
        if (request % 50 == 0) {
            fetchRates();
        }
        addUp();
    }

    public static void main(String[] args) throws InterruptedException {
        for (int request = 1; request <= 100; request++) {
            quote(request);
        }
    }
}
