/** Does two calculations, and sleeps between them. */
public class Sample {
    static long countPrimes(long limit) {
        long count = 0;
        for (long n = 2; n < limit; n++) {
            long divisor = 2;
            while (divisor * divisor <= n && n % divisor != 0) {
                divisor++;
            }
            count += divisor * divisor > n ? 1 : 0;
        }
        return count;
    }

    static double sumRoots(long limit) {
        double sum = 0;
        for (long n = 0; n < limit; n++) {
            sum += Math.sqrt(n);
        }
        return sum;
    }

    static double result;

    public static void main(String[] args) throws InterruptedException {
        result = countPrimes(2_000_000);
        Thread.sleep(500);
        result += sumRoots(30_000_000);
    }
}
