package pathsmith.facts;

import com.sun.source.tree.CompilationUnitTree;
import com.sun.source.tree.Tree;
import com.sun.source.util.JavacTask;
import com.sun.source.util.SourcePositions;
import com.sun.source.util.TreePath;
import com.sun.source.util.TreeScanner;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import javax.lang.model.element.Element;
import javax.lang.model.element.ElementKind;
import javax.lang.model.element.ExecutableElement;
import javax.lang.model.element.Modifier;
import javax.lang.model.element.TypeElement;
import javax.lang.model.type.TypeMirror;
import javax.lang.model.type.WildcardType;
import javax.lang.model.util.ElementFilter;
import javax.lang.model.util.Elements;
import javax.lang.model.util.Types;
import javax.tools.ToolProvider;

/** One file's nodes, and the symbols that they name by number. Positions count UTF-16 units. */
final class TreesTables {
    /** Text that is JSON already. */
    record Raw(String json) {}

    final Types types;
    final Elements elements;
    final List<Raw> classes = new ArrayList<>();

    private final com.sun.source.util.Trees trees;
    private final SourcePositions positions;
    private final TypeTable table;
    private final CompilationUnitTree unit;
    private final TreePath root;
    private final List<Raw> nodes = new ArrayList<>();
    private final Map<Element, Integer> numbers = new HashMap<>();
    private final List<Raw> methods = new ArrayList<>();
    private final List<Raw> fields = new ArrayList<>();
    private final List<Object[]> variables = new ArrayList<>();
    /** The nodes that the parser gives, where a processor may have added others with borrowed places. */
    private final Set<String> parsed;

    TreesTables(JavacTask task, TypeTable table, CompilationUnitTree unit) {
        this.types = task.getTypes();
        this.elements = task.getElements();
        this.trees = com.sun.source.util.Trees.instance(task);
        this.positions = trees.getSourcePositions();
        this.table = table;
        this.unit = unit;
        this.root = new TreePath(unit);
        this.parsed = parseAgain(unit);
    }

    private static Set<String> parseAgain(CompilationUnitTree unit) {
        try {
            if (!unit.getSourceFile().getCharContent(true).toString().contains("lombok")) {
                return null;
            }
            JavacTask task = (JavacTask) ToolProvider.getSystemJavaCompiler()
                    .getTask(null, null, ignored -> {}, List.of("-proc:none"), null, List.of(unit.getSourceFile()));
            SourcePositions positions = com.sun.source.util.Trees.instance(task).getSourcePositions();
            CompilationUnitTree plain = task.parse().iterator().next();
            Set<String> found = new HashSet<>();
            new TreeScanner<Void, Void>() {
                @Override
                public Void scan(Tree tree, Void unused) {
                    if (tree != null) {
                        found.add(tree.getKind() + ":" + positions.getEndPosition(plain, tree));
                    }
                    return super.scan(tree, unused);
                }
            }.scan(plain, null);
            return found;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    Raw finish() {
        // Lowering needs these types whether or not the code mentions them.
        for (String name : List.of("Object", "String", "Boolean", "Byte", "Short", "Character", "Integer", "Long",
                "Float", "Double")) {
            id(named("java.lang." + name));
        }
        return list(nodes, classes, methods, fields, variables.stream().map(TreesTables::list).toList());
    }

    TypeMirror named(String name) {
        return elements.getTypeElement(name).asType();
    }

    Element element(Tree tree) {
        return trees.getElement(new TreePath(root, tree));
    }

    /** The public API strips a type of its constant value. */
    TypeMirror type(Tree tree) {
        try {
            return (TypeMirror) tree.getClass().getField("type").get(tree);
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException(e);
        }
    }

    Object constant(Tree tree) {
        TypeMirror type = type(tree);
        return type == null ? null : get(type, "constValue");
    }

    /** Calls a method that JDK 17 may lack, and gives null where it does. */
    static Object get(Object target, String name) {
        try {
            Class<?> owner = target.getClass();
            while (!java.lang.reflect.Modifier.isPublic(owner.getModifiers())) {
                owner = owner.getSuperclass();
            }
            return owner.getMethod(name).invoke(target);
        } catch (NoSuchMethodException e) {
            return null;
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException(e);
        }
    }

    TypeMirror bound(TypeMirror type) {
        if (!(type instanceof WildcardType wildcard)) {
            return type;
        }
        TypeMirror bound = wildcard.getExtendsBound() != null ? wildcard.getExtendsBound() : wildcard.getSuperBound();
        return bound != null ? bound : named("java.lang.Object");
    }

    Integer id(TypeMirror type) {
        int id = table.id(type);
        return id < 0 ? null : id;
    }

    boolean isSubclass(TypeMirror type, TypeMirror of) {
        return types.isSubtype(types.erasure(type), types.erasure(of));
    }

    boolean isWritten(Tree tree) {
        long end = positions.getEndPosition(unit, tree);
        return end > Math.max(0, positions.getStartPosition(unit, tree))
                && (parsed == null || parsed.contains(tree.getKind() + ":" + end));
    }

    /** Start and end. They are equal for code that nobody wrote. */
    Raw range(Tree tree) {
        return isWritten(tree)
                ? list(Math.max(0, positions.getStartPosition(unit, tree)), positions.getEndPosition(unit, tree))
                : place(tree);
    }

    Raw place(Tree tree) {
        long start = Math.max(0, positions.getStartPosition(unit, tree));
        return list(start, start);
    }

    int written(Tree tree, TypeMirror type, String kind, Object... parts) {
        return add(range(tree), type, kind, parts);
    }

    int implied(Tree near, TypeMirror type, String kind, Object... parts) {
        return add(place(near), type, kind, parts);
    }

    private int add(Raw range, TypeMirror type, String kind, Object[] parts) {
        nodes.add(list(range, id(type), variant(kind, parts)));
        return nodes.size() - 1;
    }

    int variable(Element element) {
        return numbers.computeIfAbsent(element, it -> variable(it.getSimpleName().toString(), it.asType()));
    }

    int variable(String name, TypeMirror type) {
        Integer id = id(type);
        variables.add(new Object[] {name, id != null ? id : id(named("java.lang.Object")), false});
        return variables.size() - 1;
    }

    /** Notes that the variable may change while an expression that has read it is being evaluated. */
    void changesMidway(Element element) {
        variables.get(variable(element))[2] = true;
    }

    int field(Element field) {
        return numbers.computeIfAbsent(field, it -> {
            Set<Modifier> modifiers = it.getModifiers();
            fields.add(list(id(it.getEnclosingElement().asType()), it.getSimpleName(), id(it.asType()),
                    modifiers.contains(Modifier.STATIC), modifiers.contains(Modifier.VOLATILE)));
            return fields.size() - 1;
        });
    }

    int method(ExecutableElement named) {
        ExecutableElement method = isOfArrays(named) ? objectClone() : named;
        return numbers.computeIfAbsent(method, it -> {
            TypeElement owner = (TypeElement) method.getEnclosingElement();
            Set<Modifier> modifiers = method.getModifiers();
            boolean fixed = method.getKind() == ElementKind.CONSTRUCTOR
                    || modifiers.contains(Modifier.STATIC)
                    || modifiers.contains(Modifier.PRIVATE)
                    || modifiers.contains(Modifier.FINAL)
                    || owner.getModifiers().contains(Modifier.FINAL);
            List<Integer> params = method.getParameters().stream().map(param -> id(param.asType())).toList();
            methods.add(list(table.key(method), id(owner.asType()), owner.getQualifiedName(), method.getSimpleName(),
                    params, id(method.getReturnType()), modifiers.contains(Modifier.STATIC), !fixed,
                    method.isDefault()));
            return methods.size() - 1;
        });
    }

    private static boolean isOfArrays(ExecutableElement method) {
        Element owner = method.getEnclosingElement();
        return owner.getSimpleName().contentEquals("Array") && owner.getEnclosingElement().getKind() == ElementKind.OTHER;
    }

    /** Stands for that of arrays, whose class is in no package. */
    private ExecutableElement objectClone() {
        return ElementFilter.methodsIn(elements.getTypeElement("java.lang.Object").getEnclosedElements()).stream()
                .filter(it -> it.getSimpleName().contentEquals("clone"))
                .findFirst()
                .orElseThrow();
    }

    static Raw variant(String kind, Object... parts) {
        if (parts.length == 0) {
            return new Raw(json(kind));
        }
        return new Raw("{" + json(kind) + ":" + json(parts.length == 1 ? parts[0] : list(parts)) + "}");
    }

    static Raw list(Object... parts) {
        StringJoiner joined = new StringJoiner(",", "[", "]");
        for (Object part : parts) {
            joined.add(json(part));
        }
        return new Raw(joined.toString());
    }

    private static String json(Object value) {
        if (value instanceof Raw raw) {
            return raw.json();
        }
        if (value instanceof List<?> items) {
            return list(items.toArray()).json();
        }
        if (!(value instanceof CharSequence text)) {
            return String.valueOf(value);
        }
        StringBuilder quoted = new StringBuilder("\"");
        text.chars().forEach(unit -> {
            boolean plain = unit >= ' ' && unit <= '~' && unit != '"' && unit != '\\';
            quoted.append(plain ? String.valueOf((char) unit) : String.format("\\u%04x", unit));
        });
        return quoted.append('"').toString();
    }
}
