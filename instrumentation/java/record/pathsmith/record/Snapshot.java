package pathsmith.record;

import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Collection;
import java.util.IdentityHashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import pathsmith.record.Layouts.Kind;
import pathsmith.record.Layouts.Layout;
import pathsmith.record.Table.Place;

/** Writes the values of one record. It reads fields, and calls only methods that take no lock and are the JDK's. */
final class Snapshot {
    private static final String OMITTED = "{\"$\":\"omitted\"}";
    /** A level is up to three of JSON's, of which readers take 64. */
    private static final int MOST_DEPTH = 18;

    private final Json out;
    private final Settings settings;
    private final Layouts layouts;
    private final Map<Object, String> dependencies = new IdentityHashMap<>(4);
    /** The objects that the value at hand is inside. */
    private final List<Object> path = new ArrayList<>();

    Snapshot(Json out, Settings settings, Layouts layouts) {
        this.out = out;
        this.settings = settings;
        this.layouts = layouts;
    }

    /** Null unless the record holds the object as a dependency. */
    String idOf(Object dependency) {
        return dependencies.get(dependency);
    }

    boolean isFull() {
        return out.length() >= settings.size;
    }

    /** Whether it can matter that two references are to this one object. */
    boolean hasIdentity(Object value) {
        return value != null && layouts.get(value.getClass()).kind != Kind.PLAIN;
    }

    void write(Object value, Place place) {
        int start = out.length();
        int depth = path.size();
        boolean written;
        try {
            written = !isFull() && value(value, place);
        } catch (ReflectiveOperationException | RuntimeException | LinkageError unreadable) {
            // Such as a list that another thread is changing.
            written = false;
        }
        while (path.size() > depth) {
            path.remove(path.size() - 1);
        }
        if (!written) {
            out.cut(start).raw(OMITTED);
        }
    }

    /** This and those below give false for a value that must be omitted. */
    private boolean value(Object value, Place place) throws ReflectiveOperationException {
        if (value == null) {
            out.raw("null");
            return true;
        }
        Layout layout = layouts.get(value.getClass());
        if (place.type != null && place.type.isDependency && layout.supertypes.contains(place.type.binaryName)) {
            out.raw("{\"$\":\"dependency\",\"id\":").text(name(value, place)).raw("}");
            return true;
        }
        if (layout.kind == Kind.PLAIN) {
            return plain(PlainValues.simplify(value, place), layout, place);
        }
        for (Object outer : path) {
            if (outer == value) {
                return false;
            }
        }
        path.add(value);
        if (path.size() > Math.min(settings.depth, MOST_DEPTH)) {
            return false;
        }
        switch (layout.kind) {
            case ARRAY:
                return array(value, place);
            case OPTIONAL:
                return value(((Optional<?>) value).orElse(null), place);
            case CONTAINER:
            case WRAPPER:
                return container(value, place);
            case OBJECT:
                return object(value, layout, place);
            default:
                return false;
        }
    }

    private String name(Object dependency, Place place) {
        String id = dependencies.get(dependency);
        if (id == null) {
            id = dependencies.containsValue(place.name) ? place.name + "#" + dependencies.size() : place.name;
            dependencies.put(dependency, id);
        }
        return id;
    }

    private boolean plain(Object simple, Layout layout, Place place) {
        boolean isTyped = place.type != null && place.type.isGeneral && layout.key != null;
        openTyped(isTyped, layout);
        if (simple instanceof Object[]) {
            Object[] parts = (Object[]) simple;
            out.raw("{");
            for (int at = 0; at < parts.length; at += 2) {
                out.key((String) parts[at]);
                write(parts[at + 1], Place.UNKNOWN);
            }
            out.raw("}");
        } else if (simple instanceof String && isWritable((String) simple)) {
            out.text((String) simple);
        } else if (simple instanceof Number || simple instanceof Boolean) {
            out.raw(simple.toString());
        } else {
            return false;
        }
        out.raw(isTyped ? "}" : "");
        return true;
    }

    private void openTyped(boolean isTyped, Layout layout) {
        if (isTyped) {
            out.raw("{\"$\":\"typed\"").key("type").text(layout.key).key("value");
        }
    }

    /** Whether it is short enough, and has no half of a surrogate pair, which UTF-8 cannot hold. */
    private boolean isWritable(String text) {
        int bytes = 0;
        for (int at = 0; at < text.length() && bytes <= settings.text; ) {
            int point = text.codePointAt(at);
            if (point >= Character.MIN_SURROGATE && point <= Character.MAX_SURROGATE) {
                return false;
            }
            bytes += point < 0x80 ? 1 : point < 0x800 ? 2 : point < 0x10000 ? 3 : 4;
            at += Character.charCount(point);
        }
        return bytes <= settings.text;
    }

    private boolean array(Object array, Place place) throws ReflectiveOperationException {
        int length = Array.getLength(array);
        if (array instanceof char[]) {
            // As text, so that masking can read it.
            return length <= settings.text && value(new String((char[]) array), Place.UNKNOWN);
        }
        if (array instanceof byte[]) {
            if (length <= settings.text) {
                out.raw("{\"$\":\"bytes\",\"base64\":").text(Base64.getEncoder().encodeToString((byte[]) array)).raw("}");
            }
            return length <= settings.text;
        }
        out.raw("[");
        for (int at = 0; at < length && hasRoom(at); at++) {
            out.next();
            write(Array.get(array, at), place);
        }
        out.raw("]");
        return true;
    }

    private boolean hasRoom(int elements) {
        return elements < settings.elements && !isFull();
    }

    private boolean container(Object container, Place place) throws ReflectiveOperationException {
        Object inner = container;
        Layout layout = layouts.get(inner.getClass());
        while (layout.kind == Kind.WRAPPER) {
            inner = layout.fields.get(0).get(inner);
            layout = layouts.get(inner.getClass());
        }
        if (layout.kind != Kind.CONTAINER) {
            return false;
        }
        if (container instanceof Map) {
            map((Map<?, ?>) inner, place);
            return true;
        }
        Iterator<?> items = (inner instanceof Map ? ((Map<?, ?>) inner).keySet() : (Collection<?>) inner).iterator();
        out.raw("[");
        for (int count = 0; items.hasNext() && hasRoom(count); count++) {
            out.next();
            write(items.next(), place);
        }
        out.raw("]");
        return true;
    }

    private void map(Map<?, ?> map, Place place) {
        List<Object> keys = new ArrayList<>();
        List<Object> values = new ArrayList<>();
        boolean isObject = true;
        for (Iterator<? extends Map.Entry<?, ?>> entries = map.entrySet().iterator();
                entries.hasNext() && hasRoom(keys.size()); ) {
            Map.Entry<?, ?> entry = entries.next();
            Object key = entry.getKey();
            isObject &= key instanceof String && !key.equals("$") && isWritable((String) key);
            keys.add(key);
            values.add(entry.getValue());
        }
        out.raw(isObject ? "{" : "{\"$\":\"map\",\"entries\":[");
        for (int at = 0; at < keys.size() && !isFull(); at++) {
            if (isObject) {
                out.key((String) keys.get(at));
            } else {
                out.next().raw("[");
                write(keys.get(at), Place.UNKNOWN);
                out.raw(",");
            }
            write(values.get(at), place);
            out.raw(isObject ? "" : "]");
        }
        out.raw(isObject ? "}" : "]}");
    }

    private boolean object(Object object, Layout layout, Place place) throws ReflectiveOperationException {
        boolean isTyped = place.type == null || !place.type.key.equals(layout.key);
        openTyped(isTyped, layout);
        out.raw("{");
        for (int at = 0; at < layout.fields.size(); at++) {
            out.key(layout.places.get(at).name);
            write(layout.fields.get(at).get(object), layout.places.get(at));
        }
        out.raw(isTyped ? "}}" : "}");
        return true;
    }
}
