import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.Scanner;

/** Rounds CLASS ARGS...: runs that class's main for each line of stdin, and prints the seconds. */
public class Rounds {
    public static void main(String[] args) throws Exception {
        Method main = Class.forName(args[0]).getMethod("main", String[].class);
        Scanner in = new Scanner(System.in, "UTF-8");
        for (System.out.println("round 0"); in.hasNextLine(); in.nextLine()) {
            long start = System.nanoTime();
            main.invoke(null, (Object) Arrays.copyOfRange(args, 1, args.length));
            System.out.println("round " + (System.nanoTime() - start) / 1e9);
        }
    }
}
