/** Three orders get a discount, but the bill is as if they had none. */
public class Sample {
    static int charge(String customer, int cents, int percent) {
        int discount = percent / 100 * cents;
        return cents - discount;
    }

    public static void main(String[] args) {
        int bill = charge("Ada", 2000, 10);
        bill += charge("Grace", 5000, 25);
        bill += charge("Edsger", 3000, 50);
        System.out.println("The bill is " + bill);
    }
}
