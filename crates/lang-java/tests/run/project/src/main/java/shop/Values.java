package shop;

import java.io.IOException;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

public class Values {
    public enum Tier {
        BASIC,
        GOLD {}
    }

    public interface Ledger {
        long balance(String account) throws IOException;

        List<String> accounts();
    }

    public abstract static class Shape {
        abstract double side(long scale, char unit);

        double area() {
            return side(2, 'm') * side(3, 'm');
        }
    }

    public static class Node {
        public static final Node ROOT = new Node("root");

        private final String name;
        private Node next = this;
        private String text;

        public Node(String name) {
            this.name = Objects.requireNonNull(name, "name");
        }

        public void link(Node other) {
            next = other;
        }

        @Override
        public String toString() {
            if (text == null) {
                text = "node " + name;
            }
            return text;
        }
    }

    public static int grade(int score) {
        if (score > 90) {
            return 1;
        }
        return 2;
    }

    public static String show(char letter, float share, Long boxed, Tier tier, int[] counts, String text) {
        return letter + " " + share + " " + boxed + " " + tier + " " + counts.length + " " + text;
    }

    public static Map<Tier, List<BigDecimal>> keep(Map<Tier, List<BigDecimal>> prices) {
        return prices;
    }

    public static Optional<LocalDate> tomorrow(Optional<LocalDate> today) {
        return today.map(date -> date.plusDays(1));
    }

    public static Object same(Object any) {
        return any;
    }

    public static void add(List<String> names) {
        names.add("new");
    }

    public static String audit(Ledger ledger) {
        List<String> notes = new ArrayList<>(ledger.accounts());
        for (String account : List.of("a", "b", "c")) {
            try {
                notes.add("" + ledger.balance(account));
            } catch (IOException failure) {
                notes.add(failure.getMessage());
            }
        }
        return notes.toString();
    }

    public static double measure(Shape shape) {
        return shape.area();
    }

    public static int parse(String text) {
        if (text.isEmpty()) {
            throw new Hidden();
        }
        return Integer.parseInt(text);
    }

    private static final class Hidden extends IllegalStateException {
        Hidden() {
            super("empty");
        }
    }
}
