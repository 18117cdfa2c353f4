import java.io.IOException;

/** Fills BigHeap, prints "ready", and waits for stdin to end. */
public class TimedHeap {
    public static void main(String[] args) throws IOException {
        BigHeap.main(args);
        System.gc();
        System.out.println("ready");
        System.in.read();
    }
}
