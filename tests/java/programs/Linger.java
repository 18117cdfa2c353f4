/**
 * ExitRace, but it waits for a signal to end it. With an argument, it defines at most a thousand
 * classes a second. Without that limit, classes pile up while an agent retransforms, and each pass
 * takes longer than the last: with -Xcheck:jni, a pass costs the square of the number of classes.
 */
public class Linger {
    public static void main(String[] args) throws Exception {
        ExitRace.paced = args.length > 0;
        ExitRace.main(new String[] {"return"});
        System.out.print("ready\n");
        System.in.read();
    }
}
