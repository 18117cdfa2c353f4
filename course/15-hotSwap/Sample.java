import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;

/** Plays the programmer too: writes a new version of Greeter, and waits for it to take effect. */
public class Sample {
    public static void main(String[] args) throws Exception {
        Greeter greeter = new Greeter();
        System.out.println(greeter.greet());

        // ISO 8859-1 has one character for each byte, so the other bytes stay as they are.
        Path original = Paths.get(Greeter.class.getResource("Greeter.class").toURI());
        String edited =
            new String(Files.readAllBytes(original), ISO_8859_1).replace("Hello", "Howdy");
        File patch = new File("Greeter.patch");
        if (!patch.createNewFile()) {
            System.out.println("There is a file Greeter.patch already. Please move it away.");
            return;
        }
        try {
            Files.write(patch.toPath(), edited.getBytes(ISO_8859_1));
            for (int i = 0; i < 1000 && greeter.word().equals("Hello"); i++) {
                Thread.sleep(10);
            }
        } finally {
            while (!patch.delete() && patch.exists()) { // Windows refuses while the agent reads
                Thread.sleep(10);
            }
        }
        System.out.println(greeter.greet());
    }
}

class Greeter {
    private int visitors;

    String word() {
        return "Hello";
    }

    String greet() {
        return word() + ", visitor " + ++visitors;
    }
}
