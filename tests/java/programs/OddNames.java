import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.lang.reflect.Array;

/**
 * Gives one awkward name to a class, its method and a thread. The method is called exactly 3
 * times, on that thread, and exactly 7 arrays of the class stay live. -Dname= gives another name.
 */
public class OddNames extends ClassLoader {
    static final String NAME =
        System.getProperty("name", "Odd \"\\\n\0\u00e9\ud83d\ude00\ud800&%s");
    static final Object[] KEPT = new Object[7];

    static byte[] build() throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        DataOutputStream out = new DataOutputStream(bytes);
        out.writeInt(0xCAFEBABE);
        out.writeInt(52);
        out.writeShort(7);
        for (String text : new String[] {NAME, "java/lang/Object", "()V", "Code"}) {
            out.writeByte(1);
            out.writeUTF(text);
        }
        out.write(new byte[] {7, 0, 1, 7, 0, 2});
        // The class, with no interface or field; a public static method; its Code attribute.
        for (int word : new int[] {0x21, 5, 6, 0, 0, 1, 9, 1, 3, 1, 4, 0, 13, 0, 0, 0, 1}) {
            out.writeShort(word);
        }
        out.write(new byte[] {(byte) 0xb1, 0, 0, 0, 0, 0, 0});
        return bytes.toByteArray();
    }

    public static void main(String[] args) throws Exception {
        byte[] bytes = build();
        Class<?> odd = new OddNames().defineClass(null, bytes, 0, bytes.length);
        for (int i = 0; i < KEPT.length; i++) {
            KEPT[i] = Array.newInstance(odd, 0);
        }
        Thread thread = new Thread(() -> {
            try {
                for (int i = 0; i < 3; i++) {
                    odd.getMethod(NAME).invoke(null);
                }
            } catch (ReflectiveOperationException e) {
                throw new AssertionError(e);
            }
        }, NAME);
        thread.start();
        thread.join();
        System.out.println("OK");
    }
}
