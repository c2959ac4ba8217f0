package pathsmith.facts;

import com.sun.source.tree.AssignmentTree;
import com.sun.source.tree.CatchTree;
import com.sun.source.tree.ClassTree;
import com.sun.source.tree.CompilationUnitTree;
import com.sun.source.tree.CompoundAssignmentTree;
import com.sun.source.tree.IdentifierTree;
import com.sun.source.tree.InstanceOfTree;
import com.sun.source.tree.MemberSelectTree;
import com.sun.source.tree.MethodInvocationTree;
import com.sun.source.tree.MethodTree;
import com.sun.source.tree.Tree;
import com.sun.source.tree.UnaryTree;
import com.sun.source.tree.UnionTypeTree;
import com.sun.source.tree.VariableTree;
import com.sun.source.util.JavacTask;
import com.sun.source.util.TreePath;
import com.sun.source.util.TreePathScanner;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import javax.lang.model.element.Element;
import javax.lang.model.element.ExecutableElement;
import javax.lang.model.element.Modifier;
import javax.lang.model.element.TypeElement;

/** What a module's code does with its fields. It guides the choice of inputs; proofs rest only on its initializers. */
final class Usage {
    /** The names of methods that are taken to change nothing, where their code is not at hand. */
    private static final Pattern QUERY = Pattern.compile("(get|is|has|contains|to|compare|equals|index|last|starts|ends"
            + "|sub|char|size|length|name|ordinal|stream|iterator|values|keySet|entrySet|clone|trim|peek|matches"
            + "|format|signum|plus|minus|multiply|divide|\\w+Value$).*");

    private static final Pattern ATOMIC_COUNT =
            Pattern.compile("(increment|decrement|add)AndGet|getAnd(Increment|Decrement|Add)");

    /** The classes that the module declares, with the numbers of their files. */
    final Map<TypeElement, Integer> classes = new LinkedHashMap<>();

    final Set<TypeElement> caught = new LinkedHashSet<>();
    /** The classes in class literals and in tests with instanceof. */
    final Set<TypeElement> tested = new LinkedHashSet<>();

    final Set<Element> assigned = new HashSet<>();
    /** The fields that code counts up or down. */
    final Set<Element> counted = new HashSet<>();

    final Getters getters;
    final Initializers initializers;

    private final com.sun.source.util.Trees trees;
    private final Set<Element> writers = new HashSet<>();
    /** For each method with a body, the methods that it calls on its receiver or on its fields. */
    private final Map<Element, Set<Element>> callees = new HashMap<>();

    Usage(JavacTask task) {
        trees = com.sun.source.util.Trees.instance(task);
        getters = new Getters(task.getTypes());
        initializers = new Initializers(task);
    }

    void scan(CompilationUnitTree unit, int file) {
        new Scanner(file).scan(unit, null);
        initializers.scan(unit);
    }

    boolean readsOnly(Element method) {
        return readsOnly(method, new HashSet<>());
    }

    private boolean readsOnly(Element method, Set<Element> seen) {
        if (!callees.containsKey(method)) {
            return QUERY.matcher(method.getSimpleName()).matches();
        }
        return !seen.add(method)
                || !writers.contains(method) && callees.get(method).stream().allMatch(it -> readsOnly(it, seen));
    }

    /** Its argument is the enclosing method. */
    private final class Scanner extends TreePathScanner<Void, Element> {
        private final int file;

        Scanner(int file) {
            this.file = file;
        }

        private Element element(Tree child) {
            return trees.getElement(new TreePath(getCurrentPath(), child));
        }

        @Override
        public Void visitClass(ClassTree tree, Element method) {
            if (trees.getElement(getCurrentPath()) instanceof TypeElement type) {
                classes.put(type, file);
            }
            return super.visitClass(tree, null);
        }

        @Override
        public Void visitMethod(MethodTree tree, Element outer) {
            if (tree.getBody() == null || !(trees.getElement(getCurrentPath()) instanceof ExecutableElement method)) {
                return null;
            }
            callees.put(method, new HashSet<>());
            getters.consider(method, tree, this::element, it -> isOwnField(it) ? element(it) : null);
            return super.visitMethod(tree, method);
        }

        private boolean isOwnField(Tree tree) {
            boolean own = tree instanceof IdentifierTree
                    || tree instanceof MemberSelectTree select && select.getExpression().toString().equals("this");
            return own && element(tree) != null && element(tree).getKind().isField();
        }

        @Override
        public Void visitVariable(VariableTree tree, Element method) {
            if (tree.getInitializer() != null && method == null) {
                assigned.add(trees.getElement(getCurrentPath()));
            }
            return super.visitVariable(tree, method);
        }

        @Override
        public Void visitCatch(CatchTree tree, Element method) {
            Tree named = tree.getParameter().getType();
            for (Tree each : named instanceof UnionTypeTree union ? union.getTypeAlternatives() : List.of(named)) {
                if (element(each) instanceof TypeElement type) {
                    caught.add(type);
                }
            }
            return super.visitCatch(tree, method);
        }

        @Override
        public Void visitInstanceOf(InstanceOfTree tree, Element method) {
            if (tree.getType() != null && element(tree.getType()) instanceof TypeElement type) {
                tested.add(type);
            }
            return super.visitInstanceOf(tree, method);
        }

        @Override
        public Void visitMemberSelect(MemberSelectTree tree, Element method) {
            if (tree.getIdentifier().contentEquals("class")
                    && element(tree.getExpression()) instanceof TypeElement type) {
                tested.add(type);
            }
            return super.visitMemberSelect(tree, method);
        }

        @Override
        public Void visitAssignment(AssignmentTree tree, Element method) {
            write(tree.getVariable(), method);
            return super.visitAssignment(tree, method);
        }

        @Override
        public Void visitCompoundAssignment(CompoundAssignmentTree tree, Element method) {
            write(tree.getVariable(), method);
            if (tree.getKind() == Tree.Kind.PLUS_ASSIGNMENT || tree.getKind() == Tree.Kind.MINUS_ASSIGNMENT) {
                counted.add(element(tree.getVariable()));
            }
            return super.visitCompoundAssignment(tree, method);
        }

        @Override
        public Void visitUnary(UnaryTree tree, Element method) {
            if (tree.getKind().name().endsWith("CREMENT")) {
                write(tree.getExpression(), method);
                counted.add(element(tree.getExpression()));
            }
            return super.visitUnary(tree, method);
        }

        private void write(Tree place, Element method) {
            Element variable = element(place);
            if (variable == null || variable.getKind().isField()) {
                assigned.add(variable);
                writers.add(method);
            }
        }

        @Override
        public Void visitMethodInvocation(MethodInvocationTree tree, Element method) {
            Element callee = element(tree.getMethodSelect());
            Tree receiver = tree.getMethodSelect() instanceof MemberSelectTree it ? it.getExpression() : null;
            if (receiver != null && callee != null && ATOMIC_COUNT.matcher(callee.getSimpleName()).matches()) {
                counted.add(element(receiver));
            }
            if (method != null && callee != null && !callee.getModifiers().contains(Modifier.STATIC)) {
                if (!(receiver instanceof IdentifierTree) || isOwnField(receiver)) {
                    callees.get(method).add(callee);
                }
            }
            return super.visitMethodInvocation(tree, method);
        }
    }
}
