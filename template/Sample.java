/** Starts a thread for each of three jobs. */
public class Sample {
    public static void main(String[] args) throws InterruptedException {
        for (int i = 1; i <= 3; i++) {
            Thread thread = new Thread("job " + i);
            thread.start();
            thread.join();
        }
    }
}
