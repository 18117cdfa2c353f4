import static org.objectweb.asm.Opcodes.*;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.stream.Stream;
import org.objectweb.asm.ClassWriter;

/** Has the JVM verify each class under a directory. Boot classes must be patched in as well. */
public class Verify extends ClassLoader {
    private final Path root;

    private Verify(Path root) {
        super(getSystemClassLoader().getParent());
        this.root = root;
    }

    @Override
    protected Class<?> findClass(String name) {
        String internalName = name.replace('.', '/');
        Path file = root.resolve(internalName + ".class");
        try {
            byte[] bytes = Files.exists(file) ? Files.readAllBytes(file) : standIn(internalName);
            return defineClass(name, bytes, 0, bytes.length);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** An empty type in place of one from an optional library, such as Lucene for H2. */
    private static byte[] standIn(String name) {
        boolean isException = name.endsWith("Exception");
        int kind = isException || name.endsWith("Servlet") ? 0 : ACC_INTERFACE | ACC_ABSTRACT;
        String parent = isException ? "java/lang/Exception" : "java/lang/Object";
        ClassWriter writer = new ClassWriter(0);
        writer.visit(V1_8, ACC_PUBLIC | kind, name, null, parent, null);
        return writer.toByteArray();
    }

    private void verify(Path file) {
        String name =
            root.relativize(file).toString().replaceAll("\\.class$", "").replace('/', '.');
        try {
            // To list members HotSpot links the class, which verifies it but runs none of it.
            loadClass(name).getConstructors();
            System.out.println("verified " + name);
        } catch (LinkageError | ClassNotFoundException e) {
            System.out.println("failed " + name + " " + e.toString().replace('\n', ' '));
        }
    }

    public static void main(String[] args) throws IOException {
        Verify loader = new Verify(Paths.get(args[0]));
        try (Stream<Path> files = Files.walk(loader.root)) {
            files.filter(file -> file.toString().endsWith(".class")).forEach(loader::verify);
        }
    }
}
