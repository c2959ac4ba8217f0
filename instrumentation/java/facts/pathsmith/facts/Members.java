package pathsmith.facts;

import com.sun.source.util.JavacTask;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import javax.lang.model.element.Element;
import javax.lang.model.element.ElementKind;
import javax.lang.model.element.ExecutableElement;
import javax.lang.model.element.Modifier;
import javax.lang.model.element.TypeElement;
import javax.lang.model.element.TypeParameterElement;
import javax.lang.model.element.VariableElement;
import javax.lang.model.type.DeclaredType;
import javax.lang.model.type.ExecutableType;
import javax.lang.model.type.TypeKind;
import javax.lang.model.type.TypeMirror;
import javax.lang.model.util.ElementFilter;
import javax.lang.model.util.Elements;
import javax.lang.model.util.Types;

/** Adds the members of classes to the table. */
final class Members {
    private final Elements elements;
    private final Types types;
    private final TypeTable table;
    private final Usage usage;
    private final Generics generics;
    private final Map<TypeElement, List<ExecutableElement>> overridable = new HashMap<>();

    Members(JavacTask task, TypeTable table, Usage usage) {
        this.elements = task.getElements();
        this.types = task.getTypes();
        this.table = table;
        this.usage = usage;
        this.generics = new Generics(task, table);
    }

    /** Describes the module's classes, and those of libraries that a test may have to make or stand in for. */
    void describeAll(Request request) {
        usage.classes.keySet().forEach(this::describe);
        List<TypeElement> mentioned = table.mentioned();
        boolean draws = mentioned.stream().anyMatch(type -> table.sourceName(type).startsWith("java.awt."));
        for (String name : request.named) {
            TypeElement type = elements.getTypeElement(name);
            if (type != null) {
                table.id(types.getArrayType(types.erasure(type.asType())));
                mentioned.add(type);
            }
        }
        for (String name : request.described) {
            TypeElement type = draws || !name.startsWith("java.awt.") ? elements.getTypeElement(name) : null;
            if (type != null) {
                describe(type);
            }
        }
        TypeMirror throwable = elements.getTypeElement("java.lang.Throwable").asType();
        for (TypeElement type : mentioned) {
            if (isAbstract(type) || types.isSubtype(type.asType(), throwable) || !isPlatform(type)) {
                describe(type);
                table.supertypes(type).forEach(this::describe);
            }
        }
    }

    private static boolean isAbstract(TypeElement type) {
        return type.getKind().isInterface() || type.getModifiers().contains(Modifier.ABSTRACT);
    }

    private boolean isPlatform(TypeElement type) {
        return table.sourceName(type).matches("(javax?|jdk|sun)\\..*");
    }

    private void describe(TypeElement type) {
        JsonObject record = table.startDescribing(type);
        if (record == null) {
            return;
        }
        Integer file = usage.classes.get(type);
        if (file != null) {
            table.setOwn(type);
        }
        List<JsonObject> methods = new ArrayList<>();
        List<JsonObject> fields = new ArrayList<>();
        for (Element member : type.getEnclosedElements()) {
            if (file == null && !member.getModifiers().contains(Modifier.PUBLIC)
                    && !member.getModifiers().contains(Modifier.ABSTRACT)) {
                continue;
            }
            if (member.getKind() == ElementKind.FIELD) {
                fields.add(field((VariableElement) member, member.asType()));
            } else if (member.getKind() == ElementKind.METHOD || member.getKind() == ElementKind.CONSTRUCTOR) {
                ExecutableElement method = (ExecutableElement) member;
                methods.add(method(method, (ExecutableType) method.asType()).put("bridges", bridges(type, method)));
            }
        }
        if (isAbstract(type) && !isPlatform(type)) {
            methods.addAll(specialized(type));
        }
        if (file != null) {
            fields.addAll(injectedByLibrary(type));
            record.put("annotations", Annotations.names(type));
        }
        record.put("reaches_out", file != null && usage.initializers.reachesOut(type));
        record.put("file", file).put("methods", methods).put("fields", fields);
    }

    /** The fields that a framework fills in a library's base class, as the project's subclass sees them. */
    private List<JsonObject> injectedByLibrary(TypeElement type) {
        List<JsonObject> records = new ArrayList<>();
        for (TypeElement ancestor : table.supertypes(type)) {
            if (table.isOwn(ancestor) || usage.classes.containsKey(ancestor) || !ancestor.getKind().isClass()) {
                break;
            }
            for (VariableElement field : ElementFilter.fieldsIn(ancestor.getEnclosedElements())) {
                if (Annotations.isInjected(field)) {
                    TypeMirror view = types.asMemberOf((DeclaredType) type.asType(), field);
                    records.add(field(field, view).put("inherited", true));
                }
            }
        }
        return records;
    }

    /** The methods that an overriding method could see differently: those of generic supertypes. */
    private List<ExecutableElement> overridable(TypeElement type) {
        return overridable.computeIfAbsent(type, absent -> table.supertypes(type).stream()
                .filter(ancestor -> !ancestor.getTypeParameters().isEmpty())
                .flatMap(ancestor -> ElementFilter.methodsIn(ancestor.getEnclosedElements()).stream())
                .filter(it -> !it.getModifiers().contains(Modifier.STATIC))
                .filter(it -> !it.getModifiers().contains(Modifier.PRIVATE))
                .toList());
    }

    private Set<String> bridges(TypeElement type, ExecutableElement method) {
        Set<String> signatures = new TreeSet<>();
        for (ExecutableElement other : overridable(type)) {
            if (other.getSimpleName().equals(method.getSimpleName()) && elements.overrides(method, other, type)) {
                signatures.add(table.signature(other));
            }
        }
        signatures.remove(table.signature(method));
        return signatures;
    }

    /** The methods of generic supertypes that a mock answers, as this type sees them. */
    private List<JsonObject> specialized(TypeElement type) {
        List<JsonObject> records = new ArrayList<>();
        if (overridable(type).isEmpty()) {
            return records;
        }
        Set<Element> inherited = new HashSet<>(elements.getAllMembers(type));
        Set<String> seen = new HashSet<>();
        for (ExecutableElement method : ElementFilter.methodsIn(type.getEnclosedElements())) {
            seen.add(table.signature(method));
            seen.addAll(bridges(type, method));
        }
        for (ExecutableElement method : overridable(type)) {
            if ((method.getModifiers().contains(Modifier.ABSTRACT) || type.getKind().isInterface())
                    && inherited.contains(method)
                    && seen.add(table.signature(method))) {
                ExecutableType view = (ExecutableType) types.asMemberOf((DeclaredType) type.asType(), method);
                records.add(method(method, view).put("inherited", true));
            }
        }
        return records;
    }

    private JsonObject method(ExecutableElement method, ExecutableType view) {
        Map<Element, TypeMirror> bindings = generics.instantiate(view);
        List<JsonObject> parameters = new ArrayList<>();
        for (int at = 0; at < method.getParameters().size(); at++) {
            VariableElement parameter = method.getParameters().get(at);
            TypeMirror type = view.getParameterTypes().get(at);
            parameters.add(new JsonObject()
                    .put("name", parameter.getSimpleName())
                    .put("setting", Annotations.setting(Annotations.setting(method) == null ? parameter : method))
                    .put("typed", typed(type, parameter.asType(), bindings))
                    .put("instantiated", table.id(type, bindings)));
        }
        TypeMirror result = view.getReturnType();
        boolean isVoid = result.getKind() == TypeKind.VOID;
        Set<Modifier> modifiers = method.getModifiers();
        if (usage.classes.containsKey(method.getEnclosingElement())) {
            view.getParameterTypes().forEach(table::noteInstances);
            if (modifiers.contains(Modifier.ABSTRACT)) {
                table.noteInstances(result);
            }
        }
        return new JsonObject()
                .put("name", method.getSimpleName())
                .put("signature", table.signature(method))
                .put("access", TypeTable.access(method))
                .put("is_static", modifiers.contains(Modifier.STATIC))
                .put("is_abstract", modifiers.contains(Modifier.ABSTRACT))
                .put("is_final", modifiers.contains(Modifier.FINAL))
                .put("variadic", method.isVarArgs())
                .put("deprecated", elements.isDeprecated(method))
                .put("generic", !view.getTypeVariables().isEmpty())
                .put("instantiable", bindings.size() == view.getTypeVariables().size())
                .put("injects", Annotations.isInjected(method) || Annotations.setting(method) != null)
                .put("reads_only", usage.readsOnly(method))
                .put("params", parameters)
                .put("result", isVoid ? null : typed(result, method.getReturnType(), bindings))
                .put("throws", checked(view));
    }

    private List<Integer> checked(ExecutableType method) {
        List<Integer> classes = new ArrayList<>();
        for (TypeMirror thrown : method.getThrownTypes()) {
            TypeMirror erased = types.erasure(thrown);
            if (erased.getKind() == TypeKind.DECLARED
                    && !types.isSubtype(erased, elements.getTypeElement("java.lang.RuntimeException").asType())
                    && !types.isSubtype(erased, elements.getTypeElement("java.lang.Error").asType())) {
                classes.add(table.classId((TypeElement) types.asElement(erased)));
            }
        }
        return classes;
    }

    private JsonObject field(VariableElement field, TypeMirror type) {
        ExecutableElement plain = usage.getters.plain.get(field);
        ExecutableElement getter = plain != null ? plain : usage.getters.copying.get(field);
        ExecutableElement sizeGetter = usage.getters.sizing.get(field);
        boolean isStatic = field.getModifiers().contains(Modifier.STATIC);
        String accessor = getter == null ? null : table.signature(getter);
        if (field.getEnclosingElement().getKind() == ElementKind.RECORD && !isStatic && accessor == null) {
            accessor = field.getSimpleName() + "()";
        }
        return new JsonObject()
                .put("name", field.getSimpleName())
                .put("typed", typed(type, field.asType(), Map.of()))
                .put("access", TypeTable.access(field))
                .put("is_static", isStatic)
                .put("is_final", field.getModifiers().contains(Modifier.FINAL))
                .put("assigned", usage.assigned.contains(field))
                .put("counted", usage.counted.contains(field))
                .put("annotations", Annotations.names(field))
                .put("json_name", Annotations.jsonName(field))
                .put("setting", Annotations.setting(field))
                .put("constant", constant(field.getConstantValue()))
                .put("getter", accessor)
                .put("getter_copies", getter != plain)
                .put("size_getter", sizeGetter == null ? null : table.signature(sizeGetter));
    }

    /** Floats go by their bits and text by its UTF-16 units, since JSON cannot hold all of either. */
    private static JsonObject constant(Object value) {
        if (value instanceof String text) {
            return new JsonObject().put("text", text.chars().boxed().toList());
        } else if (value instanceof Boolean truth) {
            return new JsonObject().put("bool", truth ? 1 : 0);
        } else if (value instanceof Character unit) {
            return new JsonObject().put("int", (int) unit);
        } else if (value instanceof Double || value instanceof Float) {
            return new JsonObject().put("float", Double.doubleToLongBits(((Number) value).doubleValue()));
        }
        return value == null ? null : new JsonObject().put("int", value);
    }

    private JsonObject typed(TypeMirror type, TypeMirror original, Map<Element, TypeMirror> bindings) {
        Integer variable = null;
        if (types.asElement(type) instanceof TypeParameterElement parameter
                && parameter.getGenericElement() instanceof TypeElement owner) {
            variable = owner.getTypeParameters().indexOf(parameter);
        }
        return new JsonObject()
                .put("variable", variable)
                .put("ty", table.id(type))
                .put("erased", generics.runtimeName(original))
                .put("declared", generics.spell(type, bindings));
    }
}
