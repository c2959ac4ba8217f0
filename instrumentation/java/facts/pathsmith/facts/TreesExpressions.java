package pathsmith.facts;

import static pathsmith.facts.TreesTables.variant;

import com.sun.source.tree.ArrayAccessTree;
import com.sun.source.tree.AssignmentTree;
import com.sun.source.tree.BinaryTree;
import com.sun.source.tree.BindingPatternTree;
import com.sun.source.tree.CompoundAssignmentTree;
import com.sun.source.tree.ConditionalExpressionTree;
import com.sun.source.tree.ExpressionTree;
import com.sun.source.tree.IdentifierTree;
import com.sun.source.tree.InstanceOfTree;
import com.sun.source.tree.LambdaExpressionTree;
import com.sun.source.tree.MemberReferenceTree;
import com.sun.source.tree.MemberSelectTree;
import com.sun.source.tree.MethodInvocationTree;
import com.sun.source.tree.NewArrayTree;
import com.sun.source.tree.NewClassTree;
import com.sun.source.tree.ParameterizedTypeTree;
import com.sun.source.tree.ParenthesizedTree;
import com.sun.source.tree.SwitchExpressionTree;
import com.sun.source.tree.Tree;
import com.sun.source.tree.TypeCastTree;
import com.sun.source.tree.UnaryTree;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import javax.lang.model.element.Element;
import javax.lang.model.element.ElementKind;
import javax.lang.model.element.ExecutableElement;
import javax.lang.model.element.Modifier;
import javax.lang.model.element.TypeElement;
import javax.lang.model.element.VariableElement;
import javax.lang.model.type.TypeKind;
import javax.lang.model.type.TypeMirror;
import pathsmith.facts.TreesTables.Raw;

/** Expressions and patterns. */
final class TreesExpressions {
    private final Trees trees;
    private final TreesTables out;
    private final TreesCalls calls;

    TreesExpressions(Trees trees) {
        this.trees = trees;
        this.out = trees.out;
        this.calls = new TreesCalls(trees, this);
    }

    Integer optional(ExpressionTree tree) {
        return tree == null ? null : write(tree);
    }

    List<Integer> all(List<? extends ExpressionTree> expressions) {
        return expressions.stream().map(this::write).toList();
    }

    int write(ExpressionTree tree) {
        return write(tree, false);
    }

    int write(ExpressionTree tree, boolean isStatement) {
        TypeMirror type = out.type(tree);
        Object constant = out.constant(tree);
        if (constant != null) {
            return out.written(tree, type, "Constant", constant(constant, type));
        } else if (tree.getKind() == Tree.Kind.NULL_LITERAL) {
            return out.written(tree, type, "Null");
        } else if (tree instanceof ParenthesizedTree it) {
            return out.written(tree, type, "Parenthesized", write(it.getExpression()));
        } else if (tree instanceof IdentifierTree it) {
            return name(tree, it.getName().toString(), null);
        } else if (tree instanceof MemberSelectTree it) {
            return name(tree, it.getIdentifier().toString(), it.getExpression());
        } else if (tree instanceof ArrayAccessTree it) {
            return out.written(tree, type, "Element", write(it.getExpression()), write(it.getIndex()));
        } else if (tree instanceof AssignmentTree it) {
            return out.written(tree, type, "Assign", target(it.getVariable(), isStatement), write(it.getExpression()));
        } else if (tree instanceof CompoundAssignmentTree it) {
            String operator = tree.getKind().name().replace("_ASSIGNMENT", "");
            int target = target(it.getVariable(), isStatement);
            return out.written(tree, type, "Update", operator, target, write(it.getExpression()));
        } else if (tree instanceof UnaryTree it) {
            String operator = tree.getKind().name();
            if (!operator.endsWith("CREMENT")) {
                return out.written(tree, type, "Unary", operator, write(it.getExpression()));
            }
            return out.written(tree, type, "Step", operator.endsWith("INCREMENT") ? "PLUS" : "MINUS",
                    target(it.getExpression(), isStatement), operator.startsWith("POSTFIX"));
        } else if (tree instanceof BinaryTree it) {
            return out.written(tree, type, "Binary", tree.getKind().name(), write(it.getLeftOperand()),
                    write(it.getRightOperand()));
        } else if (tree instanceof ConditionalExpressionTree it) {
            return out.written(tree, type, "Conditional", write(it.getCondition()), write(it.getTrueExpression()),
                    write(it.getFalseExpression()));
        } else if (tree instanceof TypeCastTree it) {
            TypeMirror from = out.type(it.getExpression());
            boolean checked = !from.getKind().isPrimitive() && !out.isSubclass(from, type);
            return out.written(tree, type, "Cast", write(it.getExpression()), checked);
        } else if (tree instanceof InstanceOfTree it) {
            return instanceOf(it);
        } else if (tree instanceof NewArrayTree it) {
            return it.getInitializers() != null
                    ? out.written(tree, type, "Array", all(it.getInitializers()))
                    : out.written(tree, type, "NewArray", all(it.getDimensions()));
        } else if (tree instanceof SwitchExpressionTree it) {
            return trees.statements.choice(tree, it.getExpression(), it.getCases());
        } else if (tree instanceof MethodInvocationTree it) {
            return calls.invocation(it);
        } else if (tree instanceof NewClassTree it) {
            return calls.creation(it);
        } else if (tree instanceof LambdaExpressionTree it) {
            return calls.lambda(it);
        } else if (tree instanceof MemberReferenceTree it) {
            return calls.reference(it);
        }
        return out.written(tree, type, "Unknown");
    }

    private static Raw constant(Object value, TypeMirror type) {
        if (value instanceof String text) {
            return variant("Text", text.chars().boxed().toList());
        }
        Number number = (Number) value;
        return switch (type.getKind()) {
            case BOOLEAN -> variant("Bool", number.intValue() != 0);
            case FLOAT, DOUBLE -> variant("Float", Double.doubleToLongBits(number.doubleValue()));
            default -> variant("Int", number.longValue());
        };
    }

    private int target(ExpressionTree tree, boolean isStatement) {
        while (tree instanceof ParenthesizedTree parenthesized) {
            tree = parenthesized.getExpression();
        }
        Element element = tree instanceof IdentifierTree ? out.element(tree) : null;
        if (element != null && !element.getKind().isField() && (!isStatement || trees.statements.inExpression())) {
            out.changesMidway(element);
        }
        return write(tree);
    }

    boolean isType(Tree tree) {
        return switch (tree.getKind()) {
            case IDENTIFIER, MEMBER_SELECT -> !(out.element(tree) instanceof VariableElement);
            case PARAMETERIZED_TYPE, ARRAY_TYPE, ANNOTATED_TYPE, PRIMITIVE_TYPE -> true;
            default -> false;
        };
    }

    private int name(ExpressionTree tree, String name, ExpressionTree qualifier) {
        TypeMirror type = out.type(tree);
        if (name.equals("class")) {
            return out.written(tree, type, "ClassLiteral");
        }
        if (name.equals("this") || name.equals("super")) {
            Element named = qualifier == null ? null : out.element(qualifier);
            boolean isOwn = named == null || name.equals("super") && named.getKind().isInterface();
            return out.written(tree, null, "Parenthesized", self(tree, it -> isOwn || it.equals(named)));
        }
        if (!(out.element(tree) instanceof VariableElement variable)) {
            return out.written(tree, type, "Unknown");
        }
        if (!variable.getKind().isField()) {
            return out.written(tree, type, "Variable", out.variable(variable));
        }
        if (variable.getKind() == ElementKind.ENUM_CONSTANT && (qualifier == null || isType(qualifier))) {
            List<? extends Element> constants = variable.getEnclosingElement().getEnclosedElements().stream()
                    .filter(it -> it.getKind() == ElementKind.ENUM_CONSTANT)
                    .toList();
            return out.written(tree, type, "EnumConstant", constants.indexOf(variable));
        }
        if (qualifier != null && name.equals("length")
                && out.types.erasure(out.type(qualifier)).getKind() == TypeKind.ARRAY) {
            return out.written(tree, type, "Length", write(qualifier));
        }
        return out.written(tree, type, "Field", receiver(tree, qualifier, variable), out.field(variable));
    }

    /** A field of the class at hand. */
    int member(Tree near, Element field) {
        return out.implied(near, field.asType(), "Field", receiver(near, null, field), out.field(field));
    }

    /** What is evaluated to get at a member, if anything. */
    Integer receiver(Tree near, ExpressionTree qualifier, Element member) {
        if (qualifier != null) {
            return isType(qualifier) ? null : write(qualifier);
        }
        return member.getModifiers().contains(Modifier.STATIC) ? null : self(near, it -> has(it, member));
    }

    boolean has(TypeElement type, Element member) {
        Element owner = member.getEnclosingElement();
        return type.equals(owner)
                || !member.getModifiers().contains(Modifier.PRIVATE) && out.isSubclass(type.asType(), owner.asType());
    }

    /** The object of the innermost enclosing class that is wanted. */
    int self(Tree near, Predicate<TypeElement> wanted) {
        Integer object = null;
        for (TypeElement type : trees.enclosing) {
            object = object == null
                    ? out.implied(near, type.asType(), "This")
                    : out.implied(near, type.asType(), "Outer", object);
            if (wanted.test(type)) {
                return object;
            }
        }
        return out.implied(near, out.named("java.lang.Object"), "Unknown");
    }

    private int instanceOf(InstanceOfTree tree) {
        Tree pattern = tree.getPattern();
        Tree named = tree.getType() != null ? tree.getType() : (Tree) TreesTables.get(pattern, "getDeconstructor");
        if (named == null || out.type(named).getKind().isPrimitive()
                || out.type(tree.getExpression()).getKind().isPrimitive()) {
            return out.written(tree, out.type(tree), "Unknown");
        }
        TypeMirror type = out.type(named);
        Tree raw = named instanceof ParameterizedTypeTree generic ? generic.getType() : named;
        String spelled = raw.toString();
        if (type.getKind() != TypeKind.DECLARED || spelled.contains("<") || spelled.contains("@")) {
            spelled = out.types.erasure(type).toString().replaceAll("@\\S+ ", "");
        }
        Integer written = pattern == null ? null : pattern(pattern, null);
        return out.written(tree, out.type(tree), "InstanceOf", write(tree.getExpression()), out.id(type), spelled,
                written);
    }

    /** A pattern that holds for every value of the type {@code component} also matches null. */
    int pattern(Tree tree, TypeMirror component) {
        if (tree instanceof BindingPatternTree binding) {
            Element variable = out.element(binding.getVariable());
            TypeMirror type = variable.asType();
            boolean total = component != null && out.isSubclass(component, type);
            return out.written(tree, type, "Binding", out.variable(variable), total);
        }
        if (!(TreesTables.get(tree, "getNestedPatterns") instanceof List<?> nested)) {
            return out.written(tree, null, tree.getKind().name().equals("ANY_PATTERN") ? "Wildcard" : "Unknown");
        }
        TypeMirror type = out.type(tree);
        TypeElement record = (TypeElement) out.types.asElement(out.types.erasure(type));
        List<Raw> parts = new ArrayList<>();
        for (int i = 0; i < nested.size(); i++) {
            ExecutableElement accessor = record.getRecordComponents().get(i).getAccessor();
            TypeMirror held = calls.signature(type, accessor).getReturnType();
            parts.add(TreesTables.list(out.method(accessor), pattern((Tree) nested.get(i), out.bound(held))));
        }
        return out.written(tree, type, "Deconstruction", parts);
    }
}
