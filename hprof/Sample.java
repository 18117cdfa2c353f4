import java.util.ArrayList;
import java.util.List;

/** Builds a report the slow way, and keeps every draft. hprof finds both faults. */
public class Sample {
    static final List<String> DRAFTS = new ArrayList<>();

    static boolean isPrime(int number) {
        for (int divisor = 2; divisor < number; divisor++) {
            if (number % divisor == 0) {
                return false;
            }
        }
        return true;
    }

    static String extend(String report, int prime) {
        DRAFTS.add(report);
        return report.concat(Integer.toString(prime));
    }

    public static void main(String[] args) {
        String report = "";
        for (int number = 1000000; number < 1004000; number++) {
            if (isPrime(number)) {
                report = extend(report, number);
            }
        }
        System.out.println(DRAFTS.size() + " primes in " + report.length() + " digits");
    }
}
