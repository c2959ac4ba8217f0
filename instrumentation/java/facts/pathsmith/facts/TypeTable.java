package pathsmith.facts;

import com.sun.source.util.JavacTask;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import javax.lang.model.element.Element;
import javax.lang.model.element.ElementKind;
import javax.lang.model.element.ExecutableElement;
import javax.lang.model.element.Modifier;
import javax.lang.model.element.NestingKind;
import javax.lang.model.element.TypeElement;
import javax.lang.model.element.VariableElement;
import javax.lang.model.type.ArrayType;
import javax.lang.model.type.DeclaredType;
import javax.lang.model.type.IntersectionType;
import javax.lang.model.type.TypeKind;
import javax.lang.model.type.TypeMirror;
import javax.lang.model.type.TypeVariable;
import javax.lang.model.type.WildcardType;
import javax.lang.model.util.Elements;
import javax.lang.model.util.Types;

/** Numbers the types and classes of all modules. Generics are erased, except for containers and functions. */
final class TypeTable {
    /** Type arguments nested deeper than this are erased, which ends recursive bounds. */
    private static final int MOST_DEPTH = 5;

    private final Set<String> parameterized;
    private final Map<String, Integer> typeIds = new HashMap<>();
    private final List<String> keys = new ArrayList<>();
    private final List<JsonObject> typeRecords = new ArrayList<>();
    private final Map<String, Integer> classIds = new HashMap<>();
    private final List<JsonObject> classRecords = new ArrayList<>();
    private final Set<Integer> described = new LinkedHashSet<>();
    /** The project's classes, in this module and in earlier ones. */
    private final Set<Integer> own = new LinkedHashSet<>();
    /** The classes that the current module has mentioned. */
    private final Map<TypeElement, Integer> mentioned = new LinkedHashMap<>();

    /** Each is a generic class, then the types that are its arguments somewhere. */
    private final Set<List<Integer>> instances = new LinkedHashSet<>();

    private Elements elements;
    private Types types;
    private TypeMirror object;

    TypeTable(Set<String> parameterized) {
        this.parameterized = parameterized;
    }

    /** Starts on another module. */
    void use(JavacTask task) {
        elements = task.getElements();
        types = task.getTypes();
        object = elements.getTypeElement("java.lang.Object").asType();
        mentioned.clear();
        for (TypeKind kind : TypeKind.values()) {
            if (kind.isPrimitive()) {
                id(types.getArrayType(types.getPrimitiveType(kind)));
            }
        }
    }

    /** -1 for void, and for what is not the type of a value. The type of null is Object. */
    int id(TypeMirror type) {
        return id(type, Map.of());
    }

    /** The same, with some type variables replaced. */
    int id(TypeMirror type, Map<Element, TypeMirror> bindings) {
        return type == null ? -1 : id(type, bindings, 0);
    }

    private int id(TypeMirror type, Map<Element, TypeMirror> bindings, int depth) {
        return switch (type.getKind()) {
            case VOID, NONE, PACKAGE, MODULE, EXECUTABLE, OTHER -> -1;
            case NULL, ERROR -> id(object);
            case ARRAY -> {
                int element = id(((ArrayType) type).getComponentType(), bindings, depth);
                yield intern(keys.get(element) + "[]", new JsonObject().put("element", element));
            }
            case WILDCARD -> id(bound((WildcardType) type), bindings, depth);
            case TYPEVAR -> id(bound((TypeVariable) type, bindings), bindings, depth);
            case INTERSECTION -> id(((IntersectionType) type).getBounds().get(0), bindings, depth);
            case UNION -> id(types.erasure(type));
            case DECLARED -> declared((DeclaredType) type, bindings, depth);
            default -> intern(type.getKind().name().toLowerCase(Locale.ROOT), new JsonObject());
        };
    }

    private TypeMirror bound(WildcardType type) {
        TypeMirror bound = type.getExtendsBound() != null ? type.getExtendsBound() : type.getSuperBound();
        return bound == null ? object : bound;
    }

    private TypeMirror bound(TypeVariable type, Map<Element, TypeMirror> bindings) {
        if (!type.asElement().getSimpleName().toString().startsWith("<captured")) {
            // MyBatis-Plus gives back any kind of page that it is given.
            boolean isPage = types.erasure(type).toString().endsWith(".metadata.IPage");
            return bindings.getOrDefault(type.asElement(), isPage ? type.getUpperBound() : types.erasure(type));
        }
        return type.getLowerBound().getKind() == TypeKind.NULL ? type.getUpperBound() : type.getLowerBound();
    }

    private int declared(DeclaredType type, Map<Element, TypeMirror> bindings, int depth) {
        TypeElement element = (TypeElement) type.asElement();
        int classId = classId(element);
        String name = sourceName(element);
        List<Integer> arguments = new ArrayList<>();
        if (parameterized.contains(name) || name.startsWith("java.util.function.")) {
            List<? extends TypeMirror> given = depth < MOST_DEPTH ? type.getTypeArguments() : List.of();
            for (int at = 0; at < element.getTypeParameters().size(); at++) {
                arguments.add(id(at < given.size() ? given.get(at) : object, bindings, depth + 1));
            }
        }
        StringJoiner key = new StringJoiner(",", name + "<", ">").setEmptyValue(name);
        arguments.forEach(argument -> key.add(keys.get(argument)));
        Integer known = typeIds.get(key.toString());
        return known != null
                ? known
                : intern(key.toString(), new JsonObject().put("class", classId).put("arguments", arguments));
    }

    /** Notes the generic classes in the type of an input, where all of their arguments are known. */
    void noteInstances(TypeMirror type) {
        if (type.getKind() != TypeKind.DECLARED) {
            return;
        }
        List<? extends TypeMirror> arguments = ((DeclaredType) type).getTypeArguments();
        arguments.forEach(this::noteInstances);
        TypeElement element = (TypeElement) types.asElement(type);
        if (!arguments.isEmpty() && element.getKind().isClass()
                && arguments.stream().allMatch(it -> it.getKind() == TypeKind.DECLARED)) {
            List<Integer> instance = new ArrayList<>(List.of(classId(element)));
            arguments.forEach(argument -> instance.add(id(argument)));
            instances.add(instance);
        }
    }

    private int intern(String key, JsonObject record) {
        return typeIds.computeIfAbsent(key, absent -> {
            keys.add(key);
            typeRecords.add(record.put("key", key));
            return keys.size() - 1;
        });
    }

    /** The key of a method's function: {@code com.x.Outer.Inner.put(int,java.lang.String)}. */
    String key(ExecutableElement method) {
        return sourceName((TypeElement) method.getEnclosingElement()) + "." + signature(method);
    }

    /** {@code put(int,java.lang.String)}, with erased types. */
    String signature(ExecutableElement method) {
        StringJoiner signature = new StringJoiner(",", method.getSimpleName() + "(", ")");
        for (VariableElement parameter : method.getParameters()) {
            signature.add(keys.get(id(types.erasure(parameter.asType()))).replaceAll("<.*>", ""));
        }
        return signature.toString();
    }

    /** {@code com.x.Outer.Inner}; for a local or anonymous class, its binary name. */
    String sourceName(TypeElement type) {
        if (type.getNestingKind() == NestingKind.MEMBER) {
            return sourceName((TypeElement) type.getEnclosingElement()) + "." + type.getSimpleName();
        }
        return elements.getBinaryName(type).toString();
    }

    int classId(TypeElement type) {
        Integer id = mentioned.get(type);
        if (id != null) {
            return id;
        }
        int fresh = classRecords.size();
        id = classIds.computeIfAbsent(sourceName(type), absent -> fresh);
        mentioned.put(type, id);
        if (id == fresh) {
            classRecords.add(new JsonObject());
            outline(type, classRecords.get(id));
        }
        return id;
    }

    void setOwn(TypeElement type) {
        own.add(classId(type));
    }

    boolean isOwn(TypeElement type) {
        return own.contains(classId(type));
    }

    List<TypeElement> mentioned() {
        return new ArrayList<>(mentioned.keySet());
    }

    /** The record to which to add a class's members; null if they have been added before. */
    JsonObject startDescribing(TypeElement type) {
        int id = classId(type);
        return described.add(id) ? classRecords.get(id) : null;
    }

    private void outline(TypeElement type, JsonObject record) {
        Set<Modifier> modifiers = type.getModifiers();
        boolean member = type.getNestingKind() == NestingKind.MEMBER;
        String packageName = elements.getPackageOf(type).getQualifiedName().toString();
        Element outer = type.getEnclosingElement();
        while (outer != null && !(outer instanceof TypeElement)) {
            outer = outer.getEnclosingElement();
        }
        List<String> constants = new ArrayList<>();
        if (type.getKind() == ElementKind.ENUM) {
            type.getEnclosedElements().stream()
                    .filter(it -> it.getKind() == ElementKind.ENUM_CONSTANT)
                    .forEach(it -> constants.add(it.getSimpleName().toString()));
        }
        record.put("ty", id(types.erasure(type.asType())))
                .put("package", packageName)
                .put("name", sourceName(type).substring(packageName.isEmpty() ? 0 : packageName.length() + 1))
                .put("binary_name", elements.getBinaryName(type))
                .put("kind", type.getKind().name().toLowerCase(Locale.ROOT).replace("_type", ""))
                .put("access", access(type))
                .put("is_abstract", modifiers.contains(Modifier.ABSTRACT) || type.getKind().isInterface())
                .put("is_final", modifiers.contains(Modifier.FINAL))
                .put("is_sealed", modifiers.contains(Modifier.SEALED))
                .put("is_inner", member && type.getKind() == ElementKind.CLASS && !modifiers.contains(Modifier.STATIC))
                .put("is_local", !member && type.getNestingKind() != NestingKind.TOP_LEVEL)
                .put("deprecated", elements.isDeprecated(type))
                .put("type_parameters", type.getTypeParameters().size())
                .put("outer", outer == null ? null : classId((TypeElement) outer))
                .put("superclass", superclass(type) == null ? null : classId(superclass(type)))
                .put("supertypes", supertypes(type).stream().map(this::classId).toList())
                .put("constants", constants);
    }

    private static TypeElement superclass(TypeElement type) {
        TypeMirror superclass = type.getSuperclass();
        return superclass.getKind() == TypeKind.DECLARED ? (TypeElement) ((DeclaredType) superclass).asElement() : null;
    }

    /** Superclasses from the nearest, then interfaces with each before those it extends, then Object. */
    List<TypeElement> supertypes(TypeElement type) {
        Set<TypeElement> found = new LinkedHashSet<>();
        for (TypeElement ancestor = type; ancestor != null; ancestor = superclass(ancestor)) {
            found.add(ancestor);
        }
        new ArrayList<>(found).forEach(ancestor -> addInterfaces(ancestor, found));
        TypeElement root = (TypeElement) types.asElement(object);
        found.remove(root);
        found.add(root);
        found.remove(type);
        return new ArrayList<>(found);
    }

    private void addInterfaces(TypeElement type, Set<TypeElement> found) {
        for (TypeMirror direct : type.getInterfaces()) {
            if (direct.getKind() == TypeKind.DECLARED) {
                TypeElement element = (TypeElement) types.asElement(direct);
                found.remove(element);
                found.add(element);
                addInterfaces(element, found);
            }
        }
    }

    static String access(Element element) {
        for (Modifier level : List.of(Modifier.PUBLIC, Modifier.PROTECTED, Modifier.PRIVATE)) {
            if (element.getModifiers().contains(level)) {
                return level.toString();
            }
        }
        return "package";
    }

    JsonObject toJson() {
        return new JsonObject().put("types", typeRecords).put("classes", classRecords).put("instances", instances);
    }
}
