import java.io.BufferedReader;
import java.io.File;
import java.io.InputStreamReader;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Supplier;

/**
 * Each line names a Supplier class in a directory. Makes one object of it, keeps that, and prints
 * what it says. The line "redeploy" drops the objects and their class loader.
 */
public class Applications {
    public static void main(String[] args) throws Exception {
        URL[] path = {new File(args[0]).toURI().toURL()};
        ClassLoader loader = new URLClassLoader(path);
        Map<String, Supplier<?>> objects = new HashMap<>();
        BufferedReader in = new BufferedReader(new InputStreamReader(System.in, "UTF-8"));
        System.out.print("ready\n");
        int count = 0;
        for (String name; (name = in.readLine()) != null;) {
            if (name.equals("redeploy")) {
                loader = new URLClassLoader(path);
                objects.clear();
            } else {
                if (!objects.containsKey(name)) {
                    Object object = loader.loadClass(name).getConstructor().newInstance();
                    objects.put(name, (Supplier<?>) object);
                }
                System.out.print("says " + objects.get(name).get() + "\n");
            }
            System.out.print("done " + ++count + "\n");
        }
    }
}
