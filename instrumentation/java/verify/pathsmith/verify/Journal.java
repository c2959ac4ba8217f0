package pathsmith.verify;

import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.util.StringJoiner;

/** Lines of tab-separated fields, appended at once, so that they outlast a test that ends the JVM. */
final class Journal {
    private static final int LONGEST_FIELD = 600;

    private final OutputStream out;

    Journal(File file) throws IOException {
        out = new FileOutputStream(file, true);
    }

    void write(Object... fields) throws IOException {
        StringJoiner line = new StringJoiner("\t", "", "\n");
        for (Object field : fields) {
            String text = String.valueOf(field);
            text = text.substring(0, Math.min(text.length(), LONGEST_FIELD));
            line.add(text.replace('\t', ' ').replace('\n', ' ').replace('\r', ' '));
        }
        out.write(line.toString().getBytes(StandardCharsets.UTF_8));
    }
}
