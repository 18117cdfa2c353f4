import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import java.lang.reflect.Executable;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Parameter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntUnaryOperator;

/** For each line of stdin, prints all that reflection says of some classes. */
public class Mirror {
    @Retention(RetentionPolicy.RUNTIME)
    @Target({ElementType.TYPE_USE, ElementType.PARAMETER, ElementType.METHOD, ElementType.FIELD})
    @interface Mark {
        String value() default "plain";
    }

    interface Service {
        void cancel(long order);

        default void refund(final double amount) {}
    }

    @Mark("class")
    abstract static class Orders<@Mark T extends Number> implements @Mark Service {
        @Mark("field") List<@Mark T> open;

        Orders(int capacity) {}

        @Mark
        void place(@Mark("who") String customer, int... quantity) throws @Mark IOException {}

        void place(T größe) {}

        native void ship(String address);

        class Line {
            Line(String item) {}
        }
    }

    enum Size { SMALL }

    /** Is loaded, but not linked until reflection first looks at it. */
    static class Late {
        void arrive(int minutes) {}
    }

    static Class<?>[] classes(int offset) {
        class Local {
            IntUnaryOperator add = value -> value + offset;
        }
        Object anonymous = new Object() {};
        return new Class<?>[] {Mirror.class, Mark.class, Service.class, Orders.class,
            Orders.Line.class, Size.class, Late.class, Local.class, anonymous.getClass()};
    }

    static void print(Object... facts) {
        System.out.println(Arrays.deepToString(facts));
    }

    static void show(Class<?> type) {
        print(type.toGenericString(), type.getModifiers(), type.getSimpleName(),
            type.getAnnotations(), type.getDeclaringClass(), type.getEnclosingClass(),
            type.getEnclosingMethod(), type.isAnonymousClass(), type.getDeclaredClasses());
        Arrays.stream(type.getAnnotatedInterfaces()).forEach(i -> print(i.getAnnotations(), ""));
        Arrays.stream(type.getTypeParameters()).forEach(t -> print(t.getAnnotations(), ""));
        for (Field field : type.getDeclaredFields())
            print(field.toGenericString(), field.getModifiers(), field.getAnnotations(),
                field.getAnnotatedType().getAnnotations());
        List<Executable> all = new ArrayList<>(Arrays.asList(type.getDeclaredMethods()));
        all.addAll(Arrays.asList(type.getDeclaredConstructors()));
        for (Executable each : all) {
            print(each.toGenericString(), each.getModifiers(), each.getAnnotations(),
                each.getParameterAnnotations(), each.getAnnotatedReturnType().getAnnotations(),
                each instanceof Method ? ((Method) each).getDefaultValue() : "");
            for (Parameter parameter : each.getParameters())
                print(each, parameter.getName(), parameter.getModifiers());
        }
    }

    public static void main(String[] args) throws IOException {
        Class<?>[] classes = classes(0);
        BufferedReader in = new BufferedReader(new InputStreamReader(System.in, "UTF-8"));
        System.out.print("ready\n");
        for (int count = 1; in.readLine() != null; count++) {
            Arrays.stream(classes).forEach(Mirror::show);
            System.out.print("done " + count + "\n");
        }
    }
}
