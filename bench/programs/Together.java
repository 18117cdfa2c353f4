import java.io.File;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.Arrays;

/**
 * Together JAR CLASS METHOD ARGUMENT...: runs a program in four threads, each with its own loader.
 */
public class Together {
    public static void main(String[] args) throws Exception {
        URL[] path = {new File(args[0]).toURI().toURL()};
        Object rest = Arrays.copyOfRange(args, 3, args.length);
        for (int i = 0; i < 4; i++) {
            Class<?> program = Class.forName(args[1], true, new URLClassLoader(path));
            new Thread(() -> {
                try {
                    program.getMethod(args[2], String[].class).invoke(null, rest);
                } catch (ReflectiveOperationException e) {
                    e.printStackTrace();
                    System.exit(1);
                }
            }).start();
        }
    }
}
