/** Says which Java it runs on, to compare with the JVMTI version. */
public class Sample {
    /** The argument, if any, keeps it running for that many seconds, to be attached to. */
    public static void main(String[] args) throws InterruptedException {
        System.out.println("Java " + System.getProperty("java.specification.version"));
        Thread.sleep(args.length > 0 ? 1000L * Integer.parseInt(args[0]) : 0);
    }
}
