import java.util.ArrayList;
import java.util.List;

/** Four tellers share two locks. The one that they take most often is not the one that hurts. */
public class Sample {
    static class Ledger {
        long balance;

        synchronized void add(long amount) {
            balance += amount;
        }
    }

    static class AuditLog {
        synchronized void write() {
            try {
                Thread.sleep(2); // a slow disk
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
            }
        }
    }

    static final Ledger LEDGER = new Ledger();
    static final AuditLog AUDIT = new AuditLog();

    static void serve() {
        for (int customer = 1; customer <= 50_000; customer++) {
            LEDGER.add(1);
            if (customer % 1000 == 0) {
                AUDIT.write();
            }
        }
    }

    public static void main(String[] args) throws InterruptedException {
        List<Thread> tellers = new ArrayList<>();
        for (int i = 1; i <= 4; i++) {
            tellers.add(new Thread(Sample::serve, "teller-" + i));
        }
        tellers.forEach(Thread::start);
        for (Thread teller : tellers) {
            teller.join();
        }
        System.out.println("Balance " + LEDGER.balance);
    }
}
