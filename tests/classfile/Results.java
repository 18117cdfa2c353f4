/** Results of each type, constructors of each kind, and arguments in slots of both widths. */
public class Results {
    static class Base {
        int stage = 1;

        Base(Object part) {}

        @Override
        public String toString() {
            return "stage " + stage;
        }
    }

    static class Kid extends Base {
        Kid(boolean flag) {
            super(flag ? new Base(null) : null);
            stage = 2;
        }

        Kid() {
            this(true);
            stage = 3;
        }

        Kid(String text) {
            super(text.trim());
            throw new IllegalStateException();
        }
    }

    static boolean aBoolean() {
        return true;
    }

    static byte aByte() {
        return -2;
    }

    static char aChar() {
        return '\uffff';
    }

    static short aShort() {
        return -300;
    }

    static int anInt(boolean flag) {
        if (flag) {
            return Integer.MIN_VALUE;
        }
        return 7;
    }

    static long aLong() {
        return 0x1_0000_0002L;
    }

    static float aFloat() {
        return 1.5f;
    }

    static double aDouble() {
        return -2.25e300;
    }

    static int[] anArray(boolean flag) {
        return flag ? new int[0] : null;
    }

    static void nothing() {}

    static void wide(long big, int small, double ratio, Object last) {
        int local = small;
        last = local;
        if (local < 0) {
            throw new IllegalStateException();
        }
    }

    void own(double ratio, long[] last) {}

    static void fail(Runnable action) {
        try {
            action.run();
        } catch (RuntimeException e) {
            System.out.println(e.getClass().getName());
        }
    }

    public static void main(String[] args) {
        System.out.println(aBoolean() + " " + aByte() + " " + (int) aChar() + " " + aShort());
        System.out.println(anInt(true) + " " + anInt(false) + " " + aLong());
        System.out.println(aFloat() + " " + aDouble());
        System.out.println(anArray(true).length + " " + anArray(false));
        nothing();
        new Kid();
        fail(() -> new Kid("after super"));
        fail(() -> new Kid(null));
        wide(1, 2, 3, "returns");
        fail(() -> wide(1, -2, 3, new StringBuilder("throws")));
        new Results().own(1, new long[0]);
    }
}
