package pathsmith.probe;

/** Receives the outcomes of branches from probed copies of a project's files. */
public final class Probe {
    private static final int EQUAL = 0;
    private static final int NOT_EQUAL = 1;
    private static final int LESS = 2;
    private static final int LESS_OR_EQUAL = 3;
    private static final int GREATER = 4;

    private static Listener listener = new Listener();

    private Probe() {}

    /** Sends all later outcomes to a listener. Call it before any probed class is loaded. */
    public static void listen(Listener replacement) {
        listener = replacement;
    }

    /** Reports a site that has one outcome. */
    public static void mark(int id) {
        listener.edge(edge(id, true));
    }

    /** Like {@link #mark}, where only an expression fits. */
    public static boolean marked(int id) {
        return outcome(id, true);
    }

    /** Reports a condition that is not a comparison. */
    public static boolean cond(int id, boolean value) {
        listener.edge(edge(id, value));
        return value;
    }

    /** Reports the outcome of a condition that cannot be wrapped in a call, and returns true. */
    public static boolean outcome(int id, boolean taken) {
        listener.edge(edge(id, taken));
        return true;
    }

    /** Compares integers and reports the outcome. */
    public static boolean longs(int id, int op, long a, long b) {
        boolean result = holds(op, a < b, a == b, a > b);
        listener.longs(edge(id, result), a, b);
        return result;
    }

    /** Compares floating-point numbers and reports the outcome. */
    public static boolean doubles(int id, int op, double a, double b) {
        boolean result = holds(op, a < b, a == b, a > b);
        listener.doubles(edge(id, result), a, b);
        return result;
    }

    /** Reports the result of a comparison, with its operands if both are strings. */
    public static boolean text(int id, boolean result, Object a, Object b) {
        if (a instanceof String && b instanceof String) {
            listener.texts(edge(id, result), (String) a, (String) b);
        } else {
            listener.edge(edge(id, result));
        }
        return result;
    }

    /** Burns fuel where code could loop without meeting another probe. */
    public static void tick() {
        listener.tick();
    }

    /** Wraps the operand of the project's own throw statements. */
    public static <T extends Throwable> T raise(T thrown) {
        listener.raised(thrown);
        return thrown;
    }

    /** Stands in for {@link System#exit}. */
    public static void exit(int status) {
        listener.exit(status);
    }

    private static int edge(int id, boolean taken) {
        return 2 * id + (taken ? 1 : 0);
    }

    private static boolean holds(int op, boolean isLess, boolean isEqual, boolean isGreater) {
        switch (op) {
            case EQUAL:
                return isEqual;
            case NOT_EQUAL:
                return !isEqual;
            case LESS:
                return isLess;
            case LESS_OR_EQUAL:
                return isLess || isEqual;
            case GREATER:
                return isGreater;
            default:
                return isGreater || isEqual;
        }
    }

    /** Where outcomes go. This one lets probed code behave as the original does. */
    public static class Listener {
        /** An edge is twice its site's id, plus one for a true outcome. */
        public void edge(int edge) {}

        public void longs(int edge, long a, long b) {
            edge(edge);
        }

        public void doubles(int edge, double a, double b) {
            edge(edge);
        }

        public void texts(int edge, String a, String b) {
            edge(edge);
        }

        public void tick() {}

        public void raised(Throwable thrown) {}

        public void exit(int status) {
            System.exit(status);
        }
    }
}
