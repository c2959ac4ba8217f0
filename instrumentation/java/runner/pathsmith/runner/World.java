package pathsmith.runner;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.TimeZone;
import java.util.concurrent.ForkJoinWorkerThread;
import java.util.regex.Pattern;

/** What all the tests in a JVM share: its defaults, standard streams, threads and files. */
final class World {
    private static final int MOST_OUTPUT = 128 << 10;
    private static final int MOST_TEXT = 8 << 10;
    private static final int MOST_THREADS = 64;
    private static final int BUSY_PATIENCE_MILLIS = 100;

    /** Stops the case on a harm that cannot wait for its end. */
    Tracer tracer;
    /** Whether threads that cannot be stopped have made this JVM unfit. */
    boolean isCrowded;

    private final ThreadGroup group;
    private final Path files;
    private final Set<Thread> knownThreads = new HashSet<>();
    private final Locale locale = Locale.getDefault();
    private final Locale formatLocale = Locale.getDefault(Locale.Category.FORMAT);
    private final Locale displayLocale = Locale.getDefault(Locale.Category.DISPLAY);
    private final TimeZone zone = TimeZone.getDefault();
    private final Properties properties = System.getProperties();
    private final Properties savedProperties = (Properties) properties.clone();
    private PrintStream out;
    private final InputStream in = new Input();
    private int threadCount;
    private int printed;
    private boolean hasFiles;

    World(ThreadGroup group, Path files) {
        this.group = group;
        this.files = files;
        installStreams();
    }

    private void installStreams() {
        out = new Console();
        System.setOut(out);
        System.setErr(out);
        System.setIn(in);
    }

    /** A path in the case's own directory. There is a file at it if it has content. */
    String temporaryFile(String name, byte[] content) throws IOException {
        Path path = files.resolve("case").resolve(name);
        hasFiles = true;
        Files.createDirectories(path.getParent());
        if (content != null) {
            Files.write(path, content);
        }
        return path.toString();
    }

    void deleteFiles() {
        if (hasFiles) {
            hasFiles = false;
            delete(files.resolve("case").toFile());
        }
    }

    private static void delete(File file) {
        File[] entries = Files.isSymbolicLink(file.toPath()) ? null : file.listFiles();
        for (int i = 0; entries != null && i < entries.length; i++) {
            delete(entries[i]);
        }
        file.delete();
    }

    /** False for text that is too long, or that shows an object's identity, the JDK's insides or the case's directory. */
    boolean isSayable(CharSequence characters) {
        if (characters.length() > MOST_TEXT) {
            return false;
        }
        String text = characters.toString();
        if (text.contains("sun.java2d.") || text.contains("sun.reflect.") || text.contains("jdk.internal.")) {
            return false;
        }
        boolean mayShowIdentity = text.indexOf('@') >= 0 || text.indexOf('$') >= 0 || text.contains("Mock for ");
        return !text.contains(files.toString()) && !(mayShowIdentity && Identity.SIGNS.matcher(text).find());
    }

    private static final class Identity {
        static final Pattern SIGNS =
                Pattern.compile("[\\w;$]@[0-9a-f]{5,8}\\b(?!\\.\\w)|\\$\\$Lambda|\\$Proxy\\d|Mock for ");
    }

    /** Puts everything back, and says what the case did that would upset other tests, or gives null. */
    String restore(int patienceMillis) {
        String harm = Thread.interrupted() ? "leave its thread interrupted" : null;
        printed = 0;
        if (hasNewThreads() && !settleThreads(patienceMillis)) {
            harm = "leave a thread running";
        }
        if (System.out != out || System.err != out || System.in != in) {
            harm = "replace a standard stream";
            installStreams();
        }
        if (!Locale.getDefault().equals(locale)
                || !Locale.getDefault(Locale.Category.FORMAT).equals(formatLocale)
                || !Locale.getDefault(Locale.Category.DISPLAY).equals(displayLocale)) {
            harm = "change the default locale";
            Locale.setDefault(locale);
            Locale.setDefault(Locale.Category.FORMAT, formatLocale);
            Locale.setDefault(Locale.Category.DISPLAY, displayLocale);
        }
        if (!TimeZone.getDefault().equals(zone)) {
            harm = "change the default time zone";
            TimeZone.setDefault(zone);
        }
        if ((System.getProperties() != properties || !savedProperties.equals(properties)) && restoreProperties()) {
            harm = "change a system property";
        }
        deleteFiles();
        return harm;
    }

    /** Says whether any had changed. Those that the JDK adds as its parts start are kept, and do not count. */
    private boolean restoreProperties() {
        for (Map.Entry<Object, Object> entry : properties.entrySet()) {
            if (String.valueOf(entry.getKey()).matches("(sun|jdk|java|awt)\\..*")) {
                savedProperties.putIfAbsent(entry.getKey(), entry.getValue());
            }
        }
        boolean hasChanged = System.getProperties() != properties || !savedProperties.equals(properties);
        System.setProperties(properties);
        properties.keySet().retainAll(savedProperties.keySet());
        properties.putAll(savedProperties);
        return hasChanged;
    }

    boolean hasNewThreads() {
        return group.activeCount() != threadCount;
    }

    /** Takes the threads that there are now to be no case's doing. */
    void acceptThreads() {
        if (hasNewThreads()) {
            knownThreads.clear();
            knownThreads.addAll(threads());
            threadCount = knownThreads.size();
        }
    }

    List<Thread> threads() {
        Thread[] threads = new Thread[group.activeCount() + 8];
        return new ArrayList<>(List.of(Arrays.copyOf(threads, group.enumerate(threads))));
    }

    /** Gives new threads the chance to end, and says whether all have that would outlast a test. */
    private boolean settleThreads(int patienceMillis) {
        List<Thread> strays = threads();
        strays.removeIf(thread -> knownThreads.contains(thread) || thread instanceof ForkJoinWorkerThread);
        await(strays, patienceMillis);
        boolean areHarmless = strays.stream().allMatch(thread -> thread.isDaemon() && !isBusy(thread));
        strays.forEach(Thread::interrupt);
        await(strays, 1);
        isCrowded |= strays.stream().anyMatch(World::isBusy) || group.activeCount() > MOST_THREADS;
        threadCount = -1;
        acceptThreads();
        return areHarmless;
    }

    /** Drops the threads that end. Time in which one is busy counts apart, as the machine may be slow. */
    private static void await(List<Thread> threads, int patienceMillis) {
        int busyPatience = BUSY_PATIENCE_MILLIS;
        threads.removeIf(thread -> !thread.isAlive());
        while (!threads.isEmpty()
                && (threads.stream().anyMatch(World::isBusy) ? busyPatience-- : patienceMillis--) > 0) {
            try {
                threads.get(0).join(1);
            } catch (InterruptedException interrupted) {
                return;
            }
            threads.removeIf(thread -> !thread.isAlive());
        }
    }

    static boolean isBusy(Thread thread) {
        return thread.getState() == Thread.State.RUNNABLE;
    }

    /** Under Surefire, standard input carries its own commands. */
    private final class Input extends InputStream {
        @Override
        public int read() {
            throw tracer.stop(Outcome.unsafe("read standard input"));
        }

        @Override
        public void close() {
            read();
        }
    }

    private final class Console extends PrintStream {
        Console() {
            super(new Drain());
        }

        @Override
        public void close() {
            throw tracer.stop(Outcome.unsafe("close a standard stream"));
        }
    }

    private final class Drain extends OutputStream {
        @Override
        public void write(int unused) {
            write(null, 0, 1);
        }

        @Override
        public void write(byte[] bytes, int offset, int length) {
            printed += length;
            if (printed > MOST_OUTPUT && !tracer.isInitializing()) {
                // The next probe throws. From here, that would leave the stream half flushed.
                printed = 0;
                tracer.stop(Outcome.unsafe("print more than 128 KiB"));
            }
        }
    }
}
