import java.io.File;
import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.security.ProtectionDomain;

/** A Java agent that makes the first retransformation slow, and holds the eleventh until "go". */
public class SlowTransformer implements ClassFileTransformer {
    private int count;

    public static void premain(String args, Instrumentation instrumentation) {
        instrumentation.addTransformer(new SlowTransformer(), true);
    }

    @Override
    public byte[] transform(ClassLoader loader, String name, Class<?> redefined,
        ProtectionDomain domain, byte[] bytes) {
        if (redefined == null || !"Hosts$Base".equals(name))
            return null;
        System.out.print("retransforming " + ++count + "\n");
        try {
            Thread.sleep(count == 1 ? 2100 : 0); // longer than between two lines of progress
            while (count == 11 && !new File("go").exists()) Thread.sleep(10);
        } catch (InterruptedException e) {
            throw new AssertionError(e);
        }
        return null;
    }
}
