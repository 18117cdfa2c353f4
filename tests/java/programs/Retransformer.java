import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.lang.instrument.UnmodifiableClassException;
import java.nio.charset.StandardCharsets;
import java.security.ProtectionDomain;

/** A Java agent that gives Workout an "agent edition", and retransforms it again and again. */
public class Retransformer implements ClassFileTransformer {
    @Override
    public byte[] transform(
        ClassLoader loader, String name, Class<?> old, ProtectionDomain domain, byte[] bytes) {
        if (!"Workout$Edition".equals(name)) {
            return null;
        }
        return new String(bytes, StandardCharsets.ISO_8859_1)
            .replace("first edition", "agent edition")
            .getBytes(StandardCharsets.ISO_8859_1);
    }

    static void repeat(Instrumentation instrumentation) {
        try {
            while (true) {
                instrumentation.retransformClasses(Workout.class, Workout.Edition.class);
                Thread.sleep(10);
            }
        } catch (InterruptedException | UnmodifiableClassException e) {
            throw new AssertionError(e);
        }
    }

    public static void premain(String options, Instrumentation instrumentation) {
        instrumentation.addTransformer(new Retransformer(), true);
        Thread thread = new Thread(() -> repeat(instrumentation));
        thread.setDaemon(true);
        thread.start();
    }
}
