/** Runs three jobs, each on a thread of its own. */
public class Sample {
    public static void main(String[] args) throws InterruptedException {
        for (String name : new String[] {"wash", "dry", "fold"}) {
            Thread job = new Thread(name);
            job.start();
            job.join();
        }
    }
}
