import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Paths;

/**
 * Hot [plugin]: a chain of small methods, for the JIT to inline into each other. With an argument,
 * it also has a plugin compiled and unloaded, and waits for the agent to tell of both.
 */
public class Hot {
    static Class<?> plugin;

    static class Plugin {
        static final int ANSWER = step(new int[1]);

        static int step(int[] a) {
            return a[0];
        }
    }

    static int step1(int[] a) {
        return a[1] + step2(a) + stepAside(a);
    }
    static int stepAside(int[] a) {
        return a[8]; // beyond the other indexes, so that its range check, and thus its pc, stays
    }
    static int step2(int[] a) {
        return a[2] + step3(a);
    }
    static int step3(int[] a) {
        return a[3] + step4(a);
    }
    static int step4(int[] a) {
        return a[4] + step40(a) + a[0];
    }
    static int step40(int[] a) {
        return a[5] + step400(a) + a[7];
    }
    static int step400(int[] a) {
        return a[6];
    }

    public static void main(String[] unused) throws Exception {
        String[] args = Kit.arguments();
        step1(new int[9]);
        if (args.length > 0) {
            plugin = Kit.loadApart("Hot$Plugin");
            Kit.awaitLines("Compiled Hot$Plugin.step ", 1);
            plugin = null;
            for (int i = 0; i < 100 && !hasSeen("Unloaded Hot$Plugin.step"); i++) {
                System.gc();
                Kit.nap(i);
            }
        }
    }

    static boolean hasSeen(String line) throws IOException {
        return Files.readAllLines(Paths.get("out.txt")).contains(line);
    }
}
