import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Paths;

/** Runs Inmate under a loader that allows only the classes that it names. Prints "ran 7". */
public class Sandbox extends ClassLoader {
    public static class Inmate {
        public static int run() {
            return 7;
        }
    }

    @Override
    protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
        if (!name.equals("java.lang.Object")) {
            throw new ClassNotFoundException(name + " is not allowed");
        }
        return Object.class;
    }

    public static void main(String[] args) throws IOException, ReflectiveOperationException {
        byte[] bytes = Files.readAllBytes(
            Paths.get(System.getProperty("java.class.path"), "Sandbox$Inmate.class"));
        Class<?> inmate = new Sandbox().defineClass("Sandbox$Inmate", bytes, 0, bytes.length);
        System.out.println("ran " + inmate.getMethod("run").invoke(null));
    }
}
