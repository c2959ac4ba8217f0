package pathsmith.runner;

import java.util.Arrays;
import java.util.BitSet;

/** Records the probes that the worker thread meets, and stops code that has used up its fuel. */
final class Tracer extends Hooks.Observer {
    private static final int FUEL = 300_000;
    private static final int MUTED_FUEL = 50_000;
    private static final int INITIALIZER_FUEL = 200_000_000;
    private static final int MOST_STEPS = 2048;
    private static final int MOST_OVERFLOW = 8192;
    private static final int MOST_TEXT = 64;
    private static final long MOST_SLEEP_MILLIS = 200;

    /** The kinds of operands, in the low three bits of a step's first word. The edge is in the rest. */
    private static final int BARE = 0;

    private static final int SIGNED = 1;
    private static final int FLOATING = 3;
    private static final int TEXTUAL = 4;

    private final Thread worker;
    private final Statics statics;
    private final World world;
    private final Out steps = new Out();
    private final Out overflow = new Out();
    private final BitSet overflowed = new BitSet();
    /** The last few exceptions that were thrown on purpose. */
    private final Throwable[] raised = new Throwable[8];

    private int raisedCount;
    private int stepCount;
    private int callStart;
    private int fuel;
    private int mutedFuel;
    private int initializerFuel;
    private int strayFuel;
    private long slept;
    private boolean isMuted = true;
    /** How many static initializers the worker is in. */
    private volatile int initializers;
    /** Once set, every probe throws, so that catching gets the code no further. */
    private volatile Outcome verdict;
    /** Whether a class has failed to initialize for a reason that is not its own. */
    volatile boolean isPoisoned;
    /** Whether one has failed for any reason, which may have been a case's doing. */
    volatile boolean hasFailedClass;

    Tracer(Thread worker, Statics statics, World world) {
        this.worker = worker;
        this.statics = statics;
        this.world = world;
    }

    void begin() {
        if (overflow.size > 0) {
            overflowed.clear();
        }
        if (raisedCount > 0) {
            Arrays.fill(raised, null);
        }
        steps.size = overflow.size = stepCount = raisedCount = 0;
        callStart = -1;
        fuel = strayFuel = FUEL;
        slept = 0;
        isMuted = false;
        verdict = null;
    }

    void beginCall() {
        callStart = stepCount;
    }

    /** Keeps probes out of the trace, with a little fuel of their own. */
    void mute() {
        isMuted = true;
        refuel();
    }

    void refuel() {
        mutedFuel = MUTED_FUEL;
    }

    void unmute() {
        isMuted = false;
    }

    boolean isMuted() {
        return isMuted && Thread.currentThread() == worker;
    }

    /** Whether this thread is in the call under test, and in no static initializer. */
    boolean isInCall() {
        return Thread.currentThread() == worker && callStart >= 0 && !isMuted && initializers == 0;
    }

    @Override
    boolean isInitializing() {
        return initializers > 0;
    }

    @Override
    boolean isTracing() {
        return Thread.currentThread() == worker && !isMuted && initializers == 0;
    }

    @Override
    public boolean decide(int id, boolean outcome, boolean isTie) {
        return Mutants.decide(id, outcome, isTie);
    }

    /** Ends the case, from any thread. The first verdict stands. */
    Hooks.Halt stop(Outcome outcome) {
        if (verdict == null) {
            verdict = outcome;
        }
        return new Hooks.Halt();
    }

    Outcome verdict() {
        return verdict;
    }

    /** Lets the worker run the project's code again, to clear up. */
    Outcome takeVerdict() {
        Outcome taken = verdict;
        verdict = null;
        return taken;
    }

    boolean wasRaised(Throwable thrown) {
        for (Throwable candidate : raised) {
            if (candidate == thrown) {
                return true;
            }
        }
        return false;
    }

    void writeTo(Out reply) {
        reply.word(stepCount).word(steps.size).word(callStart).word(overflow.size / 4).word(FUEL - fuel);
        reply.append(overflow).append(steps);
    }

    /** Takes a unit of fuel, and says whether the probe belongs in the trace. */
    private boolean burn() {
        if (Thread.currentThread() != worker) {
            if (--strayFuel < 0) {
                throw stop(Outcome.HUNG);
            }
            return false;
        }
        if (initializers > 0) {
            if (--initializerFuel < 0) {
                throw stop(Outcome.HUNG);
            }
            return false;
        }
        if (verdict != null || isMuted && --mutedFuel < 0) {
            throw new Hooks.Halt();
        }
        if (!isMuted && --fuel < 0) {
            throw stop(Outcome.HUNG);
        }
        return !isMuted;
    }

    /** Says whether to write a step, and notes the edge if the trace is full. */
    private boolean hasRoomFor(int edge) {
        if (!burn()) {
            return false;
        }
        if (stepCount < MOST_STEPS) {
            return true;
        }
        if (!overflowed.get(edge) && overflow.size < 4 * MOST_OVERFLOW) {
            overflow.word(edge);
            overflowed.set(edge);
        }
        return false;
    }

    @Override
    public void edge(int edge) {
        if (hasRoomFor(edge)) {
            steps.word(edge << 3 | BARE);
            stepCount++;
        }
    }

    @Override
    public void longs(int edge, long a, long b) {
        numbers(edge, SIGNED, a, b);
    }

    @Override
    public void doubles(int edge, double a, double b) {
        numbers(edge, FLOATING, Double.doubleToLongBits(a), Double.doubleToLongBits(b));
    }

    private void numbers(int edge, int kind, long a, long b) {
        if (hasRoomFor(edge)) {
            int start = steps.size;
            try {
                steps.word(edge << 3 | kind).doubleWord(a).doubleWord(b);
                stepCount++;
            } catch (VirtualMachineError exhausted) {
                steps.size = start;
                throw exhausted;
            }
        }
    }

    @Override
    public void texts(int edge, String a, String b) {
        if (hasRoomFor(edge)) {
            int start = steps.size;
            try {
                steps.word(edge << 3 | TEXTUAL).textStart(a, MOST_TEXT).textStart(b, MOST_TEXT);
                stepCount++;
            } catch (VirtualMachineError exhausted) {
                // The stack can overflow in the middle of a step.
                steps.size = start;
                throw exhausted;
            }
        }
    }

    @Override
    public void tick() {
        burn();
    }

    @Override
    public void raised(Throwable thrown) {
        raised[raisedCount++ & raised.length - 1] = thrown;
    }

    @Override
    public void exit(int status) {
        throw stop(Outcome.EXITED);
    }

    @Override
    boolean sleeping(long millis) {
        if (Thread.currentThread() != worker || initializers > 0) {
            return false;
        }
        if (millis > MOST_SLEEP_MILLIS - slept) {
            throw stop(Outcome.HUNG);
        }
        slept += millis;
        return !world.hasNewThreads();
    }

    @Override
    void initializing() {
        if (Thread.currentThread() == worker && initializers++ == 0) {
            initializerFuel = INITIALIZER_FUEL;
            statics.expectInitializer();
        }
    }

    @Override
    void initialized(Class<?> type) {
        try {
            statics.adopt(type);
        } finally {
            leaveInitializer();
        }
    }

    @Override
    void failedToInitialize(Throwable cause) {
        hasFailedClass = true;
        isPoisoned |= cause instanceof VirtualMachineError;
        leaveInitializer();
    }

    private void leaveInitializer() {
        if (Thread.currentThread() != worker) {
            return;
        }
        try {
            if (initializers == 1) {
                statics.settle();
                world.acceptThreads();
            }
        } finally {
            initializers--;
        }
    }
}
