/** The timeout is set once, to 30 seconds. By the end it is something else. */
public class Sample {
    static void checkHealth(Settings settings) {
        Settings quick = settings; // meant as a copy
        quick.timeout = 1;
    }

    static void serve(Settings settings, int request) {
        if (request == 700) {
            checkHealth(settings);
        }
    }

    public static void main(String[] args) {
        Settings settings = new Settings();
        settings.timeout = 30;
        for (int request = 0; request < 1000; request++) {
            serve(settings, request);
        }
        System.out.println("The timeout is " + settings.timeout);
    }
}

class Settings {
    int timeout;
}
