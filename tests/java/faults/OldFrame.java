// With hotSwap watching the directory that is named, spin is redefined while it runs.
import java.nio.file.*;

public class OldFrame {
    static volatile long sink;

    public static class Loop {
        static void spin(long millis) {
            for (long end = System.currentTimeMillis() + millis; System.currentTimeMillis() < end;)
                for (int i = 0; i < 100000; i++)
                    sink += i;
            System.out.println("old text");
        }
    }

    public static void main(String[] args) throws Exception {
        Path from = Paths.get(OldFrame.class.getResource("OldFrame$Loop.class").toURI());
        String changed = new String(Files.readAllBytes(from), "ISO-8859-1").replace("old text", "new text");
        Loop.spin(0);
        Files.write(Files.createDirectories(Paths.get(args[0])).resolve("OldFrame$Loop.class"), changed.getBytes("ISO-8859-1"));
        Loop.spin(1500);
    }
}
