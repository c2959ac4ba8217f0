package pathsmith.runner;

import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** What the ids in a case mean, as crates/lang-java/src/run/registry.rs writes it down. */
final class Catalog {
    private static final Class<?>[] PRIMITIVES = {
        boolean.class, byte.class, short.class, char.class, int.class, long.class, float.class, double.class
    };
    private static final Class<?>[] CONTAINERS = {List.class, Set.class, Collection.class, Map.class};

    /** A static field, or one of the {@link Specimens}; or, with no name, the class literal of its owner. */
    record Global(int id, String owner, String name, Type type, boolean isFinal, boolean isCounter) {}

    final ProjectLoader loader;
    /** That of the tests. */
    String packageName;

    Callable[] callables;
    private final Type[] types;
    private final Map<String, Type> typesByName = new HashMap<>();
    private final Map<Integer, Global> globals = new HashMap<>();
    private final Map<String, Integer> globalsByName = new HashMap<>();
    /** The final globals that a test can name. */
    private final List<Global> constants = new ArrayList<>();

    private final Map<Class<?>, Map<Object, Integer>> constantsByClass = new HashMap<>();

    Catalog(In in, ProjectLoader loader) {
        this.loader = loader;
        types = new Type[in.number()];
        for (int id = 0; id < types.length; id++) {
            types[id] = new Type(id);
        }
        Type.Shape[] shapes = Type.Shape.values();
        for (Type type : types) {
            type.shape = shapes[in.number()];
            if (type.shape != Type.Shape.NONE) {
                readType(in, type);
            }
        }
        for (int count = in.number(); count > 0; count--) {
            Global global = new Global(in.number(), in.text(), in.text(), type(in), in.flag(), in.flag());
            globals.put(global.id(), global);
            globalsByName.put(global.owner() + "." + global.name(), global.id());
        }
        Patches.read(in, this);
        enterPackage(in);
    }

    /** Reads the part that differs between the packages of a module. */
    void enterPackage(In in) {
        packageName = in.text();
        constants.clear();
        constantsByClass.clear();
        for (int count = in.number(); count > 0; count--) {
            Global global = globals.get(in.number());
            if (global != null && global.isFinal()) {
                constants.add(global);
            }
        }
        callables = new Callable[in.number()];
        for (int id = 0; id < callables.length; id++) {
            callables[id] = new Callable(in, this);
        }
    }

    private void readType(In in, Type type) {
        type.name = in.text();
        if (in.flag()) {
            typesByName.putIfAbsent(type.name, type);
        }
        Type[] parts = types(in);
        type.element = parts.length > 0 ? parts[0] : null;
        type.key = parts.length > 1 ? parts[1] : null;
        for (int count = in.number(); count > 0; count--) {
            type.slots.add(new Type.Slot(in.text(), in.text(), type(in)));
        }
        for (int count = in.number(); count > 0; count--) {
            type.seams.add(new Type.Seam(in.text(), types(in), types(in), in.flag()));
        }
    }

    Type type(In in) {
        return types[in.number()];
    }

    Type[] types(In in) {
        Type[] list = new Type[in.number()];
        for (int i = 0; i < list.length; i++) {
            list[i] = type(in);
        }
        return list;
    }

    /** The type under which an object is reported, or null if the table has none. */
    Type typeOf(Object object) {
        Class<?> actual = object instanceof Enum<?> constant ? constant.getDeclaringClass() : object.getClass();
        if (!ProjectLoader.isOwn(actual)) {
            for (Class<?> container : CONTAINERS) {
                if (container.isInstance(object) && typesByName.containsKey(container.getName())) {
                    return typesByName.get(container.getName());
                }
            }
        }
        return typesByName.get(actual.getName());
    }

    Class<?> erasure(Type type) {
        if (type.erasure == null) {
            type.erasure = load(type.name);
        }
        return type.erasure;
    }

    /** Does not initialize it. */
    Class<?> load(String name) {
        for (Class<?> primitive : PRIMITIVES) {
            if (primitive.getName().equals(name)) {
                return primitive;
            }
        }
        try {
            return Class.forName(name, false, loader);
        } catch (ClassNotFoundException cause) {
            throw new Builder.Refusal("there is no class " + name);
        }
    }

    Object[] enumConstants(Type type) {
        if (type.constants == null) {
            type.constants = erasure(type).getEnumConstants();
        }
        return type.constants;
    }

    /** Null for each slot that getters read. */
    Field[] fields(Type type) throws NoSuchFieldException {
        if (type.fields == null) {
            Field[] fields = new Field[type.slots.size()];
            for (int i = 0; i < fields.length; i++) {
                Type.Slot slot = type.slots.get(i);
                fields[i] = slot.name().endsWith(")") ? null : field(load(slot.owner()), slot.name());
            }
            type.fields = fields;
        }
        return type.fields;
    }

    /** One that the class declares or inherits. */
    static Field field(Class<?> owner, String name) throws NoSuchFieldException {
        try {
            return Agent.open(owner.getDeclaredField(name));
        } catch (NoSuchFieldException missing) {
            if (owner.getSuperclass() == null) {
                throw missing;
            }
            return field(owner.getSuperclass(), name);
        }
    }

    Global global(int id) {
        if (!globals.containsKey(id)) {
            throw new Builder.Refusal("it uses a global that is not in the catalog");
        }
        return globals.get(id);
    }

    /** Null if the program has no such global. */
    Integer globalId(Field field) {
        return globalsByName.get(field.getDeclaringClass().getName() + "." + field.getName());
    }

    boolean isCounter(Field field) {
        Integer id = globalId(field);
        return id != null && globals.get(id).isCounter();
    }

    Field field(Global global) throws NoSuchFieldException {
        return Agent.open(load(global.owner()).getDeclaredField(global.name()));
    }

    Object valueOf(Global global) throws ReflectiveOperationException {
        if (global.owner().equals(Specimens.class.getName())) {
            return Specimens.class.getDeclaredMethod(global.name()).invoke(null);
        }
        return global.name().isEmpty() ? load(global.owner()) : field(global).get(null);
    }

    /** The first constant that holds this very object, or null. */
    Integer constantHolding(Object object) {
        Map<Object, Integer> known = constantsByClass.get(object.getClass());
        if (known == null) {
            known = new IdentityHashMap<>(2);
            Set<String> lineage = new HashSet<>();
            addLineage(object.getClass(), lineage);
            for (Global global : constants) {
                try {
                    if (lineage.contains(global.type().name)) {
                        known.putIfAbsent(valueOf(global), global.id());
                    }
                } catch (ReflectiveOperationException | LinkageError | Builder.Refusal unreadable) {
                    continue;
                }
            }
            constantsByClass.put(object.getClass(), known);
        }
        return known.get(object);
    }

    private static void addLineage(Class<?> type, Set<String> names) {
        if (type != null && names.add(type.getName())) {
            addLineage(type.getSuperclass(), names);
            for (Class<?> implemented : type.getInterfaces()) {
                addLineage(implemented, names);
            }
        }
    }
}
