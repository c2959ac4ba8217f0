package modern;

import java.util.List;

/** Code at release 25. */
public class Modern {
    sealed interface Shape permits Circle, Pair, Dot {}
    record Circle(double radius) implements Shape {
        Circle { if (radius < 0) throw new IllegalArgumentException(); }
    }
    record Pair<A>(A left, Shape right) implements Shape {}
    enum Dot implements Shape { SMALL, LARGE }

    final int size;

    Modern(int size) {
        if (size < 0) throw new IllegalArgumentException();
        this.size = size;
        super();
    }

    static int bindings(Object o, List<String> list) {
        if (!(o instanceof Shape shape)) return 0;
        while (!(o instanceof Circle(var radius))) o = new Circle(1);
        boolean plain = shape instanceof Pair<?>(String s, Circle(double r)) && s.isEmpty() && r > radius;
        return plain || list instanceof java.util.ArrayList<String> array && array.isEmpty() ? 1 : 2;
    }

    static String patterns(Shape shape) {
        return switch (shape) {
            case null -> "none";
            case Circle c when c.radius() > 1 && c.radius() < 9 -> "round";
            case Circle _ -> throw new IllegalStateException();
            case Pair<?>(Integer _, Dot dot) when dot == Dot.LARGE -> { yield "dotted"; }
            case Pair<?>(_, _) -> shape.hashCode() > 0 ? "pair" : """
                other""";
            case Dot.SMALL -> "small";
            case Dot _ -> "dot";
        };
    }

    static int statements(Object o, String s) {
        var n = 0;
        switch (o) {
            case Integer i when i > 0: n++; break;
            case Integer _, Long _:
            case String _: n += 2;
            default: n += 3;
        }
        switch (s) { case "a", "b" -> n++; case null, default -> { n--; } }
        return n;
    }

    static int expressions(Dot dot, int n) {
        int x;
        if (switch (dot) { case SMALL -> (x = n) > 0; case LARGE -> false; }) return x;
        return n + switch (n) {
            case 1, 2: try { yield 10 / (n - 1); } catch (ArithmeticException _) { yield n = 7; } finally { n++; }
            default: for (var _ : List.of(1)) { yield 0; } yield 1;
        };
    }
}
