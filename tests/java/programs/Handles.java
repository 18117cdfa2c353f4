import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;

/** Counts through a method handle, for a script to call. */
public class Handles {
    static int next(int number) {
        return number + 1;
    }

    public static int count(int times) throws Throwable {
        MethodHandle next = MethodHandles.lookup().findStatic(
            Handles.class, "next", MethodType.methodType(int.class, int.class));
        int count = 0;
        for (int i = 0; i < times; i++) {
            count = (Integer) next.invokeWithArguments(count);
        }
        return count;
    }
}
