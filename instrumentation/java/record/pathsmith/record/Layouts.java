package pathsmith.record;

import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import pathsmith.record.Table.Place;

/** Works out once for each class how its objects can be read without running any of the program's code. */
final class Layouts extends ClassValue<Layouts.Layout> {
    /** The collections and maps whose iterators take no lock and call nothing outside them. */
    private static final Pattern CONTAINERS = Pattern.compile("java\\.util\\.("
            + "ArrayList(\\$SubList)?|LinkedList|ArrayDeque|PriorityQueue|Arrays\\$ArrayList"
            + "|(Linked)?HashSet|(Regular|Jumbo)EnumSet|(Linked|Identity)?HashMap|TreeMap|EnumMap"
            + "|HashMap\\$(KeySet|Values)|LinkedHashMap\\$Linked(KeySet|Values)|TreeMap\\$Values"
            + "|ImmutableCollections\\$\\w+|Collections\\$((Empty|Singleton)(List|Set|Map)|CopiesList)"
            + "|concurrent\\.(CopyOnWriteArray(List|Set)|ConcurrentLinked(Queue|Deque)|ConcurrentSkipListMap"
            + "|ConcurrentHashMap(\\$(KeySet|Values)View)?))"
            + "|com\\.google\\.common\\.collect\\.(Regular|Singleton)Immutable(List|Set|Map|BiMap)");
    /** Those that pass calls on to another, which may be lazy, or that lock or compare; and where they keep it. */
    private static final String[][] WRAPPERS = {
        {"java.util.Collections$UnmodifiableCollection", "c"},
        {"java.util.Collections$SynchronizedCollection", "c"},
        {"java.util.Collections$CheckedCollection", "c"},
        {"java.util.Collections$UnmodifiableMap", "m"},
        {"java.util.Collections$SynchronizedMap", "m"},
        {"java.util.Collections$CheckedMap", "m"},
        {"java.util.Collections$SetFromMap", "m"},
        {"java.util.TreeSet", "m"},
        {"java.util.concurrent.ConcurrentSkipListSet", "m"},
        {"java.util.Properties", "map"}
    };

    private final Table table;

    Layouts(Table table) {
        this.table = table;
    }

    enum Kind {
        /** See {@link PlainValues}. */
        PLAIN,
        ARRAY,
        OPTIONAL,
        CONTAINER,
        /** Its one field holds the container to read. */
        WRAPPER,
        OBJECT,
        UNREADABLE
    }

    static final class Layout {
        Kind kind;
        /** The type's name in a capture; null where plain JSON implies it. */
        String key;
        /** Binary names, the class's own included. */
        final Set<String> supertypes = new HashSet<>();
        final List<Field> fields = new ArrayList<>();
        /** One for each field. */
        final List<Place> places = new ArrayList<>();
    }

    @Override
    protected Layout computeValue(Class<?> type) {
        Layout layout = new Layout();
        addSupertypes(type, layout.supertypes);
        if (PlainValues.includes(type)) {
            layout.kind = Kind.PLAIN;
            layout.key = PlainValues.key(type);
        } else if (type.isArray() || type == Optional.class) {
            layout.kind = type.isArray() ? Kind.ARRAY : Kind.OPTIONAL;
        } else if (CONTAINERS.matcher(type.getName()).matches()) {
            layout.kind = Kind.CONTAINER;
        } else if (type.getName().startsWith("java.util.") && addWrapped(type, layout)) {
            layout.kind = Kind.WRAPPER;
        } else {
            addFields(type, layout);
            layout.kind = layout.key == null ? Kind.UNREADABLE : Kind.OBJECT;
        }
        return layout;
    }

    private static void addSupertypes(Class<?> type, Set<String> names) {
        if (type != null && names.add(type.getName())) {
            addSupertypes(type.getSuperclass(), names);
            for (Class<?> implemented : type.getInterfaces()) {
                addSupertypes(implemented, names);
            }
        }
    }

    private static boolean addWrapped(Class<?> type, Layout layout) {
        for (Class<?> owner = type; owner != null; owner = owner.getSuperclass()) {
            for (String[] wrapper : WRAPPERS) {
                Field field = owner.getName().equals(wrapper[0]) ? Fields.open(owner, wrapper[1]) : null;
                if (field != null) {
                    return layout.fields.add(field);
                }
            }
        }
        return false;
    }

    /** A subclass that the project does not declare, such as a framework's proxy, counts as the class it extends. */
    private void addFields(Class<?> type, Layout layout) {
        Set<String> names = new HashSet<>();
        for (Class<?> owner = type; owner != null; owner = owner.getSuperclass()) {
            Table.Type known = table.types.get(owner.getName());
            if (known == null || !known.isData) {
                continue;
            }
            layout.key = layout.key == null ? known.key : layout.key;
            for (Place place : known.fields) {
                if (names.add(place.name)) {
                    add(Fields.open(owner, place.name), place, layout);
                }
            }
        }
        if (Throwable.class.isAssignableFrom(type)) {
            layout.key = layout.key == null ? type.getName().replace('$', '.') : layout.key;
            // Not getMessage, which a subclass may override.
            add(names.contains("message") ? null : Fields.open(Throwable.class, "detailMessage"), Place.MESSAGE, layout);
        }
    }

    private static void add(Field field, Place place, Layout layout) {
        if (field != null && !Modifier.isStatic(field.getModifiers())) {
            layout.fields.add(field);
            layout.places.add(place);
        }
    }
}
