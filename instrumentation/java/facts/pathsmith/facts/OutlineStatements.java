package pathsmith.facts;

import com.sun.source.tree.AssignmentTree;
import com.sun.source.tree.CompoundAssignmentTree;
import com.sun.source.tree.ExpressionStatementTree;
import com.sun.source.tree.MemberSelectTree;
import com.sun.source.tree.MethodInvocationTree;
import com.sun.source.tree.StatementTree;
import com.sun.source.tree.Tree;
import com.sun.source.tree.UnaryTree;
import com.sun.source.tree.VariableTree;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import javax.lang.model.element.Element;

/** Finds the statements that the simplifier may drop or reword. */
final class OutlineStatements {
    private static final Pattern LOGGER = Pattern.compile(
            ".*Logger|.*\\.(Log|LoggingEventBuilder|LogBuilder|LoggingApi)|org\\.apache\\.log4j\\.Category");
    private static final Set<String> LEVELS = Set.of("trace", "debug", "info", "warn", "warning", "error", "fatal",
            "severe", "config", "fine", "finer", "finest", "log", "logp",
            "entering", "exiting", "throwing", "catching");
    private static final Set<String> PRINTS = Set.of("print", "println", "printf", "format");

    final List<JsonObject> found = new ArrayList<>();
    private final Outline outline;

    OutlineStatements(Outline outline) {
        this.outline = outline;
    }

    void add(List<? extends StatementTree> block) {
        int previousStart = -1;
        for (StatementTree statement : block) {
            // The variables of `int a, b;` share a start, and none can go alone.
            if (outline.endsWith(statement, ";") && outline.start(statement) != previousStart) {
                add(statement);
            }
            previousStart = outline.start(statement);
        }
    }

    private void add(StatementTree statement) {
        Tree expression = statement instanceof ExpressionStatementTree it ? it.getExpression() : null;
        if (statement instanceof VariableTree variable) {
            String name = variable.getName().toString();
            Tree value = variable.getInitializer();
            int end = value == null ? outline.end(variable) : outline.start(value);
            int at = outline.lastWord(name, outline.start(variable), end);
            add(statement, "declare", at, at + name.length());
        } else if (expression instanceof AssignmentTree it) {
            add(statement, "assign", it.getVariable());
        } else if (expression instanceof CompoundAssignmentTree it) {
            add(statement, "assign", it.getVariable());
        } else if (expression instanceof UnaryTree it) {
            add(statement, "assign", it.getExpression());
        } else if (expression instanceof MethodInvocationTree call
                && call.getMethodSelect() instanceof MemberSelectTree callee) {
            String name = callee.getIdentifier().toString();
            if (PRINTS.contains(name) && owner(callee.getExpression()).equals("java.lang.System")) {
                add(statement, "print", callee);
            } else if (LEVELS.contains(name) && LOGGER.matcher(owner(callee)).matches()
                    || name.equals("printStackTrace") && call.getArguments().isEmpty()) {
                add(statement, "log", callee);
            }
        }
    }

    private String owner(Tree member) {
        Element element = outline.element(member);
        return element == null ? "" : String.valueOf(element.getEnclosingElement());
    }

    private void add(Tree statement, String kind, Tree subject) {
        add(statement, kind, outline.start(subject), outline.end(subject));
    }

    private void add(Tree statement, String kind, int start, int end) {
        if (start >= 0 && end > start) {
            List<Integer> extent = List.of(outline.start(statement), outline.end(statement));
            found.add(new JsonObject().put("extent", extent).put("kind", kind).put("subject", List.of(start, end)));
        }
    }
}
