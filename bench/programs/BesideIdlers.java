import java.util.Arrays;
import java.util.concurrent.locks.LockSupport;

/** Starts so many parked threads, and runs another program: COUNT CLASS ARGUMENT... */
public class BesideIdlers {
    public static void main(String[] args) throws Exception {
        for (int i = 0; i < Integer.parseInt(args[0]); i++) {
            Thread thread = new Thread(() -> LockSupport.park(args));
            thread.setDaemon(true);
            thread.start();
        }
        Object rest = Arrays.copyOfRange(args, 2, args.length);
        Class.forName(args[1]).getMethod("main", String[].class).invoke(null, rest);
    }
}
