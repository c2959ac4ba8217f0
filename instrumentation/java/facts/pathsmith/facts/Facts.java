package pathsmith.facts;

import com.sun.source.tree.CompilationUnitTree;
import com.sun.source.util.JavacTask;
import java.io.IOException;
import java.io.Writer;
import java.net.URI;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import javax.tools.Diagnostic;
import javax.tools.DiagnosticCollector;
import javax.tools.JavaCompiler;
import javax.tools.JavaFileObject;
import javax.tools.SimpleJavaFileObject;
import javax.tools.StandardJavaFileManager;
import javax.tools.ToolProvider;

/**
 * Compiles the modules of a project, and writes what the compiler knows: {@code table.json}, and for file number
 * n its text as {@code n.txt}, its attributed tree as {@code n.json} and its outline as {@code n.outline.json}.
 */
public final class Facts {
    /** The exit status when the project does not compile. {@code errors.txt} has the module's number, then why. */
    private static final int REJECTED = 3;

    private static final long STACK_BYTES = 512L << 20;

    private final Request request;
    private final TypeTable table;
    private final List<String> packages = new ArrayList<>();
    private final Set<Integer> caught = new TreeSet<>();
    private final Set<Integer> tested = new TreeSet<>();
    private final OutlineSymbols symbols = new OutlineSymbols();
    private int firstFile;

    private Facts(Request request) {
        this.request = request;
        this.table = new TypeTable(request.parameterized);
    }

    public static void main(String[] arguments) throws Exception {
        Request request = new Request(new String(System.in.readAllBytes(), StandardCharsets.UTF_8));
        // Long chains of operators nest deeply.
        Thread worker = new Thread(null, () -> System.exit(new Facts(request).run()), "facts", STACK_BYTES);
        worker.start();
        worker.join();
        System.exit(1);
    }

    private int run() {
        try {
            for (Request.Module module : request.modules) {
                List<String> errors = compile(module);
                if (!errors.isEmpty()) {
                    write("errors.txt", request.modules.indexOf(module) + "\n" + String.join("\n", errors));
                    return REJECTED;
                }
                firstFile += module.files.size();
            }
            JsonObject json = table.toJson().put("packages", packages).put("caught", caught).put("tested", tested);
            write("table.json", json.toString());
            return 0;
        } catch (IOException failure) {
            System.err.println(failure);
            return 1;
        }
    }

    private List<String> compile(Request.Module module) throws IOException {
        List<Source> sources = new ArrayList<>();
        Map<URI, Integer> numbers = new HashMap<>();
        for (Path file : module.files) {
            numbers.put(file.toUri(), sources.size());
            sources.add(new Source(file, module.encoding));
        }
        for (Path file : module.generated) {
            sources.add(new Source(file, module.encoding));
        }
        if (sources.isEmpty()) {
            return List.of();
        }
        JavaCompiler compiler = ToolProvider.getSystemJavaCompiler();
        DiagnosticCollector<JavaFileObject> diagnostics = new DiagnosticCollector<>();
        try (StandardJavaFileManager files = compiler.getStandardFileManager(null, Locale.ROOT, module.encoding)) {
            JavacTask task;
            try {
                task = (JavacTask)
                        compiler.getTask(Writer.nullWriter(), files, diagnostics, module.options, null, sources);
            } catch (IllegalArgumentException refusal) {
                return List.of(refusal.getMessage());
            }
            Iterable<? extends CompilationUnitTree> units = task.parse();
            task.analyze();
            if (!errors(diagnostics).isEmpty()) {
                return errors(diagnostics);
            }
            table.use(task);
            Usage usage = new Usage(task);
            for (CompilationUnitTree unit : units) {
                Integer number = numbers.get(unit.getSourceFile().toUri());
                if (number != null) {
                    String text = sources.get(number).text;
                    packages.add(unit.getPackageName() == null ? "" : unit.getPackageName().toString());
                    usage.scan(unit, firstFile + number);
                    write(firstFile + number + ".txt", text);
                    write(firstFile + number + ".json", Trees.write(task, table, unit));
                    write(firstFile + number + ".outline.json", Outline.write(task, symbols, unit, text));
                }
            }
            usage.caught.forEach(type -> caught.add(table.classId(type)));
            usage.tested.forEach(type -> tested.add(table.classId(type)));
            new Members(task, table, usage).describeAll(request);
            // Generating code rewrites the trees, so it comes last.
            task.generate();
        }
        return errors(diagnostics);
    }

    private void write(String name, CharSequence text) throws IOException {
        Files.write(request.output.resolve(name), text.toString().getBytes(StandardCharsets.UTF_8));
    }

    private static List<String> errors(DiagnosticCollector<JavaFileObject> diagnostics) {
        return diagnostics.getDiagnostics().stream()
                .filter(it -> it.getKind() == Diagnostic.Kind.ERROR)
                .map(it -> (it.getSource() == null ? "" : it.getSource().getName() + ":" + it.getLineNumber() + ": ")
                        + it.getMessage(Locale.ROOT).replaceAll("\\s*\\R\\s*", "; "))
                .toList();
    }

    /** A file, decoded once, without its byte order mark. */
    private static final class Source extends SimpleJavaFileObject {
        final String text;

        Source(Path path, Charset encoding) throws IOException {
            super(path.toUri(), Kind.SOURCE);
            byte[] bytes = Files.readAllBytes(path);
            String unicode = new String(bytes, StandardCharsets.UTF_8);
            text = unicode.startsWith("\uFEFF") ? unicode.substring(1) : new String(bytes, encoding);
        }

        @Override
        public CharSequence getCharContent(boolean ignoreEncodingErrors) {
            return text;
        }
    }
}
