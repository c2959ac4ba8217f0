package pathsmith.facts;

import static pathsmith.facts.TreesTables.get;
import static pathsmith.facts.TreesTables.list;

import com.sun.source.tree.AssertTree;
import com.sun.source.tree.BlockTree;
import com.sun.source.tree.BreakTree;
import com.sun.source.tree.CaseTree;
import com.sun.source.tree.CatchTree;
import com.sun.source.tree.ClassTree;
import com.sun.source.tree.ContinueTree;
import com.sun.source.tree.DoWhileLoopTree;
import com.sun.source.tree.EnhancedForLoopTree;
import com.sun.source.tree.ExpressionStatementTree;
import com.sun.source.tree.ExpressionTree;
import com.sun.source.tree.ForLoopTree;
import com.sun.source.tree.IfTree;
import com.sun.source.tree.LabeledStatementTree;
import com.sun.source.tree.ParenthesizedTree;
import com.sun.source.tree.ReturnTree;
import com.sun.source.tree.StatementTree;
import com.sun.source.tree.SwitchTree;
import com.sun.source.tree.SynchronizedTree;
import com.sun.source.tree.ThrowTree;
import com.sun.source.tree.Tree;
import com.sun.source.tree.TryTree;
import com.sun.source.tree.UnionTypeTree;
import com.sun.source.tree.VariableTree;
import com.sun.source.tree.WhileLoopTree;
import com.sun.source.tree.YieldTree;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntSupplier;
import javax.lang.model.element.Element;
import javax.lang.model.element.ExecutableElement;
import javax.lang.model.element.TypeElement;
import javax.lang.model.type.TypeMirror;
import javax.lang.model.util.ElementFilter;
import pathsmith.facts.TreesTables.Raw;

/** Statements, and switches of both kinds. */
final class TreesStatements {
    private final Trees trees;
    private final TreesTables out;
    private int switchExpressions;

    TreesStatements(Trees trees) {
        this.trees = trees;
        this.out = trees.out;
    }

    /** Whether the statement at hand is part of an expression. */
    boolean inExpression() {
        return switchExpressions > 0;
    }

    /** Writes the body of a method or lambda. */
    int apart(IntSupplier body) {
        int outer = switchExpressions;
        switchExpressions = 0;
        int node = body.getAsInt();
        switchExpressions = outer;
        return node;
    }

    private List<Integer> all(List<? extends StatementTree> statements) {
        return statements.stream().map(this::write).toList();
    }

    private Integer optional(StatementTree tree) {
        return tree == null ? null : write(tree);
    }

    private Integer value(ExpressionTree tree) {
        return trees.expressions.optional(tree);
    }

    private int node(Tree tree, String kind, Object... parts) {
        return out.written(tree, null, kind, parts);
    }

    int write(StatementTree tree) {
        if (tree instanceof BlockTree it) {
            return node(tree, "Block", all(it.getStatements()));
        } else if (tree instanceof ExpressionStatementTree it) {
            return node(tree, "Expression", trees.expressions.write(it.getExpression(), true));
        } else if (tree instanceof VariableTree it) {
            return node(tree, "Declare", out.variable(out.element(it)), value(it.getInitializer()));
        } else if (tree instanceof IfTree it) {
            return node(tree, "If", value(it.getCondition()), write(it.getThenStatement()),
                    optional(it.getElseStatement()));
        } else if (tree instanceof WhileLoopTree it) {
            return node(tree, "Loop", list(List.of(), value(it.getCondition()), List.of(), write(it.getStatement()), true));
        } else if (tree instanceof DoWhileLoopTree it) {
            return node(tree, "Loop", list(List.of(), value(it.getCondition()), List.of(), write(it.getStatement()), false));
        } else if (tree instanceof ForLoopTree it) {
            return node(tree, "Loop", list(all(it.getInitializer()), value(it.getCondition()), all(it.getUpdate()),
                    write(it.getStatement()), true));
        } else if (tree instanceof EnhancedForLoopTree it) {
            return node(tree, "ForEach", out.variable(out.element(it.getVariable())), value(it.getExpression()),
                    write(it.getStatement()));
        } else if (tree instanceof LabeledStatementTree it) {
            return node(tree, "Labeled", it.getLabel(), write(it.getStatement()));
        } else if (tree instanceof BreakTree it) {
            return node(tree, "Break", it.getLabel());
        } else if (tree instanceof ContinueTree it) {
            return node(tree, "Continue", it.getLabel());
        } else if (tree instanceof YieldTree it) {
            return node(tree, "Yield", value(it.getValue()));
        } else if (tree instanceof ReturnTree it) {
            return node(tree, "Return", value(it.getExpression()));
        } else if (tree instanceof ThrowTree it) {
            return node(tree, "Throw", value(it.getExpression()));
        } else if (tree instanceof AssertTree it) {
            return node(tree, "Assert", value(it.getCondition()), value(it.getDetail()));
        } else if (tree instanceof SynchronizedTree it) {
            return node(tree, "Synchronized", value(it.getExpression()), write(it.getBlock()));
        } else if (tree instanceof TryTree it) {
            return attempt(it);
        } else if (tree instanceof SwitchTree it) {
            return choice(tree, it.getExpression(), it.getCases());
        } else if (tree instanceof ClassTree it) {
            trees.declare(it);
            return node(tree, "Empty");
        }
        return node(tree, tree.getKind() == Tree.Kind.EMPTY_STATEMENT ? "Empty" : "Unknown");
    }

    private int attempt(TryTree tree) {
        List<Raw> resources = new ArrayList<>();
        for (Tree resource : tree.getResources()) {
            TypeMirror type = out.type(resource);
            int variable = resource instanceof VariableTree ? out.variable(out.element(resource)) : out.variable("", type);
            ExpressionTree value = resource instanceof VariableTree it ? it.getInitializer() : (ExpressionTree) resource;
            resources.add(list(variable, value(value), out.method(closeMethod(type))));
        }
        int body = write(tree.getBlock());
        List<Raw> catches = new ArrayList<>();
        for (CatchTree clause : tree.getCatches()) {
            Tree caught = clause.getParameter().getType();
            List<? extends Tree> alternatives =
                    caught instanceof UnionTypeTree union ? union.getTypeAlternatives() : List.of(caught);
            catches.add(list(out.range(caught), alternatives.stream().map(it -> out.id(out.type(it))).toList(),
                    out.variable(out.element(clause.getParameter())), write(clause.getBlock())));
        }
        return node(tree, "Try", list(resources, body, catches, optional(tree.getFinallyBlock())));
    }

    private ExecutableElement closeMethod(TypeMirror type) {
        TypeMirror closeable = out.named("java.lang.AutoCloseable");
        Element named = out.types.asElement(out.isSubclass(type, closeable) ? out.types.erasure(type) : closeable);
        TypeElement owner = (TypeElement) named;
        List<ExecutableElement> found = ElementFilter.methodsIn(out.elements.getAllMembers(owner)).stream()
                .filter(it -> it.getSimpleName().contentEquals("close") && it.getParameters().isEmpty())
                .toList();
        return found.stream()
                .filter(method -> found.stream().noneMatch(it -> out.elements.overrides(it, method, owner)))
                .findFirst()
                .orElse(found.get(0));
    }

    int choice(Tree tree, ExpressionTree selector, List<? extends CaseTree> cases) {
        boolean isExpression = tree instanceof ExpressionTree;
        // A constant would take in the parentheses, which belong to the switch.
        int subject = value(selector instanceof ParenthesizedTree it ? it.getExpression() : selector);
        switchExpressions += isExpression ? 1 : 0;
        List<Raw> written = cases.stream().map(this::clause).toList();
        switchExpressions -= isExpression ? 1 : 0;
        return out.written(tree, isExpression ? out.type(tree) : null, "Switch", list(subject, written));
    }

    private Raw clause(CaseTree tree) {
        List<Integer> labels = new ArrayList<>();
        boolean isDefault = false;
        for (Object each : (List<?>) get(tree, "getLabels")) {
            Tree label = (Tree) each;
            switch (label.getKind().name()) {
                case "DEFAULT_CASE_LABEL" -> isDefault = true;
                case "CONSTANT_CASE_LABEL" -> labels.add(value((ExpressionTree) get(label, "getConstantExpression")));
                case "PATTERN_CASE_LABEL" -> labels.add(trees.expressions.pattern((Tree) get(label, "getPattern"), null));
                default -> labels.add(label instanceof ExpressionTree constant
                        ? value(constant)
                        : trees.expressions.pattern(label, null));
            }
        }
        Integer guard = value((ExpressionTree) get(tree, "getGuard"));
        boolean isRule = tree.getCaseKind() == CaseTree.CaseKind.RULE;
        List<Integer> body;
        if (!isRule) {
            body = all(tree.getStatements());
        } else if (tree.getBody() instanceof ExpressionTree result) {
            body = List.of(out.implied(result, null, "Yield", value(result)));
        } else {
            body = List.of(write((StatementTree) tree.getBody()));
        }
        return list(out.range(tree), labels, isDefault, guard, body, isRule);
    }
}
