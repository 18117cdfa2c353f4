/** Computes a Fibonacci number in the slow way. */
public class Sample {
    static int add(int a, int b) {
        return a + b;
    }

    static int fibonacci(int n) {
        return n < 2 ? n : add(fibonacci(n - 1), fibonacci(n - 2));
    }

    public static void main(String[] args) {
        System.out.println(fibonacci(30));
    }
}
