package pathsmith.verify;

import java.io.InputStream;
import java.io.PrintStream;
import java.util.Locale;
import java.util.Map;
import java.util.Properties;
import java.util.TimeZone;

/** What all the tests in a JVM share, as it was before one of them. */
final class SharedState {
    private final Locale locale = Locale.getDefault();
    private final TimeZone zone = TimeZone.getDefault();
    private final Properties properties = (Properties) System.getProperties().clone();
    private final PrintStream out = System.out;
    private final PrintStream err = System.err;
    private final WatchedInput in = new WatchedInput();

    SharedState() {
        System.setIn(in);
    }

    /** Puts everything back, and says what the test did that would upset others, or gives null. */
    String restore() {
        String harm = Thread.interrupted() ? "leaves its thread interrupted" : null;
        if (in.wasRead) {
            harm = "reads standard input";
        }
        if (System.in != in || System.out != out || System.err != err) {
            harm = "replaces a standard stream";
            System.setOut(out);
            System.setErr(err);
        }
        if (!Locale.getDefault().equals(locale) || !TimeZone.getDefault().equals(zone)) {
            harm = "changes the default locale or time zone";
            Locale.setDefault(locale);
            TimeZone.setDefault(zone);
        }
        // The JDK adds properties of its own as its parts start, so only changes count.
        for (Map.Entry<Object, Object> entry : properties.entrySet()) {
            if (!entry.getValue().equals(System.getProperties().get(entry.getKey()))) {
                harm = "changes the system property " + entry.getKey();
                System.getProperties().put(entry.getKey(), entry.getValue());
            }
        }
        return harm;
    }

    /** Under Surefire, standard input carries Maven's commands, and a test that reads it hangs. */
    private static final class WatchedInput extends InputStream {
        private volatile boolean wasRead;

        @Override
        public int read() {
            wasRead = true;
            return -1;
        }
    }
}
