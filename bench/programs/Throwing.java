/** Throws and catches as many exceptions as its argument says. */
public class Throwing {
    static void fail() {
        throw new IllegalStateException();
    }

    public static void main(String[] args) {
        int caught = 0;
        for (int i = Integer.parseInt(args[0]); i > 0; i--) {
            try {
                fail();
            } catch (IllegalStateException e) {
                caught++;
            }
        }
        System.out.println(caught);
    }
}
