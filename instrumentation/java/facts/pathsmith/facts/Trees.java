package pathsmith.facts;

import static pathsmith.facts.TreesTables.list;

import com.sun.source.tree.BlockTree;
import com.sun.source.tree.ClassTree;
import com.sun.source.tree.CompilationUnitTree;
import com.sun.source.tree.MethodTree;
import com.sun.source.tree.SynchronizedTree;
import com.sun.source.tree.Tree;
import com.sun.source.tree.VariableTree;
import com.sun.source.util.JavacTask;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import javax.lang.model.element.Element;
import javax.lang.model.element.ElementKind;
import javax.lang.model.element.ExecutableElement;
import javax.lang.model.element.Modifier;
import javax.lang.model.element.NestingKind;
import javax.lang.model.element.RecordComponentElement;
import javax.lang.model.element.TypeElement;
import javax.lang.model.element.VariableElement;
import javax.lang.model.type.DeclaredType;
import javax.lang.model.type.TypeKind;
import javax.lang.model.type.TypeMirror;
import javax.lang.model.util.ElementFilter;
import pathsmith.facts.TreesTables.Raw;

/**
 * Writes a file's attributed trees as JSON, with what the compiler implies spelled out: receivers, packed
 * arguments, the members of records, and method references as lambdas. The reader is lang-java's lower/tree.rs.
 */
final class Trees {
    final TreesTables out;
    final TreesExpressions expressions;
    final TreesStatements statements;
    /** The classes around the code at hand, innermost first. */
    final Deque<TypeElement> enclosing = new ArrayDeque<>();

    private Trees(TreesTables out) {
        this.out = out;
        this.expressions = new TreesExpressions(this);
        this.statements = new TreesStatements(this);
    }

    /** The unit must have been analysed, and not yet compiled. A tree that is not understood spoils only its file. */
    static String write(JavacTask task, TypeTable table, CompilationUnitTree unit) {
        try {
            Trees trees = new Trees(new TreesTables(task, table, unit));
            for (Tree declaration : unit.getTypeDecls()) {
                if (declaration instanceof ClassTree type) {
                    trees.declare(type);
                }
            }
            return trees.out.finish().json();
        } catch (RuntimeException e) {
            StackTraceElement[] stack = e.getStackTrace();
            return TreesTables.variant(e + (stack.length > 0 ? " at " + stack[0] : "")).json();
        }
    }

    /** The type of the outer object that a member class's constructors take, or null. */
    static TypeMirror outerType(Element type) {
        TypeMirror outer = ((DeclaredType) type.asType()).getEnclosingType();
        boolean isMember = ((TypeElement) type).getNestingKind() == NestingKind.MEMBER;
        return isMember && outer.getKind() == TypeKind.DECLARED ? outer : null;
    }

    void declare(ClassTree tree) {
        if (!(out.element(tree) instanceof TypeElement type)) {
            return;
        }
        int position = out.classes.size();
        out.classes.add(null);
        enclosing.push(type);
        List<Raw> methods = new ArrayList<>();
        List<Integer> instanceCode = new ArrayList<>();
        List<Integer> staticCode = new ArrayList<>();
        List<Integer> computed = new ArrayList<>();
        Set<Element> declared = new HashSet<>();
        Raw firstInitializer = null;
        for (Tree member : tree.getMembers()) {
            int before = instanceCode.size();
            if (member instanceof ClassTree inner) {
                declare(inner);
            } else if (member instanceof BlockTree block) {
                (block.isStatic() ? staticCode : instanceCode).add(statements.write(block));
            } else if (member instanceof MethodTree method && method.getBody() != null) {
                if (out.element(method) instanceof ExecutableElement symbol) {
                    declared.add(symbol);
                    methods.add(method(method, symbol));
                }
            } else if (member instanceof VariableTree field && out.element(field) instanceof VariableElement symbol) {
                boolean isStatic = symbol.getModifiers().contains(Modifier.STATIC);
                if (symbol.getKind() == ElementKind.ENUM_CONSTANT) {
                    staticCode.add(out.implied(field, null, "Expression", expressions.write(field.getInitializer())));
                } else if (!isStatic || symbol.getConstantValue() == null) {
                    if (isStatic && (field.getInitializer() != null || symbol.getModifiers().contains(Modifier.FINAL))) {
                        computed.add(out.field(symbol));
                    }
                    if (field.getInitializer() != null) {
                        int value = expressions.write(field.getInitializer());
                        (isStatic ? staticCode : instanceCode).add(assignment(field, symbol, value));
                    }
                }
            }
            if (firstInitializer == null && instanceCode.size() > before) {
                firstInitializer = out.range(member);
            }
        }
        for (RecordComponentElement component : type.getRecordComponents()) {
            ExecutableElement accessor = component.getAccessor();
            if (accessor != null && !declared.contains(accessor)) {
                int value = expressions.member(tree, componentField(component.getSimpleName()));
                int body = out.implied(tree, null, "Block", List.of(out.implied(tree, null, "Return", value)));
                methods.add(list(out.method(accessor), out.place(tree), List.of(), body, List.of(), false));
            }
        }
        enclosing.pop();
        out.classes.set(position, list(out.id(type.asType()), out.id(outerType(type)), methods, instanceCode,
                firstInitializer, staticCode, computed));
    }

    private Raw method(MethodTree tree, ExecutableElement symbol) {
        List<Integer> params = tree.getParameters().stream().map(it -> out.variable(out.element(it))).toList();
        BlockTree written = writtenBody(tree.getBody());
        int body = statements.apart(() -> statements.write(written));
        List<Integer> epilogue = new ArrayList<>();
        if (assignsComponents(symbol)) {
            for (VariableTree param : tree.getParameters()) {
                Element variable = out.element(param);
                int value = out.implied(tree, variable.asType(), "Variable", out.variable(variable));
                epilogue.add(assignment(tree, componentField(param.getName()), value));
            }
        }
        boolean locks = written != tree.getBody() || symbol.getModifiers().contains(Modifier.SYNCHRONIZED);
        return list(out.method(symbol), out.range(tree), params, body, epilogue, locks);
    }

    /** Lombok's {@code Synchronized} puts a block of its own around a method's. */
    private BlockTree writtenBody(BlockTree body) {
        Tree inner = body;
        while (!out.isWritten(inner)) {
            if (inner instanceof BlockTree block && block.getStatements().size() == 1) {
                inner = block.getStatements().get(0);
            } else if (inner instanceof SynchronizedTree lock) {
                inner = lock.getBlock();
            } else {
                return body;
            }
        }
        return inner instanceof BlockTree block ? block : body;
    }

    /** Whether it is a record's compact or implicit constructor. */
    private boolean assignsComponents(ExecutableElement method) {
        if (enclosing.peek().getKind() != ElementKind.RECORD || method.getKind() != ElementKind.CONSTRUCTOR) {
            return false;
        }
        long generated = 1L << 36;
        long compact = 1L << 51;
        return ((Long) TreesTables.get(method, "flags") & (generated | compact)) != 0;
    }

    private Element componentField(CharSequence name) {
        return ElementFilter.fieldsIn(enclosing.peek().getEnclosedElements()).stream()
                .filter(field -> field.getSimpleName().contentEquals(name))
                .findFirst()
                .orElseThrow();
    }

    private int assignment(Tree near, Element field, int value) {
        int assign = out.implied(near, field.asType(), "Assign", expressions.member(near, field), value);
        return out.implied(near, null, "Expression", assign);
    }
}
