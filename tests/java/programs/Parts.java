import java.lang.reflect.Field;
import java.lang.reflect.Modifier;

/** Checks the parts of agent_util that tests/native/parts.c calls. The argument names one. */
public class Parts {
    interface Top {
        Object TOP = new Object();
        int NUMBER = 1;
    }

    interface Left extends Top {
        Object LEFT = new Object();
    }

    interface Right extends Top {
        Object RIGHT = new Object();

        default void turn() {}
    }

    static class Parent implements Left {
        static Object shared = new Object();
        long count;
        Object first = new Object(), hidden = new Object();

        void add() {}

        void remove() {}
    }

    static class Child extends Parent implements Right, Left {
        Object hidden = new Object();
        static Object own = new Object();
        byte small;
        Object last = new Object();

        void add(int a) {}

        void add(int a, int b) {}

        void add(String a) {}

        void addAll() {}

        @Override
        public String toString() {
            throw new AssertionError("the program's code ran");
        }
    }

    static native int indexOf(Object holder, Object target);

    static native String fieldAt(Class<?> type, int index);

    static native String find(Class<?> type, String name, boolean isMethod);

    static native String show(char type, long bits, Object object);

    static native Thread startWorker();

    static native void cancelWorker();

    static native int naps();

    static void check(Object got, Object wanted) {
        if (!got.equals(wanted))
            throw new AssertionError(got + " is not " + wanted);
    }

    static void indexes() throws Exception {
        int checked = 0;
        for (Object object : new Object[] {new Parent(), new Child()}) {
            for (Class<?> type :
                new Class<?>[] {Top.class, Right.class, Parent.class, Child.class}) {
                for (Field field : type.getDeclaredFields()) {
                    if (field.getType() != Object.class || !type.isInstance(object))
                        continue;
                    boolean isStatic = Modifier.isStatic(field.getModifiers());
                    int index = indexOf(isStatic ? type : object, field.get(object));
                    check(fieldAt(isStatic ? type : object.getClass(), index),
                        type.getName() + "." + field.getName());
                    checked++;
                }
            }
        }
        check(checked, 12);
        check(fieldAt(Child.class, 3) + fieldAt(Child.class, 12) + fieldAt(int[].class, 0), "");
    }

    static void names() {
        new Child();
        check(find(Child.class, "hidden", false), "Parts$Child.hidden");
        check(find(Child.class, "count", false), "Parts$Parent.count");
        check(find(Child.class, "TOP", false), "Parts$Top.TOP");
        check(find(Child.class, "frist", false), "first?");
        check(find(Object.class, "any", false), "");
        check(find(Child.class, "add", true), "4 Parts$Child.add");
        check(find(Child.class, "add(I", true), "2 Parts$Child.add");
        check(find(Child.class, "add()V", true), "1 Parts$Parent.add");
        check(find(Child.class, "turn", true), "1 Parts$Right.turn");
        check(find(Child.class, "remvoe", true), "remove?");
        check(find(Child.class, "ad(II)V", true), "add(II)V?");
    }

    static void literal(char type, long bits, String wanted) {
        check(show(type, bits, null), wanted + "\n" + wanted);
    }

    static void values() {
        literal('Z', 1, "true");
        literal('B', -2, "-2");
        literal('S', -300, "-300");
        literal('I', Integer.MIN_VALUE, "-2147483648");
        literal('J', Long.MAX_VALUE, "9223372036854775807");
        literal('L', 0, "null");
        for (float number : new float[] {0.1f, 100f, 1.0000001f, -0f})
            literal('F', Float.floatToIntBits(number), "" + number);
        literal('D', Double.doubleToLongBits(0.1 + 0.2), "0.30000000000000004");
        check(show('D', Double.doubleToLongBits(-1 / 0.0), null), "-Infinity\n\"-Infinity\"");
        check(show('C', 0, null), "'\\u0000'\n\"\\u0000\"");
        check(show('L', 0, ""), "\"\"\n\"\"");
        String odd = "\"\\u0022\\u000a\u00e9\ud83d\ude00\"";
        check(show('L', 0, "\"\n\u00e9\ud83d\ude00"), odd + "\n" + odd);
        String most = new String(new char[199]).replace('\0', 'x');
        check(show('L', 0, most + "y"), '"' + most + "y\"\n\"" + most + "y\"");
        check(show('L', 0, most + "\ud83d\ude00"), '"' + most + "\"...\n\"" + most + "...\"");
        identity(new Right() {
            @Override
            public String toString() {
                throw new AssertionError("the program's code ran");
            }
        }, "", "");
        identity(new int[] {7}, " size=1 [7]", ",\"size\":1,\"elements\":[7]");
    }

    static void identity(Object object, String text, String json) {
        String name = object.getClass().getTypeName();
        String hash = Integer.toHexString(System.identityHashCode(object));
        String members = "\"class\":\"" + name + "\",\"class_name\":\"" + name + "\",\"hash\":\""
            + hash + "\"" + json;
        check(show('L', 0, object), name + "@" + hash + text + "\n{" + members + "}");
    }

    static void worker() throws Exception {
        Thread thread = startWorker();
        while (naps() == 0) Thread.sleep(5);
        thread.join(200);
        check(thread.isAlive() && thread.isDaemon(), true);
        cancelWorker();
        cancelWorker();
        thread.join();
        check(naps(), 2);
    }

    public static void main(String[] args) throws Exception {
        Parts.class.getDeclaredMethod(args[0]).invoke(null);
    }
}
