import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;

/** Greets with a typing error, and then plays the programmer who mends it and compiles again. */
public class Sample {
    static byte[] mendedGreeter() throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (InputStream in = Sample.class.getResourceAsStream("Greeter.class")) {
            for (int b; (b = in.read()) >= 0;) {
                bytes.write(b);
            }
        }
        return bytes.toString("ISO-8859-1").replace("wrold", "world").getBytes("ISO-8859-1");
    }

    public static void main(String[] args) throws IOException, InterruptedException {
        Greeter greeter = new Greeter();
        System.out.println(greeter.greet());

        Path directory = Files.createDirectories(Paths.get("sample-patches"));
        Path file = Files.write(directory.resolve("Greeter.class"), mendedGreeter());
        for (int i = 0; i < 100 && greeter.text().contains("wrold"); i++) {
            Thread.sleep(100);
        }
        System.out.println(greeter.greet());
        Files.delete(file);
        directory.toFile().delete();
    }
}

class Greeter {
    int greetings;

    String text() {
        return "Hello, wrold";
    }

    String greet() {
        return ++greetings + ": " + text();
    }
}
