/**
 * Jobs N NAME...: divides by zero N times, among other failures, and runs a thread of each name.
 */
public class Jobs {
    public static void main(String[] args) {
        int failures = 0;
        for (int i = 0; i < Integer.parseInt(args[0]) * 3; i++) {
            try {
                failures += 1 / (i % 3) / args[args.length].length();
            } catch (RuntimeException e) {
                failures++;
            }
        }
        for (int i = 1; i < args.length; i++) {
            Kit.run(args[i], () -> {});
        }
    }
}
