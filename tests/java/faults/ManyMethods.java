// ManyMethods N: loads N classes of 20 methods each, and calls none. On JDK 8, the time to make a
// jmethodID grows with the number that the loader has already.
import java.io.*;

public class ManyMethods extends ClassLoader {
    static byte[] make(String name, int methods) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        DataOutputStream out = new DataOutputStream(bytes);
        out.writeInt(0xCAFEBABE); out.writeInt(52); out.writeShort(6 + methods);
        out.write(1); out.writeUTF(name); out.write(7); out.writeShort(1);
        out.write(1); out.writeUTF("java/lang/Object"); out.write(7); out.writeShort(3);
        out.write(1); out.writeUTF("()V");
        for (int i = 0; i < methods; i++) { out.write(1); out.writeUTF("m" + i); }
        for (int word : new int[] {0x21, 2, 4, 0, 0, methods}) out.writeShort(word);
        for (int i = 0; i < methods; i++)
            for (int word : new int[] {0x109, 6 + i, 5, 0}) out.writeShort(word);
        out.writeShort(0);
        return bytes.toByteArray();
    }

    public static void main(String[] args) throws Exception {
        ManyMethods loader = new ManyMethods();
        for (int i = 0; i < Integer.parseInt(args[0]); i++) {
            byte[] bytes = make("C" + i, 20);
            Class.forName(loader.defineClass(null, bytes, 0, bytes.length).getName(), true, loader);
        }
    }
}
