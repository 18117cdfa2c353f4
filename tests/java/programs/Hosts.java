import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.lang.reflect.Method;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.List;

/** Keeps classes in loaders of its own, as an application server does. Obeys lines of stdin. */
public class Hosts {
    static class Loader extends URLClassLoader {
        volatile boolean stopped;

        Loader(URL classes) {
            super(new URL[] {classes}, null);
        }

        @Override
        protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
            if (!stopped)
                return super.loadClass(name, resolve);
            System.out.print("asked for " + name + "\n");
            throw new ClassNotFoundException(name);
        }
    }

    public static class Base {}

    public static class Derived extends Base {}

    /** To link this, the JVM has to load the other two. */
    public static class Page {
        public static Base make(int size) {
            return new Derived();
        }
    }

    static final List<Class<?>> KEPT = new ArrayList<>();
    static Loader loader;

    static void obey(String verb, String name) throws Exception {
        switch (verb) {
            case "deploy":
                loader = new Loader(Paths.get(name).toUri().toURL());
                break;
            case "load":
                KEPT.add(loader.loadClass(name));
                break;
            case "many":
                for (int i = 0; i < Integer.parseInt(name); i++)
                    KEPT.add(Class.forName("Hosts$Base", true, new Loader(loader.getURLs()[0])));
                break;
            case "make":
                Method make = loader.loadClass(name).getMethod("make", int.class);
                make.invoke(null, 1);
                System.out.print("made by " + make.getParameters()[0].getName() + "\n");
                break;
            case "stop":
                loader.stopped = true;
                break;
            default:
                System.out.print("slept " + recordSleeps() + "\n");
        }
    }

    /** JFR by reflection, because JDK 8's API lacks it. */
    static long recordSleeps() throws Exception {
        Class<?> type = Class.forName("jdk.jfr.Recording");
        Object recording = type.getConstructor().newInstance();
        type.getMethod("enable", String.class).invoke(recording, "jdk.ThreadSleep");
        type.getMethod("start").invoke(recording);
        Thread.sleep(30);
        type.getMethod("stop").invoke(recording);
        Path file = Paths.get("sleep.jfr");
        type.getMethod("dump", Path.class).invoke(recording, file);
        Method read =
            Class.forName("jdk.jfr.consumer.RecordingFile").getMethod("readAllEvents", Path.class);
        return ((List<?>) read.invoke(null, file)).size();
    }

    public static void main(String[] args) throws Exception {
        BufferedReader in = new BufferedReader(new InputStreamReader(System.in, "UTF-8"));
        Thread.sleep(1); // loads JFR's class for the event
        System.out.print("ready\n");
        int count = 0;
        for (String line; (line = in.readLine()) != null;) {
            String[] words = line.split(" ", 2);
            obey(words[0], words[1]);
            System.out.print("done " + ++count + "\n");
        }
    }
}
