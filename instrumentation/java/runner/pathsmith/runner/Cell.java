package pathsmith.runner;

import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/** One piece of static state, with a saved copy of what it held. */
abstract class Cell {
    private static final String[] CACHE_WORDS = {"cache", "memo", "hash", "lazy", "logger"};

    /** The static field through which it is reached. */
    final Field root;

    Cell(Field root) {
        this.root = root;
    }

    /** A cell for the same place, which saves what is there now. */
    abstract Cell renew() throws ReflectiveOperationException;

    abstract boolean isChanged() throws ReflectiveOperationException;

    abstract void restore() throws ReflectiveOperationException;

    /** The objects that it held. */
    Object[] parts() {
        return new Object[0];
    }

    /** Whether its change looks like the filling of a cache, which no other test would notice. */
    boolean isOnlyFilled(Set<Object> inputs) throws ReflectiveOperationException {
        return isNamedLikeCache(root);
    }

    static boolean isNamedLikeCache(Field field) {
        String name = field.getName().toLowerCase(Locale.ROOT);
        for (String word : CACHE_WORDS) {
            if (name.contains(word)) {
                return true;
            }
        }
        return false;
    }

    /** Whether a new object may be worked out from nothing that the case chose. */
    static boolean isDerived(Object value, Set<Object> inputs) {
        if (value instanceof Number || value instanceof Boolean || value instanceof Enum || inputs.contains(value)) {
            return false;
        }
        Collection<?> items = value instanceof Map<?, ?> map ? map.values() : List.of();
        for (Object item : value instanceof Collection<?> collection ? collection : items) {
            if (inputs.contains(item)) {
                return false;
            }
        }
        return true;
    }

    static boolean areIdentical(Object[] these, Object[] those) {
        boolean same = these.length == those.length;
        for (int i = 0; same && i < these.length; i++) {
            same = these[i] == those[i];
        }
        return same;
    }

    static final class OfField extends Cell {
        private final Object holder;
        private final Field field;
        private final Object saved;

        OfField(Field root, Object holder, Field field) throws IllegalAccessException {
            super(root);
            this.holder = holder;
            this.field = field;
            saved = field.get(holder);
        }

        @Override
        Cell renew() throws IllegalAccessException {
            return new OfField(root, holder, field);
        }

        @Override
        boolean isChanged() throws IllegalAccessException {
            Object now = field.get(holder);
            return now != saved && !(field.getType().isPrimitive() && now.equals(saved));
        }

        @Override
        void restore() throws IllegalAccessException {
            field.set(holder, saved);
        }

        @Override
        Object[] parts() {
            return new Object[] {saved};
        }

        @Override
        boolean isOnlyFilled(Set<Object> inputs) throws IllegalAccessException {
            Object now = field.get(holder);
            if (isNamedLikeCache(field) && !(now instanceof Boolean)) {
                return field.getType().isPrimitive() ? holder != null : !inputs.contains(now);
            }
            return saved == null && isDerived(now, inputs) && !(holder == null && now instanceof String);
        }
    }

    static final class OfArray extends Cell {
        private final Object array;
        private final Object saved;

        OfArray(Field root, Object array) {
            super(root);
            this.array = array;
            saved = Array.newInstance(array.getClass().getComponentType(), Array.getLength(array));
            System.arraycopy(array, 0, saved, 0, Array.getLength(array));
        }

        @Override
        Cell renew() {
            return new OfArray(root, array);
        }

        @Override
        boolean isChanged() {
            return !(array instanceof Object[] items ? areIdentical(items, parts()) : Objects.deepEquals(array, saved));
        }

        @Override
        void restore() {
            System.arraycopy(saved, 0, array, 0, Array.getLength(array));
        }

        @Override
        Object[] parts() {
            return saved instanceof Object[] items ? items : super.parts();
        }
    }

    static final class OfCollection extends Cell {
        private final Collection<Object> collection;
        private final Object[] saved;

        @SuppressWarnings("unchecked")
        OfCollection(Field root, Collection<?> collection) {
            super(root);
            this.collection = (Collection<Object>) collection;
            saved = collection.toArray();
        }

        @Override
        Cell renew() {
            return new OfCollection(root, collection);
        }

        @Override
        boolean isChanged() {
            return collection.size() != saved.length || !areIdentical(collection.toArray(), saved);
        }

        @Override
        void restore() {
            if (collection instanceof List<Object> list && list.size() == saved.length) {
                for (int i = 0; i < saved.length; i++) {
                    list.set(i, saved[i]);
                }
            } else {
                collection.clear();
                collection.addAll(Arrays.asList(saved));
            }
        }

        @Override
        Object[] parts() {
            return saved;
        }
    }

    static final class OfMap extends Cell {
        private final Map<Object, Object> map;
        /** Keys and values by turns. */
        private final Object[] saved;

        private final Map<Object, Object> byIdentity = new IdentityHashMap<>();

        @SuppressWarnings("unchecked")
        OfMap(Field root, Map<?, ?> map) {
            super(root);
            this.map = (Map<Object, Object>) map;
            List<Object> parts = new ArrayList<>();
            for (Map.Entry<?, ?> entry : map.entrySet()) {
                parts.add(entry.getKey());
                parts.add(entry.getValue());
                byIdentity.put(entry.getKey(), entry.getValue());
            }
            saved = parts.toArray();
        }

        @Override
        Cell renew() {
            return new OfMap(root, map);
        }

        @Override
        boolean isChanged() {
            return map.size() != byIdentity.size() || keptEntries() != map.size();
        }

        /** Not by position, since a map that has grown and been refilled has another order. */
        private int keptEntries() {
            int kept = 0;
            for (Map.Entry<?, ?> entry : map.entrySet()) {
                kept += byIdentity.get(entry.getKey()) == entry.getValue() ? 1 : 0;
            }
            return kept;
        }

        @Override
        void restore() {
            map.clear();
            for (int i = 0; i < saved.length; i += 2) {
                map.put(saved[i], saved[i + 1]);
            }
        }

        @Override
        Object[] parts() {
            return saved;
        }

        @Override
        boolean isOnlyFilled(Set<Object> inputs) {
            boolean isFilled = keptEntries() == byIdentity.size();
            for (Map.Entry<?, ?> entry : map.entrySet()) {
                isFilled &= byIdentity.containsKey(entry.getKey()) || isDerived(entry.getValue(), inputs);
            }
            return isFilled || isNamedLikeCache(root);
        }
    }

    /** A library's mutable value, such as a date, a format or a rectangle. */
    static final class OfCloneable extends Cell {
        private final Object value;
        private final Method clone;
        private final Object saved;

        OfCloneable(Field root, Object value) throws ReflectiveOperationException {
            super(root);
            this.value = value;
            clone = Agent.open(value.getClass().getMethod("clone"));
            saved = clone.invoke(value);
        }

        @Override
        Cell renew() throws ReflectiveOperationException {
            return new OfCloneable(root, value);
        }

        @Override
        boolean isChanged() {
            return !saved.equals(value);
        }

        @Override
        void restore() throws ReflectiveOperationException {
            Object copy = clone.invoke(saved);
            for (Class<?> type = value.getClass(); type != null; type = type.getSuperclass()) {
                for (Field field : type.getDeclaredFields()) {
                    if (!Modifier.isStatic(field.getModifiers())) {
                        Agent.open(field).set(value, field.get(copy));
                    }
                }
            }
        }
    }

    /** The worker's value, which starts unset. It has changed only if something is left in it. */
    static final class OfThreadLocal extends Cell {
        private final ThreadLocal<?> local;
        private final Method isPresent = Agent.open(ThreadLocal.class.getDeclaredMethod("isPresent"));

        OfThreadLocal(Field root, ThreadLocal<?> local) throws NoSuchMethodException {
            super(root);
            this.local = local;
        }

        @Override
        Cell renew() {
            return this;
        }

        @Override
        boolean isChanged() throws ReflectiveOperationException {
            return (Boolean) isPresent.invoke(local);
        }

        @Override
        void restore() {
            local.remove();
        }

        @Override
        boolean isOnlyFilled(Set<Object> inputs) {
            Object left = local.get();
            if (left instanceof Collection<?> collection) {
                return collection.isEmpty();
            }
            return left instanceof Map<?, ?> map ? map.isEmpty() : left == null || !inputs.contains(left);
        }
    }
}
