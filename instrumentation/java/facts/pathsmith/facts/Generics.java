package pathsmith.facts;

import com.sun.source.util.JavacTask;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.StringJoiner;
import java.util.stream.Stream;
import javax.lang.model.element.Element;
import javax.lang.model.element.TypeElement;
import javax.lang.model.type.ArrayType;
import javax.lang.model.type.DeclaredType;
import javax.lang.model.type.ExecutableType;
import javax.lang.model.type.IntersectionType;
import javax.lang.model.type.TypeKind;
import javax.lang.model.type.TypeMirror;
import javax.lang.model.type.TypeVariable;
import javax.lang.model.type.WildcardType;
import javax.lang.model.util.Elements;
import javax.lang.model.util.Types;

/** Chooses arguments for type variables, and writes types down. */
final class Generics {
    /** The most natural first. */
    private static final List<String> CANDIDATES = List.of(
            "java.lang.String", "java.lang.Integer", "java.util.concurrent.TimeUnit", "java.lang.RuntimeException");

    private final Elements elements;
    private final Types types;
    private final TypeTable table;
    private final List<TypeMirror> candidates;

    Generics(JavacTask task, TypeTable table) {
        this.elements = task.getElements();
        this.types = task.getTypes();
        this.table = table;
        this.candidates = CANDIDATES.stream().map(name -> elements.getTypeElement(name).asType()).toList();
    }

    /** A type for each of a method's own variables, except where none fits. */
    Map<Element, TypeMirror> instantiate(ExecutableType method) {
        Map<Element, TypeMirror> bindings = new HashMap<>();
        for (TypeVariable variable : method.getTypeVariables()) {
            TypeMirror upper = variable.getUpperBound();
            if (upper.getKind() == TypeKind.TYPEVAR) {
                bindings.put(variable.asElement(), bindings.getOrDefault(types.asElement(upper), types.erasure(upper)));
                continue;
            }
            List<? extends TypeMirror> bounds =
                    upper.getKind() == TypeKind.INTERSECTION ? ((IntersectionType) upper).getBounds() : List.of(upper);
            Stream.concat(candidates.stream(), bounds.stream().map(types::erasure))
                    .filter(type -> bounds.stream().allMatch(bound -> types.isSubtype(type, types.erasure(bound))))
                    .findFirst()
                    .ifPresent(type -> bindings.put(variable.asElement(), type));
        }
        return bindings;
    }

    /** Fully qualified source. Type variables without a binding are erased. */
    String spell(TypeMirror type, Map<Element, TypeMirror> bindings) {
        return switch (type.getKind()) {
            case ARRAY -> spell(((ArrayType) type).getComponentType(), bindings) + "[]";
            case TYPEVAR -> spell(bindings.getOrDefault(types.asElement(type), types.erasure(type)), bindings);
            case WILDCARD -> {
                WildcardType wildcard = (WildcardType) type;
                if (wildcard.getExtendsBound() != null) {
                    yield "? extends " + spell(wildcard.getExtendsBound(), bindings);
                }
                yield wildcard.getSuperBound() == null ? "?" : "? super " + spell(wildcard.getSuperBound(), bindings);
            }
            case DECLARED -> {
                String name = table.sourceName((TypeElement) types.asElement(type));
                StringJoiner text = new StringJoiner(", ", name + "<", ">").setEmptyValue(name);
                ((DeclaredType) type).getTypeArguments().forEach(argument -> text.add(spell(argument, bindings)));
                yield text.toString();
            }
            default ->
                type.getKind().isPrimitive() ? type.getKind().name().toLowerCase(Locale.ROOT) : "java.lang.Object";
        };
    }

    /** The name of the type's erasure, as {@link Class#getName} gives it. */
    String runtimeName(TypeMirror type) {
        TypeMirror erased = types.erasure(type);
        return switch (erased.getKind()) {
            case ARRAY -> descriptor(erased);
            case DECLARED -> elements.getBinaryName((TypeElement) types.asElement(erased)).toString();
            default -> spell(erased, Map.of());
        };
    }

    private String descriptor(TypeMirror type) {
        return switch (type.getKind()) {
            case ARRAY -> "[" + descriptor(((ArrayType) type).getComponentType());
            case BOOLEAN -> "Z";
            case LONG -> "J";
            default ->
                type.getKind().isPrimitive() ? type.getKind().name().substring(0, 1) : "L" + runtimeName(type) + ";";
        };
    }
}
