package pathsmith.runner;

import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;

/**
 * The static counts that a test cannot put back, such as the last id given out.
 *
 * <p>A test finds them wherever earlier tests left them. So each confirming run starts them somewhere else,
 * and what depends on them shows itself by varying.
 */
final class Counters {
    /** Repeats of a case go through this many offsets: mostly one after another, and then powers of ten. */
    private static final int OFFSETS = 80;

    private static final int LARGE_OFFSETS = 7;

    private record Counter(Field field, long initial) {}

    private final List<Counter> all = new ArrayList<>();
    private int perturbedRuns;
    private long offset;

    synchronized void adopt(Field field) throws IllegalAccessException {
        field.setAccessible(true);
        if (field.get(null) instanceof Number initial) {
            all.add(new Counter(field, initial.longValue()));
        }
    }

    /** One perturbed run in three starts as a test does when it runs alone. */
    synchronized void reset(boolean perturbs) throws IllegalAccessException {
        offset = perturbs && ++perturbedRuns % 3 != 0 ? offset(perturbedRuns - perturbedRuns / 3) : 0;
        for (Counter counter : all) {
            long value = counter.initial() + offset;
            Object held = counter.field().get(null);
            if (held instanceof AtomicInteger atomic) {
                atomic.set((int) value);
            } else if (held instanceof AtomicLong atomic) {
                atomic.set(value);
            } else {
                counter.field().set(null, held instanceof Integer ? (Object) (int) value : (Object) value);
            }
        }
    }

    private static long offset(int turn) {
        int step = turn % OFFSETS;
        return step < LARGE_OFFSETS ? (long) Math.pow(10, step + 2) - 1 : step - LARGE_OFFSETS + 1;
    }

    synchronized boolean haveMoved() throws IllegalAccessException {
        for (Counter counter : all) {
            if (((Number) counter.field().get(null)).longValue() != counter.initial() + offset) {
                return true;
            }
        }
        return false;
    }
}
