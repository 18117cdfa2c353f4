import java.lang.invoke.MethodHandles;
import java.lang.ref.PhantomReference;
import java.lang.ref.SoftReference;
import java.lang.ref.WeakReference;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.concurrent.atomic.AtomicReferenceFieldUpdater;
import java.util.function.Supplier;

/** Each method whose name starts with "by" stores an Item in one way. Argument: the JNI library. */
public class EveryStore {
    static final class Item {}

    static class Base { volatile Object field; }

    static final class Box extends Base implements Cloneable {
        static Object shared;

        Box copy() throws CloneNotSupportedException {
            return (Box) clone();
        }
    }

    static Object kept;

    static native Object storeByJni(Box box, Object[] array, Item item);

    static void byField(Item item) {
        Box box = new Box();
        box.field = item;
        box.field = item;
    }

    static void byStatic(Item item) {
        Box.shared = item;
    }

    static void byElement(Item item) {
        Object[] strings = new String[1];
        try {
            strings[0] = item;
        } catch (ArrayStoreException refused) {
            kept = new Item[] {item};
        }
    }

    static void byArraycopy(Item item) {
        Object[] mixed = {item, item, "no item", item};
        try {
            System.arraycopy(mixed, 0, new Item[4], 0, 4);
        } catch (ArrayStoreException stopped) {
            System.arraycopy(mixed, 0, mixed, 1, 3);
        }
    }

    static void byClone(Item item) throws CloneNotSupportedException {
        Box box = new Box();
        box.field = item;
        kept = box.copy();
        kept = new Item[] {item, null}.clone();
    }

    static Item[] grow(Item[] items) {
        return Arrays.copyOf(items, 2, Item[].class);
    }

    static void byCopyOf(Item item) {
        Item[] items = {item};
        for (int i = 0; i < 3000; i++) {
            kept = grow(items);
        }
    }

    static void byReflection(Item item) throws ReflectiveOperationException {
        Base.class.getDeclaredField("field").set(new Box(), item);
        Box.class.getDeclaredField("shared").set(null, item);
        Array.set(new Item[1], 0, item);
    }

    static void byUpdater(Item item) {
        AtomicReferenceFieldUpdater<Base, Object> updater =
            AtomicReferenceFieldUpdater.newUpdater(Base.class, Object.class, "field");
        Box box = new Box();
        updater.compareAndSet(box, item, item); // fails
        updater.compareAndSet(box, null, item);
        updater.compareAndSet(box, null, item); // fails
        updater.compareAndSet(box, item, item);
        updater.lazySet(box, item);
        updater.getAndSet(box, item);
    }

    /** From JDK 9 on, these classes use VarHandles. */
    static void byAtomics(Item item) {
        new AtomicReference<Item>().compareAndSet(null, item);
        AtomicReferenceArray<Item> array = new AtomicReferenceArray<>(3);
        array.set(1, item);
        array.getAndSet(2, item);
    }

    static void byExchange(Item item) throws ReflectiveOperationException {
        Method exchange =
            AtomicReference.class.getMethod("compareAndExchange", Object.class, Object.class);
        AtomicReference<Item> reference = new AtomicReference<>();
        exchange.invoke(reference, null, item);
        exchange.invoke(reference, null, item); // fails
    }

    static void byOldUnsafe(Item item) throws ReflectiveOperationException {
        Class<?> type = Class.forName("sun.misc.Unsafe");
        Field instance = type.getDeclaredField("theUnsafe");
        instance.setAccessible(true);
        Object unsafe = instance.get(null);
        Object offset = type.getMethod("objectFieldOffset", Field.class)
                            .invoke(unsafe, Base.class.getDeclaredField("field"));
        type.getMethod("putObject", Object.class, long.class, Object.class)
            .invoke(unsafe, new Box(), offset, item);
    }

    static void byMethodHandle(Item item) throws Throwable {
        MethodHandles.Lookup lookup = MethodHandles.lookup();
        lookup.findSetter(Base.class, "field", Object.class).invoke(new Box(), item);
        lookup.findStaticSetter(Box.class, "shared", Object.class).invoke(item);
        MethodHandles.arrayElementSetter(Item[].class).invoke(new Item[1], 0, item);
    }

    static void byJni(Item item) {
        kept = storeByJni(new Box(), new Item[2], item);
    }

    static void byLambda(Item item) {
        Supplier<Item> supplier = () -> item;
        kept = supplier;
    }

    static void byInnerClass(Item item) {
        kept = new Supplier<Item>() {
            @Override
            public Item get() {
                return item;
            }
        };
    }

    static void byReference(Item item) {
        kept = new SoftReference<>(item);
        kept = new PhantomReference<>(item, null);
        new WeakReference<>(item).clear();
    }

    static void byNothing(Item item) {
        kept = new Item[2][3][];
    }

    public static void main(String[] args) throws Throwable {
        System.load(args[0]);
        byField(new Item());
        byStatic(new Item());
        byElement(new Item());
        byArraycopy(new Item());
        byClone(new Item());
        byCopyOf(new Item());
        byReflection(new Item());
        byUpdater(new Item());
        byAtomics(new Item());
        if (!System.getProperty("java.version").startsWith("1.")) {
            byOldUnsafe(new Item());
            byExchange(new Item());
        }
        byMethodHandle(new Item());
        byJni(new Item());
        byLambda(new Item());
        byInnerClass(new Item());
        byReference(new Item());
        byNothing(new Item());
    }
}
