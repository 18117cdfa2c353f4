/** Workout, beside a call that never returns, and so keeps the probes that it began with. */
public class Holdover {
    static final IllegalStateException FAULT = new IllegalStateException();
    static volatile Object sink;

    static void spin() {
        while (true) {
            try {
                sink = new Object();
                sink = new int[1].clone();
                throw FAULT;
            } catch (IllegalStateException e) {
                Thread.yield();
            }
        }
    }

    public static void main(String[] args) throws Exception {
        Thread thread = new Thread(Holdover::spin);
        thread.setDaemon(true);
        thread.start();
        while (sink == null) {
            Thread.sleep(1);
        }
        Workout.main(args);
    }
}
