import java.util.LinkedList;
import java.util.List;

/** A library that notes each loan, and never forgets one. */
public class Sample {
    static class Loan { long book, reader, day, fine; }

    static final List<Loan> LOANS = new LinkedList<>();

    public static void main(String[] args) {
        for (int i = 0; i < 200_000; i++) {
            LOANS.add(new Loan());
        }
    }
}
