import static org.objectweb.asm.Opcodes.*;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Paths;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.ConstantDynamic;
import org.objectweb.asm.Handle;
import org.objectweb.asm.Label;
import org.objectweb.asm.MethodVisitor;

/**
 * Writes classes that javac would not: V45 up to the given version, whose main calls each method
 * once, and the four of Limits.java.
 */
public class Unusual {
    private static final String OBJECT = "java/lang/Object";
    private static final Object[] NOTHING = {};

    private final ClassWriter writer = new ClassWriter(0);
    private final int version;
    private final String name;
    private final MethodVisitor main;
    private MethodVisitor code;

    private Unusual(int version) {
        this.version = version;
        name = "V" + version;
        writer.visit(
            version == 45 ? V1_1 : version, ACC_PUBLIC | ACC_SUPER, name, null, OBJECT, null);
        writer.visitField(0, "field", "Ljava/lang/Object;", null, null);
        main = writer.visitMethod(
            ACC_PUBLIC | ACC_STATIC, "main", "([Ljava/lang/String;)V", null, null);
    }

    private void method(String method) {
        main.visitMethodInsn(INVOKESTATIC, name, method, "()V", false);
        code = writer.visitMethod(ACC_STATIC, method, "()V", null, null);
    }

    private void constructor(String descriptor) {
        main.visitTypeInsn(NEW, name);
        main.visitInsn(ICONST_1);
        main.visitMethodInsn(INVOKESPECIAL, name, "<init>", descriptor, false);
        code = writer.visitMethod(0, "<init>", descriptor, null, null);
    }

    private void ops(int... opcodes) {
        for (int opcode : opcodes) code.visitInsn(opcode);
    }

    private void initialise() {
        code.visitMethodInsn(INVOKESPECIAL, OBJECT, "<init>", "()V", false);
    }

    private void frame(Label label, Object[] locals, Object... stack) {
        code.visitLabel(label);
        if (version >= 50)
            code.visitFrame(F_FULL, locals.length, locals, stack.length, stack);
    }

    private void end(int locals) {
        ops(RETURN);
        code.visitMaxs(4, locals);
    }

    private void subroutine() {
        Label subroutine = new Label();
        method("subroutine");
        code.visitJumpInsn(JSR, subroutine);
        code.visitJumpInsn(JSR, subroutine);
        code.visitTypeInsn(NEW, OBJECT);
        ops(DUP);
        initialise();
        ops(POP, RETURN);
        code.visitLabel(subroutine);
        code.visitVarInsn(ASTORE, 300);
        ops(ICONST_1);
        code.visitTypeInsn(ANEWARRAY, OBJECT);
        ops(ICONST_0, ACONST_NULL, AASTORE);
        code.visitVarInsn(RET, 300);
        code.visitMaxs(3, 301);
    }

    /** The object's only other copy is in a local, and something else lies under it. */
    private void withoutDup() {
        method("withoutDup");
        code.visitLdcInsn("decoy");
        code.visitTypeInsn(NEW, OBJECT);
        code.visitVarInsn(ASTORE, 0);
        code.visitVarInsn(ALOAD, 0);
        initialise();
        end(1);
    }

    /** The object that was made first is initialised first. */
    private void crossed() {
        method("crossed");
        code.visitTypeInsn(NEW, OBJECT);
        code.visitTypeInsn(NEW, "java/util/Stack");
        ops(DUP_X1, SWAP, DUP);
        initialise();
        ops(POP);
        code.visitMethodInsn(INVOKESPECIAL, "java/util/Stack", "<init>", "()V", false);
        end(0);
    }

    /** Two super() calls, the second with dead code before it and a store to `this`. */
    private void twoSupers() {
        Label second = new Label();
        constructor("(I)V");
        code.visitVarInsn(ILOAD, 1);
        code.visitJumpInsn(IFNE, second);
        code.visitVarInsn(ALOAD, 0);
        initialise();
        ops(RETURN);
        frame(new Label(), NOTHING, "java/lang/Throwable");
        ops(ATHROW);
        frame(second, new Object[] {UNINITIALIZED_THIS});
        code.visitVarInsn(ALOAD, 0);
        code.visitLdcInsn("early");
        code.visitFieldInsn(PUTFIELD, name, "field", "Ljava/lang/Object;");
        code.visitVarInsn(ALOAD, 0);
        initialise();
        end(2);
    }

    private void movedThis() {
        constructor("(Z)V");
        code.visitVarInsn(ALOAD, 0);
        code.visitVarInsn(ASTORE, 1);
        ops(ICONST_0);
        code.visitVarInsn(ISTORE, 0);
        code.visitVarInsn(ALOAD, 1);
        initialise();
        end(2);
    }

    private void dynamicConstant() {
        method("dynamicConstant");
        String descriptor = "(Ljava/lang/invoke/MethodHandles$Lookup;Ljava/lang/String;"
            + "Ljava/lang/Class;)Ljava/lang/Object;";
        Handle bootstrap = new Handle(H_INVOKESTATIC, "java/lang/invoke/ConstantBootstraps",
            "nullConstant", descriptor, false);
        code.visitLdcInsn(new ConstantDynamic("none", "Ljava/lang/Object;", bootstrap));
        end(0);
    }

    private void write() throws IOException {
        if (version <= 50)
            subroutine();
        if (version >= 55)
            dynamicConstant();
        withoutDup();
        crossed();
        twoSupers();
        movedThis();
        code = main;
        end(1);
        Files.write(Paths.get(name + ".class"), writer.toByteArray());
    }

    public static void main(String[] args) throws IOException {
        for (int version = 45; version <= Integer.parseInt(args[0]); version++) {
            new Unusual(version).write();
        }
        for (String kind : new String[] {"Code", "Branch", "Pool", "Stack"}) {
            byte[] bytes = Limits.build("Gen" + kind, kind.toLowerCase(java.util.Locale.ROOT));
            Files.write(Paths.get("Gen" + kind + ".class"), bytes);
        }
    }
}
