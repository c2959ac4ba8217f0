package shop;

import java.util.AbstractList;
import java.util.List;

public final class Values {
    public enum Tier {
        GOLD {
            @Override
            public String toString() {
                throw new AssertionError("toString ran");
            }
        }
    }

    public static class Node {
        Node next;
        Object held;
    }

    /** Every method of it must stay uncalled. */
    public static class Lazy extends AbstractList<String> {
        static int touches;

        @Override
        public String get(int index) {
            return "touch " + touches++;
        }

        @Override
        public int size() {
            return touches++;
        }
    }

    public static class Loud extends RuntimeException {
        private static final long serialVersionUID = 1L;

        public Loud(String message) {
            super(message);
        }

        @Override
        public String getMessage() {
            return "touch " + Lazy.touches++;
        }
    }

    private Values() {}

    public static void take(Object value) {}

    public static void names(List<String> names) {}

    public static void link(Node first, Node second) {}

    public static int depth(int left) {
        return left == 0 ? 0 : 1 + depth(left - 1);
    }

    public static String zone(String country) {
        switch (country) {
            case "DE":
                return "home";
            case "AT":
                return "near";
            default:
                throw new Loud("far");
        }
    }
}
