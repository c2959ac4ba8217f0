package pathsmith.record;

import java.util.List;
import java.util.concurrent.atomic.AtomicIntegerArray;

/** Decides which calls are recorded. A call that is not costs one read of memory that seldom changes. */
final class Sampler {
    /** For each function, how many of its next calls to record. */
    final AtomicIntegerArray allowances;
    /** Those of the latest collector. */
    volatile Settings settings;

    private final List<Table.Function> functions;
    // Only the sender's thread uses the rest.
    private final boolean[] selected;
    private long refilled;
    private double credit;
    private int turn;

    Sampler(List<Table.Function> functions) {
        this.functions = functions;
        allowances = new AtomicIntegerArray(functions.size());
        selected = new boolean[functions.size()];
    }

    void open(Settings given) {
        settings = given;
        refilled = System.nanoTime();
        for (int id = 0; id < selected.length; id++) {
            selected[id] = given.selects(functions.get(id));
            allowances.set(id, selected[id] ? given.first : 0);
        }
    }

    void close() {
        for (int id = 0; id < selected.length; id++) {
            allowances.set(id, 0);
        }
    }

    /** Spends one of a function's allowance, if another thread has not taken the last. */
    boolean take(int id) {
        return allowances.getAndDecrement(id) > 0;
    }

    /** Shares out what the rate has earned since the last time, among the functions that have spent theirs. */
    void refill() {
        long now = System.nanoTime();
        credit = Math.min(credit + settings.rate * ((now - refilled) / 1e9), settings.rate);
        refilled = now;
        int spent = 0;
        for (int id = 0; id < selected.length; id++) {
            spent += isSpent(id) ? 1 : 0;
        }
        int share = spent == 0 ? 0 : Math.max(1, (int) credit / spent);
        for (int left = selected.length; left > 0 && share > 0 && credit >= share; left--) {
            turn = (turn + 1) % selected.length;
            if (isSpent(turn)) {
                allowances.set(turn, share);
                credit -= share;
            }
        }
    }

    private boolean isSpent(int id) {
        return selected[id] && allowances.get(id) <= 0;
    }
}
