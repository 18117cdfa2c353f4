/** Holds a monitor until a second thread is blocked on it. */
public class Sample {
    static class Printer {
        synchronized void print() {}
    }

    public static void main(String[] args) throws InterruptedException {
        Printer printer = new Printer();
        Thread second = new Thread(printer::print);
        synchronized (printer) {
            second.start();
            while (second.getState() != Thread.State.BLOCKED) {
                Thread.sleep(1);
            }
        }
    }
}
