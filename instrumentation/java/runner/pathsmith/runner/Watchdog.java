package pathsmith.runner;

import com.sun.management.ThreadMXBean;
import java.io.PrintStream;
import java.lang.management.ClassLoadingMXBean;
import java.lang.management.ManagementFactory;
import java.util.concurrent.locks.LockSupport;

/** Ends the cases that fuel cannot: those that block, or that spend their time or memory in a library. */
final class Watchdog {
    /** The JVM's exit codes, as crates/lang-java/src/run/host.rs reads them. */
    private static final int HUNG = 97;

    private static final int OUT_OF_MEMORY = 98;
    private static final int CRASHED = 99;

    private static final long TICK_NANOS = 2_000_000;
    private static final int TICKS_BEFORE_REST = 50;
    /** The search must not linger, while a case that it has chosen must not be lost to chance. */
    private static final int TRACE_IDLE_TICKS = 3;

    private static final int FULL_IDLE_TICKS = 75;
    /** For a static initializer, a wait for a busy thread, and a wait in native code. */
    private static final int LONG_IDLE_TICKS = 500;
    /** What a case gets, after it has been told to stop, before it is forced and before the JVM is given up. */
    private static final int FORCE_TICKS = 3;

    private static final int GRACE_TICKS = 40;

    private static final long TRACE_CPU_NANOS = 120_000_000;
    private static final long FULL_CPU_NANOS = 1_000_000_000;
    private static final long WARMING_CPU_NANOS = 10_000_000_000L;
    private static final long MOST_ALLOCATED = 96 << 20;

    /** Whether a case has been stopped at an arbitrary point, which may have left a library in disorder. */
    volatile boolean hasUsedForce;

    private final ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    private final ClassLoadingMXBean classes = ManagementFactory.getClassLoadingMXBean();
    private final Thread self = Thread.currentThread();
    private final Thread worker;
    private final Stage stage;

    /** Odd while a case runs. The lock guards its changes, so that no blow lands on the next case. */
    private volatile int turn;

    private volatile boolean isResting;
    private boolean full;
    private long allocatedAtStart;

    Watchdog(Thread worker, Stage stage) {
        this.worker = worker;
        this.stage = stage;
    }

    synchronized void begin(boolean isFull) {
        full = isFull;
        allocatedAtStart = threads.getCurrentThreadAllocatedBytes();
        turn++;
        if (isResting) {
            LockSupport.unpark(self);
        }
    }

    synchronized void end() {
        turn++;
        if (threads.getCurrentThreadAllocatedBytes() - allocatedAtStart > MOST_ALLOCATED) {
            stage.tracer().stop(Outcome.OUT_OF_MEMORY);
        }
    }

    void watch() {
        Sighting sighting = null;
        for (int seen = 0, ticks = 0; ; ticks++) {
            LockSupport.parkNanos(TICK_NANOS);
            if (turn != seen) {
                seen = turn;
                ticks = 0;
                sighting = null;
            } else if (seen % 2 != 0) {
                sighting = sighting == null ? new Sighting(seen) : sighting;
                sighting.inspect();
            } else if (ticks > TICKS_BEFORE_REST) {
                isResting = true;
                if (turn == seen) {
                    LockSupport.park();
                }
                isResting = false;
            }
        }
    }

    /** The worker has died outside a case's own code. */
    void giveUp(Throwable thrown, PrintStream log) {
        if (thrown instanceof OutOfMemoryError) {
            Agent.halt(OUT_OF_MEMORY);
        } else if (stage.tracer().verdict() != null) {
            Agent.halt(HUNG);
        }
        crash(thrown, log);
    }

    static void crash(Throwable thrown, PrintStream log) {
        thrown.printStackTrace(log);
        Agent.halt(CRASHED);
    }

    /** A case that has lasted more than a tick. */
    private final class Sighting {
        private final int seen;
        private final long firstCpu = cpu();
        private long lastCpu = firstCpu;
        /** When it last loaded a class or ran an initializer, which only a first use pays for. */
        private long warmedAt = firstCpu;

        private long loaded = classes.getTotalLoadedClassCount();
        private int idleTicks;
        private int ticksSinceStop = -1;
        private boolean isForced;

        Sighting(int seen) {
            this.seen = seen;
        }

        @SuppressWarnings("deprecation")
        private long cpu() {
            return threads.getThreadCpuTime(worker.getId());
        }

        void inspect() {
            long cpu = cpu();
            boolean isWaiting = !World.isBusy(worker);
            idleTicks = isWaiting || cpu == lastCpu ? idleTicks + 1 : 0;
            lastCpu = cpu;
            if (ticksSinceStop >= 0) {
                // A thread that waits only for a processor has not had its chance.
                ticksSinceStop += isWaiting || idleTicks == 0 || idleTicks > LONG_IDLE_TICKS ? 1 : 0;
                insist(isWaiting);
                return;
            }
            boolean isInitializing = stage.tracer().isInitializing();
            long allowance = full ? FULL_CPU_NANOS : TRACE_CPU_NANOS;
            if (loaded != classes.getTotalLoadedClassCount() || cpu - warmedAt > allowance && isWarming()) {
                loaded = classes.getTotalLoadedClassCount();
                warmedAt = cpu;
            }
            boolean isStalled = isWaiting && !isInitializing && idleTicks > (full ? FULL_IDLE_TICKS : TRACE_IDLE_TICKS);
            if (isStalled && stage.world().threads().stream().noneMatch(World::isBusy)
                    || idleTicks > LONG_IDLE_TICKS * (isWaiting ? 1 : 3)
                    || cpu - warmedAt > allowance
                    || cpu - firstCpu > WARMING_CPU_NANOS) {
                ticksSinceStop = 0;
                insist(isWaiting);
            }
        }

        private boolean isWarming() {
            for (StackTraceElement frame : worker.getStackTrace()) {
                String type = frame.getClassName();
                boolean isNativeStart =
                        frame.isNativeMethod() && (type.startsWith("sun.font.") || type.contains("Font"));
                if (isNativeStart || frame.getMethodName().equals("<clinit>") || type.endsWith("ClassLoader")) {
                    return true;
                }
            }
            return false;
        }

        /** Asks, then forces where the JDK still can, then gives up. */
        private void insist(boolean isWaiting) {
            synchronized (Watchdog.this) {
                if (turn != seen) {
                    return;
                }
                stage.tracer().stop(Outcome.HUNG);
                if (isWaiting) {
                    worker.interrupt();
                }
                if (ticksSinceStop >= FORCE_TICKS && !isForced) {
                    isForced = true;
                    force();
                }
                if (ticksSinceStop > GRACE_TICKS) {
                    Agent.halt(HUNG);
                }
            }
        }
    }

    /** From JDK 20 on, it does nothing. */
    private void force() {
        try {
            hasUsedForce = true;
            Thread.class.getMethod("stop").invoke(worker);
        } catch (ReflectiveOperationException unsupported) {
            hasUsedForce = false;
        }
    }
}
