import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Paths;

/** A loader makes 20 large arrays while a native method of Class waits for it to load Argument. */
public class LoadsInReflection extends ClassLoader {
    public static class Argument {}

    public static class Subject {
        public void take(Argument argument) {}
    }

    static final Object[] KEPT = new Object[20];

    @Override
    protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
        if (!name.startsWith("LoadsInReflection$"))
            return Class.forName(name);
        for (int i = 0; name.endsWith("Argument") && i < KEPT.length; i++) {
            KEPT[i] = new LoadsInReflection[200_000];
        }
        try {
            String path = System.getProperty("java.class.path");
            byte[] bytes = Files.readAllBytes(Paths.get(path, name + ".class"));
            return defineClass(name, bytes, 0, bytes.length);
        } catch (IOException e) {
            throw new ClassNotFoundException(name, e);
        }
    }

    public static void main(String[] args) throws Exception {
        new LoadsInReflection().loadClass("LoadsInReflection$Subject").getDeclaredMethods();
    }
}
