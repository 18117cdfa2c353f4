/** Keeps one int[4] from each of 2^N different stacks, which are N + 2 frames deep. Argument: N. */
public class Branches {
    static int[][] kept;
    static int count;

    static void left(int levels) {
        if (levels == 0) {
            kept[count++] = new int[4];
        } else {
            left(levels - 1);
            right(levels - 1);
        }
    }

    static void right(int levels) {
        if (levels == 0) {
            kept[count++] = new int[4];
        } else {
            left(levels - 1);
            right(levels - 1);
        }
    }

    public static void main(String[] args) {
        int levels = Integer.parseInt(args[0]);
        kept = new int[1 << levels][];
        left(levels);
    }
}
