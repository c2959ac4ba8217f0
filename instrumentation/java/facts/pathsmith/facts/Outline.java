package pathsmith.facts;

import com.sun.source.tree.BlockTree;
import com.sun.source.tree.CaseTree;
import com.sun.source.tree.ClassTree;
import com.sun.source.tree.CompilationUnitTree;
import com.sun.source.tree.IdentifierTree;
import com.sun.source.tree.LabeledStatementTree;
import com.sun.source.tree.MemberReferenceTree;
import com.sun.source.tree.MemberSelectTree;
import com.sun.source.tree.MethodTree;
import com.sun.source.tree.NewClassTree;
import com.sun.source.tree.Tree;
import com.sun.source.tree.TypeParameterTree;
import com.sun.source.tree.VariableTree;
import com.sun.source.util.JavacTask;
import com.sun.source.util.TreePath;
import com.sun.source.util.TreeScanner;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import javax.lang.model.element.Element;
import javax.lang.model.element.ElementKind;
import javax.lang.model.element.Modifier;
import javax.lang.model.element.Name;
import javax.lang.model.element.TypeElement;
import javax.lang.model.type.ArrayType;

/**
 * Writes what the simplifier knows of a file, as JSON. Positions count UTF-16 units. The reader is api's outline.rs.
 */
final class Outline extends TreeScanner<Void, Void> {
    /** Keywords only where they stand, so a project may also declare them. */
    private static final List<String> CONTEXTUAL =
            List.of("var", "yield", "record", "sealed", "non", "permits", "when");

    private final com.sun.source.util.Trees trees;
    private final OutlineSymbols symbols;
    private final CompilationUnitTree unit;
    private final TreePath root;
    private final String text;
    private final OutlineStatements statements = new OutlineStatements(this);
    private final List<Integer> standard = new ArrayList<>();
    private final List<List<Integer>> uses = new ArrayList<>();
    private final List<JsonObject> declarations = new ArrayList<>();
    private final Set<String> ownNames = new HashSet<>();

    private Outline(JavacTask task, OutlineSymbols symbols, CompilationUnitTree unit, String text) {
        this.trees = com.sun.source.util.Trees.instance(task);
        this.symbols = symbols;
        this.unit = unit;
        this.root = new TreePath(unit);
        this.text = text;
    }

    /** A tree that is not understood gives the empty outline, under which every name is hidden. */
    static String write(JavacTask task, OutlineSymbols symbols, CompilationUnitTree unit, String text) {
        try {
            return new Outline(task, symbols, unit, text).toJson().toString();
        } catch (RuntimeException e) {
            return "{}";
        }
    }

    private JsonObject toJson() {
        scan(unit, null);
        for (Tree declaration : unit.getTypeDecls()) {
            if (declaration instanceof ClassTree type) {
                declareClass(type, null);
            }
        }
        for (String word : CONTEXTUAL) {
            for (int at = text.indexOf(word); at >= 0 && !ownNames.contains(word); at = text.indexOf(word, at + 1)) {
                if (isWordAt(at, word)) {
                    standard.add(at);
                }
            }
        }
        return new JsonObject().put("standard", standard).put("uses", uses).put("declarations", declarations)
                .put("statements", statements.found);
    }

    int start(Tree tree) {
        return (int) trees.getSourcePositions().getStartPosition(unit, tree);
    }

    int end(Tree tree) {
        return (int) trees.getSourcePositions().getEndPosition(unit, tree);
    }

    /** What a processor or the compiler has added has no place, or a borrowed one that ends otherwise. */
    boolean endsWith(Tree tree, String marks) {
        return start(tree) >= 0 && end(tree) > start(tree) && marks.indexOf(text.charAt(end(tree) - 1)) >= 0;
    }

    /** The start of the last place where a word stands alone between two positions, or -1. */
    int lastWord(String word, int from, int to) {
        int at = text.lastIndexOf(word, to - word.length());
        while (at >= from && !isWordAt(at, word)) {
            at = text.lastIndexOf(word, at - 1);
        }
        return at >= from ? at : -1;
    }

    Element element(Tree tree) {
        return trees.getElement(new TreePath(root, tree));
    }

    private boolean isWordAt(int at, String word) {
        int end = at + word.length();
        return at >= 0 && text.startsWith(word, at)
                && (at == 0 || !Character.isJavaIdentifierPart(text.charAt(at - 1)))
                && (end == text.length() || !Character.isJavaIdentifierPart(text.charAt(end)));
    }

    @Override
    public Void scan(Tree tree, Void unused) {
        if (tree instanceof IdentifierTree it) {
            mention(tree, it.getName());
        } else if (tree instanceof MemberSelectTree it) {
            mention(tree, it.getIdentifier());
        } else if (tree instanceof MemberReferenceTree it) {
            mention(tree, it.getName());
        } else if (tree instanceof NewClassTree && start(tree) >= 0) {
            use(start(tree), element(tree));
        } else if (tree instanceof VariableTree it) {
            ownNames.add(it.getName().toString());
        } else if (tree instanceof MethodTree it) {
            ownNames.add(it.getName().toString());
        } else if (tree instanceof ClassTree it) {
            ownNames.add(it.getSimpleName().toString());
        } else if (tree instanceof TypeParameterTree it) {
            ownNames.add(it.getName().toString());
        } else if (tree instanceof LabeledStatementTree it) {
            ownNames.add(it.getLabel().toString());
        } else if (tree instanceof BlockTree it) {
            statements.add(it.getStatements());
        } else if (tree instanceof CaseTree it && it.getCaseKind() == CaseTree.CaseKind.STATEMENT) {
            statements.add(it.getStatements());
        }
        return super.scan(tree, unused);
    }

    private void mention(Tree tree, Name name) {
        String word = name.toString();
        int at = end(tree) - word.length();
        Element element = element(tree);
        if (element == null && tree instanceof MemberSelectTree staticImport) {
            element = element(staticImport.getExpression());
        }
        if ((element == null || !symbols.isStandard(element)) && !isArrayMember(tree)) {
            ownNames.add(word);
            if (isWordAt(at, word)) {
                use(at, element);
            }
        } else if (isWordAt(at, word)) {
            standard.add(at);
        }
    }

    private boolean isArrayMember(Tree tree) {
        return tree instanceof MemberSelectTree it
                && trees.getTypeMirror(new TreePath(root, it.getExpression())) instanceof ArrayType;
    }

    private void use(int at, Element element) {
        Integer number = element == null || symbols.isStandard(element) ? null : symbols.number(element);
        if (number != null) {
            uses.add(List.of(at, number));
        }
    }

    private void declareClass(ClassTree tree, Integer parent) {
        if (!(element(tree) instanceof TypeElement type) || !endsWith(tree, "}")) {
            return;
        }
        int keyword = text.indexOf("record " + type.getSimpleName(), Math.max(start(tree), end(tree.getModifiers())));
        if (type.getKind() == ElementKind.RECORD && keyword >= 0 && keyword < end(tree)) {
            standard.add(keyword);
        }
        int index = declarations.size();
        declarations.add(null);
        // The class stands for the members that have no source of their own.
        List<Element> unwritten = new ArrayList<>(type.getEnclosedElements());
        List<Element> group = new ArrayList<>();
        List<? extends Tree> members = tree.getMembers();
        for (int i = 0; i < members.size(); i++) {
            Tree member = members.get(i);
            if (!isWritten(member, type)) {
                continue;
            }
            if (element(member) != null) {
                group.add(element(member));
            }
            // The fields of `int a, b;` make one declaration.
            if (endsWith(member, ",") && i + 1 < members.size()) {
                continue;
            }
            if (member instanceof ClassTree inner) {
                declareClass(inner, index);
            } else {
                declareMember(member, group, type, index);
            }
            unwritten.removeAll(group);
            group.clear();
        }
        unwritten.add(type);
        declarations.set(index, declaration(start(tree), end(tree), unwritten, parent));
    }

    private boolean isWritten(Tree member, TypeElement owner) {
        Element element = element(member);
        if (member instanceof VariableTree && element != null) {
            boolean isComponent =
                    owner.getKind() == ElementKind.RECORD && !element.getModifiers().contains(Modifier.STATIC);
            return element.getKind() == ElementKind.ENUM_CONSTANT
                    ? end(member) > 0
                    : !isComponent && endsWith(member, ",;");
        }
        return endsWith(member, member instanceof MethodTree method && method.getBody() == null ? ";" : "}");
    }

    private void declareMember(Tree member, List<Element> elements, TypeElement owner, int parent) {
        Element element = elements.isEmpty() ? null : elements.get(0);
        ElementKind kind = element == null ? ElementKind.OTHER : element.getKind();
        boolean takesComma = kind == ElementKind.ENUM_CONSTANT && text.startsWith(",", end(member));
        JsonObject json = declaration(start(member), end(member) + (takesComma ? 1 : 0), elements, parent);
        if (member instanceof MethodTree method && method.getBody() != null && endsWith(method.getBody(), "}")) {
            json.put("body", List.of(start(method.getBody()) + 1, end(method.getBody()) - 1));
        } else if (member instanceof VariableTree field && kind == ElementKind.FIELD && elements.size() == 1) {
            Tree value = field.getInitializer();
            if (value != null && start(value) > start(field) && end(value) > start(value)) {
                json.put("body", List.of(start(value), end(value)));
            }
        }
        Set<Modifier> modifiers = element == null ? Set.of() : element.getModifiers();
        if (kind == ElementKind.ENUM_CONSTANT
                || kind == ElementKind.FIELD && !modifiers.contains(Modifier.STATIC)
                || kind == ElementKind.CONSTRUCTOR && !modifiers.contains(Modifier.PRIVATE)) {
            json.put("serves", symbols.number(owner));
        }
        declarations.add(json);
    }

    private JsonObject declaration(int start, int end, List<Element> elements, Integer parent) {
        List<Integer> numbers = elements.stream().map(symbols::number).filter(it -> it != null).toList();
        return new JsonObject().put("extent", List.of(start, end)).put("declares", numbers).put("parent", parent);
    }
}
