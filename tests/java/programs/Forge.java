import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;

/** Makes and loads classes of any name and number of methods. */
public class Forge extends ClassLoader {
    Class<?> define(byte[] bytes) {
        return defineClass(null, bytes, 0, bytes.length);
    }

    private static void text(DataOutputStream out, String text) throws IOException {
        out.writeByte(1);
        out.writeUTF(text);
    }

    private static void entry(DataOutputStream out, int tag, int... indexes) throws IOException {
        out.writeByte(tag);
        shorts(out, indexes);
    }

    private static void shorts(DataOutputStream out, int... values) throws IOException {
        for (int value : values) {
            out.writeShort(value);
        }
    }

    /** Its static methods m0, m1 and so on are empty, or call the static void run of `callee`. */
    static byte[] write(String name, int methods, String callee) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (DataOutputStream out = new DataOutputStream(bytes)) {
            shorts(out, 0xCAFE, 0xBABE, 0, 52, 12 + methods);
            String[] texts = {name, "java/lang/Object", "Code", "()V", "" + callee, "run"};
            for (String text : texts) {
                text(out, text); // 1 to 6
            }
            entry(out, 7, 1); // 7: this class
            entry(out, 7, 2); // 8: Object
            entry(out, 7, 5); // 9: the callee
            entry(out, 12, 6, 4); // 10: run()V
            entry(out, 10, 9, 10); // 11: the callee's run
            for (int i = 0; i < methods; i++) {
                text(out, "m" + i);
            }
            shorts(out, 0x21, 7, 8, 0, 0, methods);
            byte[] code = callee == null ? new byte[] {(byte) 0xB1}
                                         : new byte[] {(byte) 0xB8, 0, 11, (byte) 0xB1};
            for (int i = 0; i < methods; i++) {
                shorts(out, 0x09, 12 + i, 4, 1, 3, 0, 12 + code.length, 0, 0, 0, code.length);
                out.write(code);
                shorts(out, 0, 0);
            }
            shorts(out, 0);
        } catch (IOException e) {
            throw new AssertionError(e);
        }
        return bytes.toByteArray();
    }
}
