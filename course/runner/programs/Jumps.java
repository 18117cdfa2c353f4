/** Jumps ROUNDS: so often, runs each of the 16 kinds of conditional jump, and both of switch. */
public class Jumps {
    static int sum;

    static void compare(int a, int b, Object x, Object y) {
        sum += a == 0 ? 1 : 0;
        sum += a != 0 ? 1 : 0;
        sum += a < 0 ? 1 : 0;
        sum += a >= 0 ? 1 : 0;
        sum += a > 0 ? 1 : 0;
        sum += a <= 0 ? 1 : 0;
        sum += a == b ? 1 : 0;
        sum += a != b ? 1 : 0;
        sum += a < b ? 1 : 0;
        sum += a >= b ? 1 : 0;
        sum += a > b ? 1 : 0;
        sum += a <= b ? 1 : 0;
        sum += x == y ? 1 : 0;
        sum += x != y ? 1 : 0;
        sum += x == null ? 1 : 0;
        sum += x != null ? 1 : 0;
    }

    static void choose(int a) {
        switch (a) { // a tableswitch
            case 1:
            case 2:
            case 3:
                sum++;
        }
        switch (a) { // a lookupswitch
            case 1:
            case 1000:
                sum++;
        }
    }

    public static void main(String[] unused) {
        for (int i = Integer.parseInt(Kit.arguments()[0]); i > 0; i--) {
            compare(i, 2, null, unused);
            choose(i);
        }
    }
}
