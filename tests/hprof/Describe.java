import java.io.File;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import org.graalvm.visualvm.lib.jfluid.heap.FieldValue;
import org.graalvm.visualvm.lib.jfluid.heap.GCRoot;
import org.graalvm.visualvm.lib.jfluid.heap.Heap;
import org.graalvm.visualvm.lib.jfluid.heap.HeapFactory;
import org.graalvm.visualvm.lib.jfluid.heap.Instance;
import org.graalvm.visualvm.lib.jfluid.heap.JavaClass;
import org.graalvm.visualvm.lib.jfluid.heap.JavaFrameGCRoot;
import org.graalvm.visualvm.lib.jfluid.heap.ObjectArrayInstance;
import org.graalvm.visualvm.lib.jfluid.heap.ObjectFieldValue;
import org.graalvm.visualvm.lib.jfluid.heap.PrimitiveArrayInstance;
import org.graalvm.visualvm.lib.jfluid.heap.ThreadObjectGCRoot;

/** For each heap dump of Known, prints what VisualVM's library reads from it, and an empty line. */
public class Describe {
    static String text(Instance string) {
        List<String> units = ((PrimitiveArrayInstance) string.getValueOfField("value")).getValues();
        Object coder = string.getValueOfField("coder");
        StringBuilder text = new StringBuilder();
        for (int i = 0; i < units.size(); i++) {
            int unit = coder == null ? units.get(i).charAt(0) : Byte.parseByte(units.get(i)) & 255;
            if (coder != null && (Byte) coder == 1) {
                unit |= (Byte.parseByte(units.get(++i)) & 255) << 8;
            }
            text.append(unit < 128 ? String.valueOf((char) unit) : String.format("<%x>", unit));
        }
        return text.toString();
    }

    /** Without the elements that are zero or null. */
    static String array(String type, List<String> elements) {
        List<String> shown = new ArrayList<>();
        for (int i = 0; i < elements.size(); i++) {
            if (!elements.get(i).equals("0") && !elements.get(i).equals("null")) {
                shown.add(i + "=" + elements.get(i));
            }
        }
        return type + elements.size() + shown;
    }

    static String brief(Instance object) {
        if (object == null) {
            return "null";
        }
        String type = object.getJavaClass().getName();
        if (object instanceof PrimitiveArrayInstance) {
            return array(type, ((PrimitiveArrayInstance) object).getValues());
        }
        if (object instanceof ObjectArrayInstance) {
            List<Instance> values = ((ObjectArrayInstance) object).getValues();
            return array(type, values.stream().map(Describe::brief).collect(Collectors.toList()));
        }
        if (type.equals("Known$Child")) {
            return "(" + text((Instance) object.getValueOfField("text")) + ")";
        }
        return type.equals("java.lang.String") ? text(object) : type;
    }

    static String field(FieldValue value) {
        boolean isObject = value instanceof ObjectFieldValue;
        return value.getField().getDeclaringClass().getName() + "." + value.getField().getName()
            + "=" + (isObject ? brief(((ObjectFieldValue) value).getInstance()) : value.getValue());
    }

    static void describe(JavaClass type) {
        System.out.println("count " + type.getName() + " " + type.getInstancesCount());
        for (FieldValue value : type.getStaticFieldValues()) {
            // The JVM's dump and VisualVM each make up some fields.
            if (!value.getField().getName().matches("<.*|init_lock")) {
                System.out.println("static " + field(value));
            }
        }
        for (Instance object : type.getInstances()) {
            if (!object.getFieldValues().isEmpty()) {
                System.out.println("object "
                    + object.getFieldValues()
                          .stream()
                          .map(Describe::field)
                          .sorted()
                          .collect(Collectors.joining(" ")));
            }
        }
    }

    static void describe(JavaFrameGCRoot root) {
        ThreadObjectGCRoot thread = root.getThreadGCRoot();
        StackTraceElement frame = thread.getStackTrace()[root.getFrameNumber()];
        System.out.println("root " + brief(root.getInstance()) + " in " + frame.getMethodName()
            + " of " + brief((Instance) thread.getInstance().getValueOfField("name")));
    }

    public static void main(String[] args) throws IOException {
        for (String path : args) {
            Heap heap = HeapFactory.createHeap(new File(path));
            for (JavaClass type : heap.getAllClasses()) {
                if (type.getName().startsWith("Known") && !type.getName().contains("$$")) {
                    describe(type);
                }
            }
            for (GCRoot root : heap.getGCRoots()) {
                if (root instanceof JavaFrameGCRoot && root.getInstance() != null
                    && root.getInstance().getJavaClass().getName().equals("Known$Local")) {
                    describe((JavaFrameGCRoot) root);
                }
            }
            System.out.println("home " + heap.getSystemProperties().get("java.home"));
            System.out.println();
        }
    }
}
