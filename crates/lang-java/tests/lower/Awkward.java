package awkward;

import static java.lang.System.exit;

import java.io.*;
import java.math.BigDecimal;
import java.util.*;
import java.util.function.*;
import java.util.stream.Collectors;

/** Code at release 8 that probes could easily break. Ünïcödé 😀 moves the offsets. */
public class Awkward<T extends Comparable<T> & Serializable> {
    static final boolean DEBUG = false;
    static final int LIMIT = 1 < 2 ? 3 : 4;
    static final Map<String, Runnable> HOOKS = new HashMap<>();
    static { for (String name : new String[] {"a"}) if (name != null) HOOKS.put(name, () -> { if (DEBUG) exit(1); }); }

    private volatile Object cached;
    private int plain = 1, chosen = plain > 0 ? 2 : 3;
    private final Supplier<Boolean> late = () -> chosen > 2;
    { if (chosen == 2) plain++; }

    Awkward() { this(LIMIT > 2 && HOOKS.isEmpty()); }
    Awkward(boolean flag) { super(); assert flag || plain > 0 : "flag"; }

    enum Op implements IntBinaryOperator {
        ADD("+") { public int applyAsInt(int a, int b) { return a > 0 ? a + b : b; } },
        SUB("-") { public int applyAsInt(int a, int b) { return a - b; } };
        final String sign;
        Op(String sign) { this.sign = sign.isEmpty() ? "?" : sign; }
    }

    class Inner {
        Inner() { this(plain); }
        Inner(int n) {}
        boolean sees() { return plain > 0 && Awkward.this.chosen > 0; }
    }
    class Deeper extends Inner { Deeper() { super(chosen); } }

    Object anonymous(final int captured) {
        class Local { int twice() { return captured > 0 ? captured * 2 : plain; } }
        Supplier<Local> make = Local::new;
        return new Awkward<String>().new Inner(make.get().twice()) { boolean sees() { return !super.sees(); } };
    }

    int assigned(boolean a, int n) {
        int x, y;
        if (a && (x = n) > 0) return x;
        if (a ? (y = 1) > 0 : false) return y;
        while (true) { if (n++ > 3) break; }
        do n--; while (false);
        for (;;) if(!a)return-n;
    }

    boolean compared(long big, float small, Integer boxed, Character c, Object o, T t) {
        return big /* < */ < // >
            small || boxed == 3 || boxed == (Integer) 3 || c >= 'a' || o == t || t.compareTo(t) > 0 || (int) o > 1
            || "é".equals(o) || o.toString()
                .equals("x") || o instanceof List || o instanceof int[] == o instanceof String[];
    }

    int labelled(List<int[]> rows, Iterable<? extends Number> more, Map<String, Integer> map) {
        int sum = 0;
        outer: again: for (int[] row : rows) for (int cell : row) {
            if (cell < 0) continue again; else if (cell == 0) break outer;
            switch (cell) { case 1: break; default: continue; }
            block: { if (cell > 9) break block; sum += cell; }
        }
        if (sum > 0) for (Number n : more) sum += n.intValue(); else for (String key : map.keySet());
        return sum >>> map.size() << 40L;
    }

    int switches(String s, Op op, Character c, byte b) {
        switch (s) { case "": case "a;b=\"\n": case "é": return 1; case "x": default: b++; case "y": }
        switch (op) { case ADD: int late; case SUB: late = 2; b += late; }
        switch (c) { case 'a': return 2; }
        switch (b) {}
        switch (b > 0 ? 1 : 0) { default: case -1: return 3; }
    }

    @SuppressWarnings("finally")
    int cleanup(Reader in, int n) throws IOException {
        while (n > 0) try { if (n == 1) break; if (n == 2) continue; return n; } finally { if (--n > 5) HOOKS.put("", () -> {}); }
        try (Reader a = in; Reader b = null) { return a.read(); }
        catch (IllegalStateException | FileNotFoundException e) { throw e; }
        catch (Exception e) { throw e; }
        finally { try { if (n < 0) throw null; } finally { if (n == -1) return 0; } }
    }

    Object twiceChecked() {
        if (cached == null) synchronized (this) { if (cached == null) cached = new Object(); }
        return cached;
    }

    long functions(List<String> names, Optional<BigDecimal> price, int... rest) {
        Function<Integer, Function<Integer, Boolean>> less = a -> b -> a < b;
        IntFunction<int[]> arrays = int[]::new;
        BiFunction<String, Object, String> format = String::format;
        Runnable both = (Runnable & Serializable) () -> names.add("");
        Supplier<String> shown = super::toString;
        names.sort(Comparator.comparing(String::length));
        names.forEach(System.out::println);
        rest.clone()[0] += 1.5;
        return names.stream().filter(names::contains).map(name -> name.split(",")).collect(Collectors.toList()).size()
            + price.map(BigDecimal::signum).orElseThrow(IllegalStateException::new) + functions(names, price)
            + names.stream().mapToInt(String::length).sum();
    }
}
