package pathsmith.facts;

import com.sun.source.tree.ExpressionTree;
import com.sun.source.tree.LambdaExpressionTree;
import com.sun.source.tree.MemberReferenceTree;
import com.sun.source.tree.MemberSelectTree;
import com.sun.source.tree.MethodInvocationTree;
import com.sun.source.tree.NewClassTree;
import com.sun.source.tree.StatementTree;
import com.sun.source.tree.Tree;
import java.util.ArrayList;
import java.util.List;
import javax.lang.model.element.Element;
import javax.lang.model.element.ElementKind;
import javax.lang.model.element.ExecutableElement;
import javax.lang.model.element.Modifier;
import javax.lang.model.element.TypeElement;
import javax.lang.model.type.DeclaredType;
import javax.lang.model.type.ExecutableType;
import javax.lang.model.type.IntersectionType;
import javax.lang.model.type.TypeKind;
import javax.lang.model.type.TypeMirror;
import javax.lang.model.util.ElementFilter;

/** Calls, object creations, lambdas and method references. */
final class TreesCalls {
    private final Trees trees;
    private final TreesTables out;
    private final TreesExpressions expressions;

    TreesCalls(Trees trees, TreesExpressions expressions) {
        this.trees = trees;
        this.out = trees.out;
        this.expressions = expressions;
    }

    int invocation(MethodInvocationTree tree) {
        ExpressionTree select = tree.getMethodSelect();
        if (!(out.element(select) instanceof ExecutableElement method)) {
            return out.written(tree, out.type(tree), "Unknown");
        }
        ExpressionTree qualifier = select instanceof MemberSelectTree it ? it.getExpression() : null;
        if (method.getKind() == ElementKind.CONSTRUCTOR) {
            boolean delegates = method.getEnclosingElement().equals(trees.enclosing.peek());
            Integer outer = outer(tree, qualifier, method, true);
            return out.written(tree, null, "Construct", outer, out.method(method),
                    arguments(tree, method, tree.getArguments()), delegates);
        }
        Integer receiver = expressions.receiver(tree, qualifier, method);
        return out.written(tree, out.type(tree), "Call", receiver, out.method(method),
                arguments(tree, method, tree.getArguments()), isSuper(qualifier), out.range(select));
    }

    private boolean isSuper(ExpressionTree tree) {
        boolean isName = tree != null
                && (tree.getKind() == Tree.Kind.IDENTIFIER || tree.getKind() == Tree.Kind.MEMBER_SELECT);
        Element element = isName ? out.element(tree) : null;
        return element != null && element.getSimpleName().contentEquals("super");
    }

    /** The outer object that a constructor of an inner member class takes. */
    private Integer outer(Tree near, ExpressionTree given, ExecutableElement constructor, boolean skipsOwn) {
        Element type = constructor.getEnclosingElement();
        if (given != null || Trees.outerType(type) == null) {
            return expressions.optional(given);
        }
        return expressions.self(near, it -> !(skipsOwn && it == trees.enclosing.peek()) && expressions.has(it, type));
    }

    int creation(NewClassTree tree) {
        if (tree.getClassBody() != null) {
            trees.declare(tree.getClassBody());
        }
        if (!(out.element(tree) instanceof ExecutableElement constructor)) {
            return out.written(tree, out.type(tree), "Unknown");
        }
        Integer outer = outer(tree, tree.getEnclosingExpression(), constructor, false);
        return out.written(tree, out.type(tree), "New", outer, out.method(constructor),
                arguments(tree, constructor, tree.getArguments()));
    }

    private List<Integer> arguments(Tree call, ExecutableElement method, List<? extends ExpressionTree> given) {
        TypeMirror last = given.isEmpty() ? null : out.type(given.get(given.size() - 1));
        return pack(call, method, expressions.all(given), last);
    }

    private List<Integer> pack(Tree call, ExecutableElement method, List<Integer> given, TypeMirror last) {
        int fixed = method.getParameters().size() - 1;
        if (!method.isVarArgs() || given.size() < fixed) {
            return given;
        }
        TypeMirror array = method.getParameters().get(fixed).asType();
        if (given.size() == fixed + 1 && !last.getKind().isPrimitive() && out.isSubclass(last, array)) {
            return given;
        }
        List<Integer> packed = new ArrayList<>(given.subList(0, fixed));
        packed.add(out.implied(call, array, "Array", given.subList(fixed, given.size())));
        return packed;
    }

    ExecutableType signature(TypeMirror owner, ExecutableElement method) {
        boolean isMember = owner.getKind() == TypeKind.DECLARED
                && out.isSubclass(owner, method.getEnclosingElement().asType());
        return (ExecutableType) (isMember ? out.types.asMemberOf((DeclaredType) owner, method) : method.asType());
    }

    private ExecutableElement abstractMethod(TypeMirror type) {
        List<? extends TypeMirror> parts = type instanceof IntersectionType both
                && type.getKind() == TypeKind.INTERSECTION ? both.getBounds() : List.of(type);
        List<ExecutableElement> ofObject =
                ElementFilter.methodsIn(out.types.asElement(out.named("java.lang.Object")).getEnclosedElements());
        for (TypeMirror part : parts) {
            TypeElement owner = (TypeElement) out.types.asElement(out.types.erasure(part));
            List<ExecutableElement> methods = ElementFilter.methodsIn(out.elements.getAllMembers(owner));
            for (ExecutableElement method : methods) {
                if (method.getModifiers().contains(Modifier.ABSTRACT)
                        && methods.stream().noneMatch(it -> out.elements.overrides(it, method, owner))
                        && ofObject.stream().noneMatch(it -> isRestated(it, method))) {
                    return method;
                }
            }
        }
        return null;
    }

    private boolean isRestated(ExecutableElement ofObject, ExecutableElement method) {
        return ofObject.getModifiers().contains(Modifier.PUBLIC)
                && ofObject.getSimpleName().equals(method.getSimpleName())
                && out.types.isSubsignature((ExecutableType) method.asType(), (ExecutableType) ofObject.asType());
    }

    int lambda(LambdaExpressionTree tree) {
        ExecutableElement method = abstractMethod(out.type(tree));
        if (method == null) {
            return out.written(tree, out.type(tree), "Unknown");
        }
        List<Integer> params = tree.getParameters().stream().map(it -> out.variable(out.element(it))).toList();
        int body = trees.statements.apart(() -> tree.getBody() instanceof ExpressionTree expression
                ? expressions.write(expression)
                : trees.statements.write((StatementTree) tree.getBody()));
        TypeMirror result = signature(out.type(tree), method).getReturnType();
        return out.written(tree, out.type(tree), "Lambda", out.method(method), params, body, out.id(result));
    }

    int reference(MemberReferenceTree tree) {
        TypeMirror type = out.type(tree);
        ExecutableElement method = abstractMethod(type);
        ExpressionTree qualifier = tree.getQualifierExpression();
        if (method == null || !(out.element(tree) instanceof ExecutableElement target)) {
            return out.written(tree, type, "Unknown");
        }
        ExecutableType signature = signature(type, method);
        List<Integer> params = new ArrayList<>();
        List<Integer> values = new ArrayList<>();
        TypeMirror last = null;
        for (TypeMirror param : signature.getParameterTypes()) {
            last = out.bound(param);
            params.add(out.variable("", last));
            values.add(out.implied(tree, last, "Variable", params.get(params.size() - 1)));
        }
        TypeMirror owner = out.type(qualifier);
        Integer bound = expressions.isType(qualifier) ? null : out.variable("", owner);
        int body;
        if (target.getKind() != ElementKind.CONSTRUCTOR) {
            Integer receiver = null;
            if (bound != null) {
                receiver = out.implied(tree, owner, "Variable", bound);
            } else if (!target.getModifiers().contains(Modifier.STATIC)) {
                receiver = values.remove(0);
            }
            body = out.implied(tree, signature(owner, target).getReturnType(), "Call", receiver, out.method(target),
                    pack(tree, target, values, last), isSuper(qualifier), out.place(tree));
        } else if (owner.getKind() == TypeKind.ARRAY) {
            body = out.implied(tree, owner, "NewArray", values);
        } else {
            body = out.implied(tree, owner, "New", outer(tree, null, target, false), out.method(target),
                    pack(tree, target, values, last));
        }
        int lambda = out.implied(tree, type, "Lambda", out.method(method), params, body,
                out.id(signature.getReturnType()));
        return bound == null
                ? out.written(tree, type, "Parenthesized", lambda)
                : out.written(tree, type, "Bound", bound, expressions.write(qualifier), lambda);
    }
}
