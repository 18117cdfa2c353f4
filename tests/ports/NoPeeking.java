import java.io.FileDescriptor;
import java.io.FileInputStream;

/** A Java agent for wine, which cannot tell how much waits in a pipe that comes from Linux. */
public class NoPeeking {
    public static void premain(String options) {
        System.setIn(new FileInputStream(FileDescriptor.in) {
            @Override
            public int available() {
                return 0;
            }
        });
    }
}
