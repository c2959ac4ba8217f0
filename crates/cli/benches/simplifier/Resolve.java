import com.sun.source.tree.CompilationUnitTree;
import com.sun.source.tree.IdentifierTree;
import com.sun.source.tree.LabeledStatementTree;
import com.sun.source.tree.MemberReferenceTree;
import com.sun.source.tree.MemberSelectTree;
import com.sun.source.tree.Tree;
import com.sun.source.util.JavacTask;
import com.sun.source.util.TreePath;
import com.sun.source.util.TreePathScanner;
import com.sun.source.util.Trees;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import javax.lang.model.element.Element;
import javax.lang.model.element.PackageElement;
import javax.tools.JavaCompiler;
import javax.tools.ToolProvider;

/**
 * Prints the names that a project declares, and the places where a name means something that it does not declare.
 * The arguments are each file's package and path. It shares nothing with the facts program.
 */
public final class Resolve {
    public static void main(String[] arguments) throws Exception {
        List<String> paths = new ArrayList<>();
        Set<String> packages = new HashSet<>();
        for (int i = 0; i < arguments.length; i += 2) {
            packages.add(arguments[i]);
            paths.add(arguments[i + 1]);
        }
        PrintStream out = new PrintStream(System.out, false, StandardCharsets.UTF_8);
        packages.forEach(name -> List.of(name.split("\\.")).forEach(part -> out.println("declared " + part)));
        JavaCompiler compiler = ToolProvider.getSystemJavaCompiler();
        var files = compiler.getStandardFileManager(null, null, StandardCharsets.UTF_8).getJavaFileObjectsFromStrings(paths);
        // There is no class path, so some libraries are missing, and old code may no longer compile.
        List<String> options = List.of("-proc:none", "-XDshould-stop.ifError=FLOW");
        JavacTask task = (JavacTask) compiler.getTask(null, null, ignored -> {}, options, null, files);
        Iterable<? extends CompilationUnitTree> units = task.parse();
        task.analyze();
        Trees trees = Trees.instance(task);
        for (CompilationUnitTree unit : units) {
            int number = paths.indexOf(unit.getSourceFile().getName());
            String text = unit.getSourceFile().getCharContent(true).toString();
            int[] bytes = new int[text.length() + 1];
            for (int i = 0; i < text.length(); i++) {
                char c = text.charAt(i);
                bytes[i + 1] = bytes[i] + (c < 0x80 ? 1 : c < 0x800 || Character.isSurrogate(c) ? 2 : 3);
            }
            new TreePathScanner<Void, Void>() {
                @Override
                public Void scan(Tree tree, Void unused) {
                    if (tree == null) {
                        return null;
                    }
                    Element element = trees.getElement(new TreePath(getCurrentPath(), tree));
                    CharSequence name = tree instanceof IdentifierTree it ? it.getName()
                            : tree instanceof MemberSelectTree it ? it.getIdentifier()
                            : tree instanceof MemberReferenceTree it ? it.getName() : null;
                    int end = (int) trees.getSourcePositions().getEndPosition(unit, tree);
                    if (tree instanceof LabeledStatementTree it) {
                        out.println("declared " + it.getLabel());
                    } else if (element != null && isOwn(element)) {
                        out.println("declared " + element.getSimpleName());
                    } else if (element != null && name != null && end >= name.length()) {
                        out.println("foreign " + number + " " + bytes[end - name.length()]);
                    }
                    return super.scan(tree, unused);
                }

                private boolean isOwn(Element element) {
                    while (element != null && !(element instanceof PackageElement)) {
                        element = element.getEnclosingElement();
                    }
                    return element instanceof PackageElement it && packages.contains(it.getQualifiedName().toString());
                }
            }.scan(new TreePath(unit), null);
        }
        out.flush();
    }
}
