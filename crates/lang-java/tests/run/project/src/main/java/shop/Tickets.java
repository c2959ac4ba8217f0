package shop;

public class Tickets {
    private static int last;

    public static int next() {
        return ++last;
    }
}
