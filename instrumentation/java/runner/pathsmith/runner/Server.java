package pathsmith.runner;

import java.io.IOException;
import java.io.PrintStream;
import java.io.RandomAccessFile;
import java.lang.reflect.Field;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;

/**
 * Runs cases on a project's probed classes, with no compile between them.
 *
 * <p>Its arguments are the file of a {@link Catalog}, a file that holds the class path, a directory for
 * the cases' own files, and the least number of milliseconds by which to move the clock.
 */
public final class Server implements Runnable {
    /** The layout of the shared memory, as in crates/driver/src/process.rs. */
    private static final int REQUEST_BYTES = 0;

    private static final int FINISHED = 4;
    private static final int REPLY_BYTES = 8;
    private static final int SPENT = 16;
    private static final int REQUEST_AT = 1 << 20;
    private static final int REPLY_AT = 5 << 20;
    /** More than the reply to one case can take. */
    private static final int REPLY_ROOM = 8 << 20;
    /** A request starts with 0 for cases to trace, or else with one of these, as in crates/driver/src/runner.rs. */
    private static final int FULL_CASES = 1;

    private static final int NEXT_PACKAGE = 2;

    /** Under half of a test's, which must hold JUnit's frames and those that a coverage agent enlarges. */
    private static final long STACK_BYTES = 400 << 10;
    /** How long a case's threads may idle before they count as left behind. */
    private static final int TRACE_SETTLING_MILLIS = 2;

    private static final int FULL_SETTLING_MILLIS = 20;
    /** How the flag before a reply's effects says that the case read the clock, drew a random number or counted. */
    private static final int VARYING_EFFECTS = 2;

    private final ByteBuffer memory = Agent.sharedMemory("PATHSMITH_MEMORY");
    private final RandomAccessFile requests = Agent.inherited("PATHSMITH_REQUESTS");
    private final RandomAccessFile replies = Agent.inherited("PATHSMITH_REPLIES");
    private final Out reply = new Out();
    private final Out effects = new Out();
    private final Thread worker;
    private final Stage stage;
    private final Watchdog watchdog;
    private final long leastShift;

    private Server(String[] args) throws IOException, ReflectiveOperationException {
        ProjectLoader loader = new ProjectLoader(Files.readString(Path.of(args[1])));
        leastShift = Long.parseLong(args[3]);
        Machine.disguise(leastShift != 0);
        // Names that differ from place to place expose results that show them.
        ThreadGroup group = new ThreadGroup("cases-" + leastShift);
        worker = new Thread(group, this, "worker-" + leastShift, STACK_BYTES);
        worker.setContextClassLoader(loader);
        Catalog catalog = new Catalog(new In(Files.readAllBytes(Path.of(args[0]))), loader);
        Statics statics = new Statics(catalog);
        World world = new World(group, Path.of(args[2]));
        world.tracer = new Tracer(worker, statics, world);
        stage = new Stage(catalog, world.tracer, statics, world);
        watchdog = new Watchdog(worker, stage);
        Hooks.install(world.tracer);
    }

    public static void main(String[] args) {
        PrintStream log = System.err;
        try {
            Server server = new Server(args);
            server.worker.setUncaughtExceptionHandler((thread, thrown) -> server.watchdog.giveUp(thrown, log));
            server.worker.start();
            server.watchdog.watch();
        } catch (Throwable thrown) {
            Watchdog.crash(thrown, log);
        }
    }

    @Override
    public void run() {
        try {
            stage.world().acceptThreads();
            stage.world().restore(0);
            for (replies.write(0); requests.read() >= 0; replies.write(0)) {
                answerRequest();
            }
            Agent.halt(0);
        } catch (IOException | IllegalAccessException cause) {
            throw new IllegalStateException(cause);
        }
    }

    /** Stops early when the replies fill their room or the process is spent. */
    private void answerRequest() throws IllegalAccessException {
        byte[] bytes = new byte[memory.getInt(REQUEST_BYTES)];
        memory.get(REQUEST_AT, bytes);
        In request = new In(bytes);
        int kind = request.number();
        if (kind == NEXT_PACKAGE) {
            stage.catalog().enterPackage(request);
            // The JVM never tries an initializer again, and this package's cases deserve a try of their own.
            memory.putInt(SPENT, stage.tracer().hasFailedClass ? 1 : 0);
            return;
        }
        boolean full = kind == FULL_CASES;
        int finished = 0;
        int at = REPLY_AT;
        while (request.hasMore() && memory.getInt(SPENT) == 0 && memory.capacity() - at >= REPLY_ROOM) {
            byte[] encoding = request.bytes();
            Mutants.begin(request.number(), stage.tracer());
            answer(encoding, full);
            Mutants.end(reply);
            memory.put(at, reply.data, 0, reply.size);
            at += reply.size;
            memory.putInt(REPLY_BYTES, at - REPLY_AT).putInt(FINISHED, ++finished);
            if (stage.tracer().isPoisoned || stage.world().isCrowded || full && watchdog.hasUsedForce) {
                memory.putInt(SPENT, 1);
            }
        }
    }

    private void answer(byte[] encoding, boolean full) throws IllegalAccessException {
        Tracer tracer = stage.tracer();
        if (full) {
            stage.statics().restoreIfUnchecked();
        }
        Run run = new Run(stage, encoding, full);
        Hooks.resetClock(leastShift, full);
        stage.statics().counters.reset(full);
        tracer.begin();
        watchdog.begin(full);
        // Stacks that differ from place to place expose results that show them.
        Outcome outcome = leastShift == 0 ? run.execute() : executeDeeper(run);
        boolean hasVaried = Hooks.hasVaried() || full && stage.statics().counters.haveMoved();
        effects.size = 0;
        if (full && outcome.hasEffects() && tracer.verdict() == null) {
            try {
                run.writeEffects(effects);
            } catch (OutOfMemoryError exhausted) {
                tracer.stop(Outcome.OUT_OF_MEMORY);
            } catch (Error thrown) {
                tracer.stop(Thrown.inSetup(thrown, stage));
            }
        }
        Frameworks.clearThread(stage.catalog().loader);
        watchdog.end();
        String harm = stage.world().restore(full ? FULL_SETTLING_MILLIS : TRACE_SETTLING_MILLIS);
        Outcome verdict = tracer.takeVerdict();
        outcome = verdict != null ? verdict : harm != null ? Outcome.unsafe(harm) : outcome;
        run.putGlobalsBack();
        tracer.refuel();
        if (full && outcome.hasEffects()) {
            outcome = writeDirtied(stage.statics().restoreAll(run.inputs()), outcome);
        } else {
            stage.statics().restoreCheaply();
        }
        reply.size = 0;
        tracer.writeTo(reply.number(outcome.end().ordinal()).text(outcome.message()));
        if (full && outcome.hasEffects()) {
            reply.number(hasVaried ? VARYING_EFFECTS : 1).append(effects);
        } else {
            reply.number(0);
        }
    }

    private static Outcome executeDeeper(Run run) {
        return run.execute();
    }

    /** A field that the program does not have cannot be reported as a global. */
    private Outcome writeDirtied(Set<Field> dirtied, Outcome outcome) {
        effects.number(dirtied.size());
        for (Field field : dirtied) {
            Integer id = stage.catalog().globalId(field);
            if (id == null) {
                return Outcome.unsafe("change " + field.getDeclaringClass().getName() + "." + field.getName());
            }
            effects.number(id);
        }
        return outcome;
    }
}
