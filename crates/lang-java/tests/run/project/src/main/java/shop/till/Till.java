package shop.till;

public class Till {
    public static long process() {
        return ProcessHandle.current().pid();
    }

    public static int next() {
        return shop.State.register("till");
    }
}
