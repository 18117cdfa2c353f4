import java.util.HashMap;
import java.util.Map;

/** Counts visits to the 10,000 squares of a map. A hash table should make that quick. */
public class Sample {
    static final class Square {
        final int x, y;

        Square(int x, int y) {
            this.x = x;
            this.y = y;
        }

        @Override
        public int hashCode() {
            return x + y;
        }

        @Override
        public boolean equals(Object other) {
            return other instanceof Square && ((Square) other).x == x && ((Square) other).y == y;
        }
    }

    public static void main(String[] args) {
        Map<Square, Integer> visits = new HashMap<>();
        for (int x = 0; x < 100; x++) {
            for (int y = 0; y < 100; y++) {
                visits.merge(new Square(x, y), 1, Integer::sum);
            }
        }
        System.out.println(visits.size() + " squares visited");
    }
}
