import java.util.function.BiConsumer;

/** A hook to copy and edit. It may be called by many threads at once. */
public class MyHook implements BiConsumer<String, String> {
    @Override
    public void accept(String className, String methodName) {
        System.out.println(Thread.currentThread().getName() + " enters " + methodName);
    }
}
