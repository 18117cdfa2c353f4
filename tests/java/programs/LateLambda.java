import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.Scanner;
import java.util.function.IntSupplier;

/**
 * For the first line of stdin, makes a loader that hides an agent's hook class. When it is asked
 * for that, one of its classes links a lambda. The second line runs the lambda again: "sum 14".
 */
public class LateLambda extends ClassLoader {
    public static class Inmate implements IntSupplier {
        private int seven = 7;

        @Override
        public int getAsInt() {
            IntSupplier lambda = () -> seven;
            return lambda.getAsInt();
        }
    }

    private IntSupplier inmate;
    private int sum;

    @Override
    protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
        if (!name.contains("Hook")) {
            return Class.forName(name);
        }
        if (sum == 0) {
            sum = inmate.getAsInt();
        }
        throw new ClassNotFoundException(name + " is not allowed");
    }

    public static void main(String[] args) throws Exception {
        Scanner in = new Scanner(System.in, "UTF-8");
        System.out.println("ready");
        in.nextLine();
        LateLambda loader = new LateLambda();
        byte[] bytes = Files.readAllBytes(
            Paths.get(System.getProperty("java.class.path"), "LateLambda$Inmate.class"));
        Class<?> type = loader.defineClass(null, bytes, 0, bytes.length);
        loader.inmate = (IntSupplier) type.getConstructor().newInstance();
        System.out.print("done 1\n");
        in.nextLine();
        System.out.print("sum " + (loader.sum + loader.inmate.getAsInt()) + " done 2\n");
    }
}
