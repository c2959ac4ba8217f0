package pathsmith.facts;

import com.sun.source.tree.ExpressionTree;
import com.sun.source.tree.MemberSelectTree;
import com.sun.source.tree.MethodInvocationTree;
import com.sun.source.tree.MethodTree;
import com.sun.source.tree.NewClassTree;
import com.sun.source.tree.ReturnTree;
import com.sun.source.tree.Tree;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.regex.Pattern;
import javax.lang.model.element.Element;
import javax.lang.model.element.ExecutableElement;
import javax.lang.model.element.Modifier;
import javax.lang.model.type.TypeKind;
import javax.lang.model.util.Types;

/** The methods that do nothing but show a field of their class. Each map is by field. */
final class Getters {
    /** The calls whose result equals their one argument. */
    private static final Pattern COPYING = Pattern.compile("java\\.util\\.Collections\\.unmodifiable\\w*(List|Set|Map)"
            + "|(java\\.util\\.|com\\.google\\.common\\.collect\\.Immutable)(List|Set|Map)\\.copyOf"
            + "|java\\.util\\.((Array|Linked)List|(Linked)?Hash(Set|Map))\\.<init>");

    final Map<Element, ExecutableElement> plain = new HashMap<>();
    /** Those that return a copy or a read-only view, of the field's own type. */
    final Map<Element, ExecutableElement> copying = new HashMap<>();

    final Map<Element, ExecutableElement> sizing = new HashMap<>();

    private final Types types;

    Getters(Types types) {
        this.types = types;
    }

    /** {@code ownField} gives null for a tree that is not a field of {@code this}. */
    void consider(
            ExecutableElement method,
            MethodTree tree,
            Function<Tree, Element> element,
            Function<Tree, Element> ownField) {
        List<? extends Tree> body = tree.getBody().getStatements();
        if (!tree.getParameters().isEmpty()
                || method.getModifiers().contains(Modifier.PRIVATE)
                || body.size() != 1
                || !(body.get(0) instanceof ReturnTree exit)) {
            return;
        }
        Tree result = exit.getExpression();
        add(plain, ownField.apply(result), method);
        if (method.getReturnType().getKind() == TypeKind.INT && tree.getThrows().isEmpty()) {
            add(sizing, ownField.apply(receiver(result, "size")), method);
        }
        boolean isArray = method.getReturnType().getKind() == TypeKind.ARRAY;
        Element original = ownField.apply(isArray ? receiver(result, "clone") : uncopied(result, element));
        if (original != null
                && types.isSameType(types.erasure(original.asType()), types.erasure(method.getReturnType()))) {
            add(copying, original, method);
        }
    }

    private static void add(Map<Element, ExecutableElement> getters, Element field, ExecutableElement method) {
        if (field != null && field.getEnclosingElement().equals(method.getEnclosingElement())) {
            getters.putIfAbsent(field, method);
        }
    }

    /** Null unless the tree calls a method of that name, with no arguments. */
    private static Tree receiver(Tree tree, String name) {
        return tree instanceof MethodInvocationTree call
                        && call.getArguments().isEmpty()
                        && call.getMethodSelect() instanceof MemberSelectTree select
                        && select.getIdentifier().contentEquals(name)
                ? select.getExpression()
                : null;
    }

    private static Tree uncopied(Tree tree, Function<Tree, Element> element) {
        List<? extends ExpressionTree> arguments = tree instanceof MethodInvocationTree call
                ? call.getArguments()
                : tree instanceof NewClassTree creation ? creation.getArguments() : List.of();
        if (arguments.size() != 1) {
            return tree;
        }
        Element callee = element.apply(tree instanceof MethodInvocationTree call ? call.getMethodSelect() : tree);
        String name = callee == null ? "" : callee.getEnclosingElement() + "." + callee.getSimpleName();
        return COPYING.matcher(name).matches() ? uncopied(arguments.get(0), element) : tree;
    }
}
