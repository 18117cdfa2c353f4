/** Allocates for as long as it is told to, with a live heap of one size. Arguments: live, total. */
public class Ring {
    public static void main(String[] args) {
        Object[] ring = new Object[Integer.parseInt(args[0])];
        for (int i = 0, total = Integer.parseInt(args[1]); i < total; i++) {
            ring[i % ring.length] = new Ring();
        }
    }
}
