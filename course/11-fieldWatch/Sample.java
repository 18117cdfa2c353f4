/** A shop that had ten of an article and sold three, but ends with four. */
public class Sample {
    int stock = 10;

    void sell(int count) {
        stock -= count;
    }

    boolean hasEnough(int count) {
        return (stock -= count) >= 0;
    }

    public static void main(String[] args) {
        Sample shop = new Sample();
        if (shop.hasEnough(3)) {
            shop.sell(3);
        }
        System.out.println(shop.stock + " are left");
    }
}
