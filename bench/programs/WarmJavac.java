import javax.tools.ToolProvider;

/** WarmJavac ARGUMENT...: runs javac so often in one JVM that loading its classes hardly counts. */
public class WarmJavac {
    public static void main(String[] args) {
        for (int i = 0; i < 100; i++) {
            if (ToolProvider.getSystemJavaCompiler().run(null, null, null, args) != 0)
                System.exit(1);
        }
    }
}
