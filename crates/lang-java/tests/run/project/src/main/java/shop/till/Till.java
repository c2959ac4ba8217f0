package shop.till;

public class Till {
    public static long process() {
        return ProcessHandle.current().pid();
    }

    public static int rate() {
        return Rates.STANDARD;
    }

    private static class Rates {
        static final int STANDARD = Integer.parseInt("unset");
    }

    public static int next() {
        return shop.State.register("till");
    }
}
