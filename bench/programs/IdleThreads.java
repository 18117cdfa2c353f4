import java.util.concurrent.locks.LockSupport;

/** Keeps so many threads parked until its input ends. */
public class IdleThreads {
    public static void main(String[] args) throws Exception {
        for (int i = 0; i < Integer.parseInt(args[0]); i++) {
            Thread thread = new Thread(() -> LockSupport.park(args));
            thread.setDaemon(true);
            thread.start();
        }
        System.out.println("ready");
        System.in.read();
    }
}
