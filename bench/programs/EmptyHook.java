import java.util.function.BiConsumer;

public class EmptyHook implements BiConsumer<String, String> {
    @Override
    public void accept(String className, String methodName) {}
}
