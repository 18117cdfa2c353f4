/** Two threads block and two wait. When stdin ends, one of each goes on. One wait throws. */
public class Stalls {
    static class Forever {}

    static class Brief {}

    static class Silent {}

    static class Rung {}

    static class NotHeld {}

    static void enter(Object monitor, boolean waits) {
        synchronized (monitor) {
            try {
                if (waits) {
                    monitor.wait();
                }
            } catch (InterruptedException e) {
                throw new AssertionError(e);
            }
        }
    }

    static Thread stall(Object monitor, Thread.State state) {
        Thread thread = new Thread(() -> enter(monitor, state == Thread.State.WAITING));
        thread.setDaemon(true);
        thread.start();
        while (thread.getState() != state) {
            Thread.yield();
        }
        return thread;
    }

    public static void main(String[] args) throws Exception {
        Object forever = new Forever(), brief = new Brief(), rung = new Rung();
        stall(new Silent(), Thread.State.WAITING);
        Thread waiter = stall(rung, Thread.State.WAITING), blocked;
        synchronized (forever) {
            stall(forever, Thread.State.BLOCKED);
            synchronized (brief) {
                blocked = stall(brief, Thread.State.BLOCKED);
                System.out.print("ready\n");
                System.in.read();
                Thread.sleep(5);
            }
            synchronized (rung) {
                rung.notify();
            }
            blocked.join();
            waiter.join();
            try {
                new NotHeld().wait();
            } catch (IllegalMonitorStateException expected) {
                System.exit(0);
            }
        }
    }
}
