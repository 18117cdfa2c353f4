/**
 * Allocates objects of very different sizes, interleaved. Each of the four methods makes the same
 * number of bytes, 512 KB in each round, and the last half of what `medium` makes stays live.
 * The sizes include a header of 16 bytes. Argument: the number of rounds, a multiple of 4.
 */
public class Shares {
    static byte[][] kept;
    static volatile Object sink;

    static byte[] tiny() {
        return new byte[64 - 16];
    }

    static byte[] small() {
        return new byte[1024 - 16];
    }

    static byte[] medium() {
        return new byte[32 * 1024 - 16];
    }

    static byte[] huge() {
        return new byte[2048 * 1024 - 16];
    }

    public static void main(String[] args) {
        int rounds = Integer.parseInt(args[0]);
        kept = new byte[rounds * 8][];
        for (int i = 0; i < rounds * 8192; i++) {
            sink = tiny();
            if (i % 16 == 0) {
                sink = small();
            }
            if (i % 512 == 0) {
                kept[i / 512 % kept.length] = medium();
            }
            if (i % (4 * 8192) == 0) {
                sink = huge();
            }
        }
        sink = null;
    }
}
