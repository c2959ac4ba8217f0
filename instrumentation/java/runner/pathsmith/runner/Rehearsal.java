package pathsmith.runner;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;

/**
 * Runs one handwritten test again and again, with statements that were put into it switched on.
 *
 * <p>Its arguments are a file that holds the class path of the test libraries, which are loaded once, a directory,
 * and how many days the clock is ahead. It waits for a file {@code take} there, whose lines are the rest of the
 * class path, the class, the method, the switches, the observers, a mutant's number and how often to run. It
 * answers in {@code journal}.
 */
public final class Rehearsal extends TestObserver {
    private static final long PAUSE_MILLIS = 3;
    private static final long DAY_MILLIS = 86_400_000L;
    private static final int LONGEST_COMPLAINT = 600;

    private static Path journal;

    private Rehearsal() {}

    public static void main(String[] args) throws Exception {
        ClassLoader libraries = new ProjectLoader(Files.readString(Path.of(args[0])));
        Path take = Path.of(args[1], "take");
        journal = Path.of(args[1], "journal");
        Rehearsal rehearsal = new Rehearsal();
        Hooks.install(rehearsal);
        Hooks.resetClock(Long.parseLong(args[2]) * DAY_MILLIS, false);
        while (true) {
            while (!Files.exists(take)) {
                Thread.sleep(PAUSE_MILLIS);
            }
            List<String> lines = Files.readAllLines(take);
            Files.delete(take);
            rehearsal.perform(lines, libraries);
            // A test may leave its thread interrupted.
            Thread.interrupted();
            write("done\n");
        }
    }

    /** The project is loaded afresh, so that no mutant leaves its mark on the next. */
    private void perform(List<String> take, ClassLoader libraries) throws IOException {
        Witness.begin(take.get(3), take.get(4));
        Mutants.begin(Integer.parseInt(take.get(5)), this);
        try (ProjectLoader loader = new ProjectLoader(take.get(0), libraries)) {
            Thread.currentThread().setContextClassLoader(loader);
            for (int time = Integer.parseInt(take.get(6)); time > 0; time--) {
                OneTest.run(Class.forName(take.get(1), false, loader), take.get(2));
            }
        } catch (Throwable failure) {
            String said = String.valueOf(failure).replaceAll("\\s+", " ");
            write("failure\t" + said.substring(0, Math.min(said.length(), LONGEST_COMPLAINT)) + "\n");
        }
        for (int hit : Mutants.end()) {
            write("hit\t" + hit + "\n");
        }
    }

    static synchronized void write(String lines) {
        try {
            Files.write(journal, lines.getBytes(StandardCharsets.UTF_8), StandardOpenOption.APPEND);
        } catch (IOException cause) {
            throw new UncheckedIOException(cause);
        }
    }

    @Override
    public boolean decide(int id, boolean outcome, boolean isTie) {
        return Mutants.decide(id, outcome, isTie);
    }

    @Override
    boolean isTracing() {
        return !isInitializing();
    }
}
