package pathsmith.runner;

import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.SplittableRandom;
import java.util.UUID;
import java.util.concurrent.ThreadLocalRandom;
import pathsmith.probe.Probe;

/** What edited classes call: a clock that can be moved, and news of exits and static initializers. */
public final class Hooks {
    private static final long MILLION = 1_000_000;
    /** Twelve years. */
    private static final long MOST_SHIFT = 12 * 365 * 86_400_000L;
    private static final int LONGEST_STEP = 2500;
    private static final SplittableRandom CHANCE = new SplittableRandom(1);

    private static Observer observer = new Observer();
    /** These are in milliseconds. */
    private static volatile long shift;

    private static volatile long skipped;
    private static volatile long step;
    private static volatile boolean isPerturbed;
    private static volatile boolean hasVaried;

    /** Hears of what probes cannot tell. */
    static class Observer extends Probe.Listener {
        void initializing() {}

        void initialized(Class<?> type) {}

        void failedToInitialize(Throwable cause) {}

        boolean isInitializing() {
            return false;
        }

        /** Whether what this thread does now is part of what is observed. */
        boolean isTracing() {
            return false;
        }

        /** Says whether the sleep may be only pretended. */
        boolean sleeping(long millis) {
            return false;
        }

        @Override
        public void exit(int status) {
            throw new Halt();
        }
    }

    /** Unwinds code that must not go on. */
    static final class Halt extends Error {
        private static final long serialVersionUID = 1;

        Halt() {
            super(null, null, false, false);
        }
    }

    private Hooks() {}

    static void install(Observer replacement) {
        observer = replacement;
        Probe.listen(replacement);
    }

    /** A perturbed case gets a date and a pace of its own, so that what depends on them differs in repeats. */
    static void resetClock(long leastShift, boolean perturbs) {
        boolean moves = perturbs && CHANCE.nextInt(8) != 0;
        shift = leastShift - skipped + (moves ? CHANCE.nextLong(MOST_SHIFT - leastShift) : 0);
        step = perturbs && CHANCE.nextBoolean() ? 1 + CHANCE.nextInt(LONGEST_STEP) : 0;
        isPerturbed = perturbs;
        hasVaried = false;
    }

    /** Whether the clock or a source of randomness has been read since the clock was reset. */
    static boolean hasVaried() {
        return hasVaried;
    }

    private static long advance() {
        hasVaried = true;
        skipped += step;
        return skipped;
    }

    public static long currentTimeMillis() {
        return System.currentTimeMillis() + shift + advance();
    }

    public static long nanoTime() {
        return System.nanoTime() + advance() * MILLION;
    }

    public static long getNanoTimeAdjustment(long offsetInSeconds) {
        long nanosOfMilli = isPerturbed ? ThreadLocalRandom.current().nextLong(MILLION) : 0;
        return (currentTimeMillis() - 1000 * offsetInSeconds) * MILLION + nanosOfMilli;
    }

    public static void sleep(long millis) throws InterruptedException {
        if (millis > 0 && !Thread.currentThread().isInterrupted() && observer.sleeping(millis)) {
            skipped += millis;
        } else {
            Thread.sleep(millis);
        }
    }

    public static void sleep(long millis, int nanos) throws InterruptedException {
        sleep(millis);
        Thread.sleep(0, nanos);
    }

    /** Perturbed, it often gives an extreme, on which a rare outcome may hang. */
    public static double random() {
        return switch (current().nextInt(isPerturbed ? 8 : 1)) {
            case 1 -> 0;
            case 2 -> Math.nextDown(1.0);
            default -> Math.random();
        };
    }

    public static UUID randomUUID() {
        hasVaried = true;
        return UUID.randomUUID();
    }

    public static ThreadLocalRandom current() {
        hasVaried = true;
        return ThreadLocalRandom.current();
    }

    /** The JDK wants it only to name its cache of fonts, for which no case should be said to use the network. */
    public static InetAddress getLocalHost() throws UnknownHostException {
        if (new Throwable().getStackTrace()[1].getClassName().startsWith("sun.font.")) {
            throw new UnknownHostException();
        }
        return InetAddress.getLocalHost();
    }

    /** Other enums of the JDK may be in tables that were filled before this hook was there. */
    public static int hashOfEnum(Object constant) {
        Class<?> type = constant.getClass();
        boolean isFree = type.getClassLoader() instanceof ProjectLoader || type.getName().startsWith("java.time.");
        return isFree && Machine.isDisguised ? Machine.hash((Enum<?>) constant) : System.identityHashCode(constant);
    }

    public static void exit(int status) {
        observer.exit(status);
    }

    public static void halt(int status) {
        observer.exit(status);
    }

    public static void initializing() {
        observer.initializing();
    }

    public static void initialized(Class<?> type) {
        observer.initialized(type);
    }

    public static Throwable failedToInitialize(Throwable cause) {
        observer.failedToInitialize(cause);
        return cause;
    }
}
