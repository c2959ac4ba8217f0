package pathsmith.facts;

import com.sun.source.tree.BlockTree;
import com.sun.source.tree.ClassTree;
import com.sun.source.tree.CompilationUnitTree;
import com.sun.source.tree.ExpressionTree;
import com.sun.source.tree.MethodTree;
import com.sun.source.tree.Tree;
import com.sun.source.util.JavacTask;
import com.sun.source.util.TreePath;
import com.sun.source.util.TreePathScanner;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import javax.lang.model.element.Element;
import javax.lang.model.element.ElementKind;
import javax.lang.model.element.ExecutableElement;
import javax.lang.model.element.Modifier;
import javax.lang.model.element.TypeElement;
import javax.lang.model.element.VariableElement;
import javax.lang.model.util.ElementFilter;

/** Finds the classes whose first use may change what other classes hold, which a proof must allow for. */
final class Initializers {
    private final com.sun.source.util.Trees trees;
    /** For a method, or a class that stands for its static code, the methods and static fields that it names. */
    private final Map<Element, Set<Element>> mentions = new HashMap<>();
    /** The module's instance methods, by name: any of them may be what a virtual call runs. */
    private final Map<String, Set<Element>> namesakes = new HashMap<>();

    Initializers(JavacTask task) {
        trees = com.sun.source.util.Trees.instance(task);
    }

    void scan(CompilationUnitTree unit) {
        new Scanner().scan(unit, List.of());
    }

    boolean reachesOut(TypeElement type) {
        Set<Element> seen = new HashSet<>(Set.of(type));
        Deque<Element> pending = new ArrayDeque<>(seen);
        while (!pending.isEmpty()) {
            for (Element named : mentions.getOrDefault(pending.remove(), Set.of())) {
                Element owner = named.getEnclosingElement();
                if (isState(named) && !owner.equals(type) && !isPlatform(owner)) {
                    return true;
                }
                Set<Element> next = new HashSet<>(Set.of(named, owner));
                if (mentions.containsKey(owner) && isVirtual(named)) {
                    next.addAll(namesakes.getOrDefault(named.getSimpleName().toString(), Set.of()));
                }
                next.stream().filter(seen::add).forEach(pending::add);
            }
        }
        return false;
    }

    private static boolean isState(Element named) {
        return named.getKind() == ElementKind.FIELD && !named.getSimpleName().contentEquals("class");
    }

    private static boolean isPlatform(Element type) {
        return type.toString().startsWith("java.");
    }

    private static boolean isVirtual(Element named) {
        return named.getKind() == ElementKind.METHOD && !named.getModifiers().contains(Modifier.STATIC);
    }

    /** Its argument is what runs the code at hand. */
    private final class Scanner extends TreePathScanner<Void, List<? extends Element>> {
        @Override
        public Void visitClass(ClassTree tree, List<? extends Element> outer) {
            if (!(trees.getElement(getCurrentPath()) instanceof TypeElement type)) {
                return null;
            }
            mentions.putIfAbsent(type, new HashSet<>());
            // Whoever makes an object of a local class may well call it.
            ElementFilter.methodsIn(type.getEnclosedElements()).forEach(method -> note(outer, method));
            for (Tree member : tree.getMembers()) {
                Element declared = trees.getElement(new TreePath(getCurrentPath(), member));
                boolean isStatic = member instanceof BlockTree block
                        ? block.isStatic()
                        : declared != null && declared.getModifiers().contains(Modifier.STATIC);
                if (member instanceof ClassTree) {
                    scan(member, List.of());
                } else if (member instanceof MethodTree && declared != null) {
                    if (isVirtual(declared)) {
                        String name = declared.getSimpleName().toString();
                        namesakes.computeIfAbsent(name, absent -> new HashSet<>()).add(declared);
                    }
                    scan(member, List.of(declared));
                } else {
                    scan(member, isStatic ? List.of(type) : ElementFilter.constructorsIn(type.getEnclosedElements()));
                }
            }
            return null;
        }

        @Override
        public Void scan(Tree tree, List<? extends Element> runners) {
            if (tree instanceof ExpressionTree && !runners.isEmpty()) {
                Element named = trees.getElement(new TreePath(getCurrentPath(), tree));
                boolean isVariable = named instanceof VariableElement field
                        && field.getModifiers().contains(Modifier.STATIC)
                        && field.getConstantValue() == null;
                if (isVariable || named instanceof ExecutableElement) {
                    note(runners, named);
                }
            }
            return super.scan(tree, runners);
        }

        private void note(List<? extends Element> runners, Element named) {
            runners.forEach(runner -> mentions.computeIfAbsent(runner, absent -> new HashSet<>()).add(named));
        }
    }
}
