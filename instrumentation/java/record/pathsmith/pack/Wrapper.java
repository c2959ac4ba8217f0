package pathsmith.pack;

import com.sun.source.tree.ClassTree;
import com.sun.source.tree.CompilationUnitTree;
import com.sun.source.tree.LambdaExpressionTree;
import com.sun.source.tree.MethodTree;
import com.sun.source.tree.PrimitiveTypeTree;
import com.sun.source.tree.ReturnTree;
import com.sun.source.tree.StatementTree;
import com.sun.source.tree.Tree;
import com.sun.source.util.JavacTask;
import com.sun.source.util.SourcePositions;
import com.sun.source.util.TreeScanner;
import com.sun.source.util.Trees;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import javax.lang.model.type.TypeKind;
import javax.tools.JavaCompiler;
import javax.tools.StandardJavaFileManager;
import javax.tools.ToolProvider;
import pathsmith.record.Table;

/**
 * Makes the recorded methods of probed sources report how they start and end. No edit adds a line or a member.
 * The scanner's argument says whether a {@code return} gives the result of a recorded method.
 */
public final class Wrapper extends TreeScanner<Void, Boolean> {
    private static final String RECORDER = "pathsmith.record.Recorder";

    private final Table table;
    /** The functions' numbers, by the probe that starts each. */
    private final Map<String, Integer> entries = new HashMap<>();
    private final SourcePositions positions;
    private final TreeMap<Integer, String> insertions = new TreeMap<>();
    private CompilationUnitTree unit;
    private String text;

    private Wrapper(Table table, SourcePositions positions) {
        this.table = table;
        this.positions = positions;
        for (int id = 0; id < table.functions.size(); id++) {
            entries.put("pathsmith.probe.Probe.mark(" + table.functions.get(id).entry + ");", id);
        }
    }

    /** Takes the table, a directory whose files it changes in place, and javac's options. */
    public static void main(String[] arguments) throws IOException {
        JavaCompiler compiler = ToolProvider.getSystemJavaCompiler();
        try (InputStream table = Files.newInputStream(Path.of(arguments[0]));
                Stream<Path> files = Files.walk(Path.of(arguments[1]));
                StandardJavaFileManager manager = compiler.getStandardFileManager(null, null, StandardCharsets.UTF_8)) {
            var sources = manager.getJavaFileObjectsFromPaths(files.filter(Files::isRegularFile).toList());
            List<String> options = List.of(arguments).subList(2, arguments.length);
            // A file that does not parse is reported when it is compiled.
            JavacTask task = (JavacTask) compiler.getTask(null, manager, ignored -> {}, options, null, sources);
            Wrapper wrapper = new Wrapper(new Table(table), Trees.instance(task).getSourcePositions());
            for (CompilationUnitTree unit : task.parse()) {
                wrapper.rewrite(unit, manager.asPath(unit.getSourceFile()));
            }
        }
    }

    private void rewrite(CompilationUnitTree parsed, Path file) throws IOException {
        unit = parsed;
        text = Files.readString(file);
        insertions.clear();
        scan(unit, false);
        StringBuilder edited = new StringBuilder(text);
        insertions.descendingMap().forEach(edited::insert);
        Files.writeString(file, edited);
    }

    @Override
    public Void visitMethod(MethodTree method, Boolean outer) {
        List<? extends StatementTree> statements = method.getBody() == null ? List.of() : method.getBody().getStatements();
        for (StatementTree statement : statements) {
            Integer id = end(statement) < 0 ? null : entries.get(text.substring(start(statement), end(statement)));
            if (id != null) {
                wrap(method, id, start(statement));
                return super.visitMethod(method, true);
            }
        }
        return super.visitMethod(method, false);
    }

    private void wrap(MethodTree method, int id, int start) {
        Table.Function function = table.functions.get(id);
        List<String> values = new ArrayList<>();
        function.receiver.forEach(receiver -> values.add("this"));
        function.parameters.forEach(parameter -> values.add(parameter.name));
        function.globals.forEach(global -> values.add(global.name.replaceFirst("^\\.", "")));
        Tree type = method.getReturnType();
        TypeKind kind = type instanceof PrimitiveTypeTree primitive ? primitive.getPrimitiveTypeKind() : TypeKind.DECLARED;
        boolean hasResult = type != null && kind != TypeKind.VOID;
        String zero = kind == TypeKind.BOOLEAN ? "false" : kind.isPrimitive() ? "0" : "null";
        insertions.put(start, "final pathsmith.record.Call $call = " + RECORDER + ".wants(" + id + ") ? "
                + RECORDER + ".enter(" + id + ", new java.lang.Object[] {" + String.join(", ", values) + "}) : null; "
                + (hasResult ? type + " $result = " + zero + "; " : "")
                + "java.lang.Throwable $thrown = null; try { ");
        // The compiler knows that a final parameter holds only what the body can throw.
        insertions.put(end(method.getBody()) - 1,
                "} catch (final java.lang.Throwable $caught) { $thrown = $caught; throw $caught; } finally { "
                + "if ($call != null) " + RECORDER + ".exit($call, " + (hasResult ? "$result" : "null") + ", $thrown); }");
    }

    /** An assignment converts its value just as the statement does. */
    @Override
    public Void visitReturn(ReturnTree statement, Boolean isRecorded) {
        if (isRecorded && statement.getExpression() != null) {
            insertions.put(start(statement.getExpression()), " $result = ");
        }
        return super.visitReturn(statement, isRecorded);
    }

    @Override
    public Void visitLambdaExpression(LambdaExpressionTree lambda, Boolean outer) {
        return super.visitLambdaExpression(lambda, false);
    }

    @Override
    public Void visitClass(ClassTree declaration, Boolean outer) {
        return super.visitClass(declaration, false);
    }

    private int start(Tree tree) {
        return (int) positions.getStartPosition(unit, tree);
    }

    private int end(Tree tree) {
        return (int) positions.getEndPosition(unit, tree);
    }
}
