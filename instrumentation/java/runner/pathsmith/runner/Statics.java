package pathsmith.runner;

import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;

/** The project's static fields and what they lead to, as their initializers left them. */
final class Statics {
    private static final int DEEPEST = 8;
    private static final int MOST_ELEMENTS = 4096;
    private static final int MOST_WEIGHT_OF_A_FIELD = 8192;
    /** What the search may spend on each case, on average, to check what the fields lead to. */
    private static final int WEIGHT_PER_CASE = 200;

    final Counters counters = new Counters();

    private final Catalog catalog;
    /** The static fields that are not final. */
    private final Checkpoint variables = new Checkpoint();

    private final Checkpoint contents = new Checkpoint();
    /** What has been put in caches during the case. It is dropped with them. */
    private Checkpoint cached = new Checkpoint();

    private final Set<Cell> excused = identitySet();
    private final Set<Cell> changedByCase = identitySet();
    private int credit;
    private boolean isUnchecked;

    Statics(Catalog catalog) {
        this.catalog = catalog;
    }

    private static <T> Set<T> identitySet() {
        return Collections.newSetFromMap(new IdentityHashMap<>());
    }

    /** Starts to watch a class that has just been initialized. */
    synchronized void adopt(Class<?> type) {
        try {
            for (Field field : type.getDeclaredFields()) {
                if (catalog.isCounter(field)) {
                    counters.adopt(field);
                } else if (Modifier.isStatic(field.getModifiers())) {
                    field.setAccessible(true);
                    if (!Modifier.isFinal(field.getModifiers())) {
                        variables.cells.add(new Cell.OfField(field, null, field));
                    }
                    contents.reachFrom(field, field.get(null));
                }
            }
        } catch (IllegalAccessException | LinkageError unreadable) {
            // Reflection needs the class of every field, which the class itself may do without.
            return;
        }
    }

    /** Comes before a static initializer, so that {@link #settle} can tell its changes from the case's. */
    synchronized void expectInitializer() {
        changedByCase.clear();
        changedByCase.addAll(variables.changed());
        changedByCase.addAll(contents.changed());
    }

    /** Keeps what an initializer did to other classes' state, since it will not run again. */
    synchronized void settle() {
        for (Checkpoint checkpoint : List.of(variables, contents)) {
            for (Cell cell : checkpoint.changed()) {
                if (!changedByCase.contains(cell) && !(cell instanceof Cell.OfThreadLocal)) {
                    checkpoint.cells.remove(cell);
                    contents.renew(cell, checkpoint.cells);
                }
            }
        }
    }

    /** Comes after a factory, whose lazily made object is innocent until the case changes it. */
    synchronized void excuseCaches(Set<Object> inputs) {
        for (Checkpoint checkpoint : List.of(variables, contents)) {
            for (Cell cell : checkpoint.changed()) {
                if (isOnlyFilled(cell, inputs) && excused.add(cell)) {
                    cached.renew(cell, cached.cells);
                }
            }
        }
    }

    /** Puts everything back, and gives the fields through which another test could see a change. */
    synchronized Set<Field> restoreAll(Set<Object> inputs) {
        Set<Field> dirtied = new LinkedHashSet<>();
        List<Cell> changed = variables.changed();
        changed.addAll(contents.changed());
        List<Cell> suspects = cached.changed();
        suspects.addAll(changed);
        for (Cell cell : suspects) {
            if (inputs != null && !excused.contains(cell) && !isOnlyFilled(cell, inputs)) {
                dirtied.add(cell.root);
            }
        }
        restore(changed);
        if (!excused.isEmpty()) {
            excused.clear();
            cached = new Checkpoint();
        }
        credit = 0;
        isUnchecked = false;
        return dirtied;
    }

    /** Puts back the variables, and the rest as often as that is cheap. */
    synchronized void restoreCheaply() {
        credit += WEIGHT_PER_CASE;
        if (credit >= contents.weight || !excused.isEmpty()) {
            restoreAll(null);
        } else {
            restore(variables.changed());
            isUnchecked = true;
        }
    }

    synchronized void restoreIfUnchecked() {
        if (isUnchecked) {
            restoreAll(null);
        }
    }

    private void restore(List<Cell> cells) {
        List<Cell> refused = new ArrayList<>(0);
        for (Cell cell : cells) {
            try {
                cell.restore();
            } catch (ReflectiveOperationException | RuntimeException | Hooks.Halt unmodifiable) {
                refused.add(cell);
            }
        }
        // A view has now been put back through its backing, if that is watched.
        for (Cell cell : refused) {
            contents.cells.remove(cell);
            contents.renew(cell, contents.cells);
        }
    }

    private static boolean isOnlyFilled(Cell cell, Set<Object> inputs) {
        try {
            return cell.isOnlyFilled(inputs);
        } catch (ReflectiveOperationException | RuntimeException | Hooks.Halt broken) {
            return false;
        }
    }

    private final class Checkpoint {
        final List<Cell> cells = new ArrayList<>();
        /** Roughly the number of comparisons that a check takes. */
        int weight;

        private final Set<Object> seen = identitySet();
        private int mostWeight;

        List<Cell> changed() {
            List<Cell> changed = new ArrayList<>(0);
            for (int i = 0; i < cells.size(); i++) {
                try {
                    if (cells.get(i).isChanged()) {
                        changed.add(cells.get(i));
                    }
                } catch (ReflectiveOperationException | RuntimeException | Hooks.Halt unreadable) {
                    cells.remove(i--);
                }
            }
            return changed;
        }

        /** Saves a place anew, in {@code into}, and watches what it now leads to. */
        void renew(Cell cell, List<Cell> into) {
            try {
                Cell renewed = cell.renew();
                into.add(renewed);
                for (Object part : renewed.parts()) {
                    reachFrom(cell.root, part);
                }
            } catch (ReflectiveOperationException | RuntimeException | Hooks.Halt unreadable) {
                return;
            }
        }

        void reachFrom(Field root, Object value) {
            mostWeight = weight + MOST_WEIGHT_OF_A_FIELD;
            reach(root, value, 0);
        }

        private void reach(Field root, Object value, int depth) {
            boolean isPlain = value == null || value instanceof String || value instanceof Class;
            boolean isCut = depth > DEEPEST || weight > mostWeight;
            if (isPlain || isCut || contents.seen.contains(value) || !seen.add(value)) {
                return;
            }
            try {
                Cell cell = libraryCell(root, value);
                if (cell != null) {
                    watch(cell, depth);
                }
                for (Class<?> type = value.getClass(); ProjectLoader.isOwn(type); type = type.getSuperclass()) {
                    for (Field field : type.getDeclaredFields()) {
                        if (!Modifier.isStatic(field.getModifiers()) && field.trySetAccessible()) {
                            if (Modifier.isFinal(field.getModifiers())) {
                                reach(root, field.get(value), depth + 1);
                            } else {
                                watch(new Cell.OfField(root, value, field), depth);
                            }
                        }
                    }
                }
            } catch (ReflectiveOperationException | RuntimeException | LinkageError unreadable) {
                return;
            }
        }

        private void watch(Cell cell, int depth) {
            cells.add(cell);
            weight += 1 + cell.parts().length;
            for (Object part : cell.parts()) {
                reach(cell.root, part, depth + 1);
            }
        }
    }

    /** Null for an object that cannot change, or whose changes cannot be seen. */
    private static Cell libraryCell(Field root, Object value) throws ReflectiveOperationException {
        Class<?> type = value.getClass();
        while (ProjectLoader.isOwn(type)) {
            type = type.getSuperclass();
        }
        if (value.getClass().isArray()) {
            int length = Array.getLength(value);
            return length > 0 && length <= MOST_ELEMENTS ? new Cell.OfArray(root, value) : null;
        } else if (Modifier.isAbstract(type.getModifiers()) || type == Object.class) {
            return null;
        } else if (value instanceof Collection<?> collection) {
            return collection.size() <= MOST_ELEMENTS ? new Cell.OfCollection(root, collection) : null;
        } else if (value instanceof Map<?, ?> map) {
            return map.size() <= MOST_ELEMENTS ? new Cell.OfMap(root, map) : null;
        } else if (value instanceof ThreadLocal<?> local) {
            return new Cell.OfThreadLocal(root, local);
        } else if (value instanceof AtomicInteger
                || value instanceof AtomicLong
                || value instanceof AtomicBoolean
                || value instanceof AtomicReference) {
            return new Cell.OfField(root, value, Agent.open(type.getDeclaredField("value")));
        } else if (value instanceof Cloneable && type == value.getClass()) {
            Cell cell = new Cell.OfCloneable(root, value);
            return cell.isChanged() ? null : cell;
        }
        return null;
    }
}
