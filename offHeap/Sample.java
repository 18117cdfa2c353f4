import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.zip.Deflater;

/** Each download leaves a megabyte behind, and the heap hardly grows. */
public class Sample {
    static final List<Download> HISTORY = new ArrayList<>();

    static class Download {
        final ByteBuffer buffer = ByteBuffer.allocateDirect(1 << 20);
        final Deflater deflater = new Deflater();

        void finish(boolean failed) {
            if (failed)
                return; // forgets to end the deflater
            deflater.end();
        }
    }

    public static void main(String[] args) {
        for (int i = 0; i < 50; i++) {
            Download download = new Download();
            download.finish(i % 5 == 0);
            HISTORY.add(download); // and with it the buffer
        }
        System.out.println("50 downloads");
    }
}
