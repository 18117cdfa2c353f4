/** Nearly all of the time goes into render, yet render is not what makes some quotes slow. */
public class Sample {
    static void render() throws InterruptedException {
        Thread.sleep(4);
    }

    static void refreshRates() throws InterruptedException {
        Thread.sleep(120); // a call to another service
    }

    static void quote(int number) throws InterruptedException {
        if (number % 100 == 0)
            refreshRates();
        render();
    }

    public static void main(String[] args) throws InterruptedException {
        for (int number = 1; number <= 200; number++) quote(number);
        System.out.println("200 quotes given");
    }
}
