package pathsmith.facts;

import java.nio.charset.Charset;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** What to compile. It arrives as names and values in turn, each ended by a zero byte. */
final class Request {
    /** The directory for the table, and for each file's text and tree. */
    Path output;
    /** The classes whose type arguments are kept. */
    final Set<String> parameterized = new HashSet<>();
    /** Library classes that the table must name. */
    final List<String> named = new ArrayList<>();
    /** Library classes that the table must give with their members. */
    final List<String> described = new ArrayList<>();

    final List<Module> modules = new ArrayList<>();

    static final class Module {
        Charset encoding;
        final List<String> options = new ArrayList<>();
        /** They are numbered through all modules. */
        final List<Path> files = new ArrayList<>();
        /** Compiled, but not reported on. */
        final List<Path> generated = new ArrayList<>();
    }

    Request(String text) {
        String[] words = text.split("\0", -1);
        Module module = new Module();
        for (int at = 0; at + 1 < words.length; at += 2) {
            String value = words[at + 1];
            switch (words[at]) {
                case "output" -> output = Path.of(value);
                case "parameterized" -> parameterized.add(value);
                case "named" -> named.add(value);
                case "described" -> described.add(value);
                case "module" -> {
                    module = new Module();
                    module.encoding = Charset.forName(value);
                    modules.add(module);
                }
                case "option" -> module.options.add(value);
                case "file" -> module.files.add(Path.of(value));
                case "generated" -> module.generated.add(Path.of(value));
                default -> throw new IllegalArgumentException(words[at]);
            }
        }
    }
}
