/** Two customers come to a shop's only till, while the cashier is counting the money. */
public class Sample {
    static class Till {
        synchronized void pay() {}
    }

    public static void main(String[] args) throws InterruptedException {
        Till till = new Till();
        synchronized (till) {
            for (String name : new String[] {"Ada", "Bob"}) {
                Thread customer = new Thread(till::pay, name);
                customer.start();
                while (customer.getState() != Thread.State.BLOCKED) {
                    Thread.sleep(1);
                }
                Thread.sleep(100);
            }
        }
    }
}
