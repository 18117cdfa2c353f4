import java.lang.management.ManagementFactory;
import javax.management.ObjectName;

/**
 * Attaches LIBRARY WORD N OPTIONS...: attaches the library to this JVM once with each OPTIONS, of
 * which the first is bad. N threads start before, during and after the others.
 */
public class Attaches {
    static boolean attach(String library, String options) throws Exception {
        String[] words = {'"' + library + '"', '"' + options + '"'};
        Object said = ManagementFactory.getPlatformMBeanServer().invoke(
            new ObjectName("com.sun.management:type=DiagnosticCommand"), "jvmtiAgentLoad",
            new Object[] {words}, new String[] {String[].class.getName()});
        return said.toString().contains("return code: 0");
    }

    static void startThreads(String word, int from, int to) {
        for (int i = from; i < to; i++) {
            Kit.start(word + i, Kit::stay);
        }
    }

    public static void main(String[] unused) throws Exception {
        String[] args = Kit.arguments();
        int count = Integer.parseInt(args[2]);
        boolean[] accepted = new boolean[args.length];
        accepted[3] = attach(args[0], args[3]);
        startThreads(args[1], 0, 100);
        Thread starter = Kit.start("starter", () -> startThreads(args[1], 100, count - 5));
        for (int i = 4; i < args.length; i++) {
            accepted[i] = attach(args[0], args[i]);
        }
        starter.join();
        startThreads(args[1], count - 5, count);
        for (Thread thread : Thread.getAllStackTraces().keySet()) {
            if (thread.getName().startsWith(args[1])) {
                Kit.await(thread, Thread.State.TIMED_WAITING);
            }
        }
        for (int i = 3; i < args.length; i++) {
            System.out.println("Attach " + args[i] + (accepted[i] ? ": accepted" : ": refused"));
        }
    }
}
