/** Spends its time in a method that main reaches through an overload and a bridge method. */
public class Overloads implements Comparable<Overloads> {
    static long sum;

    static int compareTo(long steps) {
        for (long i = 0; i < steps; i++) sum = sum * 31 + i;
        return 0;
    }

    @Override
    public int compareTo(Overloads other) {
        return compareTo(10_000_000);
    }

    public static void main(String[] args) {
        Comparable<Overloads> bridged = new Overloads();
        for (long end = System.nanoTime() + 500_000_000; System.nanoTime() < end;)
            bridged.compareTo(null);
    }
}
