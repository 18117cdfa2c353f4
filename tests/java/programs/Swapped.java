import java.io.BufferedReader;
import java.io.File;
import java.io.InputStreamReader;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/** Loads p.A and p.B from a directory, in two loaders. Prints what they say for each line. */
public class Swapped {
    public static void main(String[] args) throws Exception {
        List<Supplier<?>> objects = new ArrayList<>();
        for (int i = 0; i < 2; i++) {
            ClassLoader loader = new URLClassLoader(new URL[] {new File(args[0]).toURI().toURL()});
            for (String name : new String[] {"p.A", "p.B"}) {
                objects.add((Supplier<?>) loader.loadClass(name).getConstructor().newInstance());
            }
        }
        BufferedReader in = new BufferedReader(new InputStreamReader(System.in, "UTF-8"));
        System.out.print("ready\n");
        for (int count = 1; in.readLine() != null; count++) {
            StringBuilder said = new StringBuilder("says");
            for (Supplier<?> object : objects) {
                said.append(' ').append(object.get());
            }
            System.out.print(said + "\ndone " + count + "\n");
        }
    }
}
