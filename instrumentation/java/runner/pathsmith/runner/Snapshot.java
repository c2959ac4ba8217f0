package pathsmith.runner;

import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Duration;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Describes values as they are at one moment. Whatever passes a limit is unknown. */
final class Snapshot {
    private static final int DEEPEST = 16;
    private static final int DEEPEST_OBJECT = 4;
    private static final int MOST_ELEMENTS = 512;
    private static final int MOST_BYTES = 16 << 10;

    /** Whether a method of the project's has been called, which may have changed its object. */
    boolean hasAsked;

    private final Catalog catalog;
    private final Tracer tracer;
    private final World world;
    private final Fakes fakes;
    /** The objects that lead to the one being described. */
    private final List<Object> open = new ArrayList<>();

    private Out out;
    private int limit;
    private int objectDepth;

    Snapshot(Stage stage, Fakes fakes) {
        catalog = stage.catalog();
        tracer = stage.tracer();
        world = stage.world();
        this.fakes = fakes;
    }

    /** Writes their count first. */
    Out describeAll(Object[] values, Type[] types, Out into) {
        into.number(types.length);
        for (int i = 0; i < types.length; i++) {
            describe(values[i], types[i], into);
        }
        return into;
    }

    Out describe(Object value, Type type, Out into) {
        out = into;
        limit = into.size + MOST_BYTES;
        tracer.refuel();
        value(value, type, false);
        return into;
    }

    private void value(Object value, Type type, boolean isKey) {
        int start = out.size;
        int depth = objectDepth;
        boolean isScalar = type.shape == Type.Shape.PRIMITIVE || type.isImmutable();
        boolean isCut = !isScalar && (out.size > limit || open.size() >= DEEPEST || isOpen(value));
        open.add(value);
        try {
            if (value == null) {
                out.number(isKey && isScalar ? Tag.UNKNOWN : Tag.ZERO);
            } else if (type.shape == Type.Shape.PRIMITIVE) {
                scalar(value);
            } else if (fakes.identify(value) >= 0) {
                out.number(Tag.FAKE).number(fakes.identify(value)).number(0);
            } else if (isCut || !catalog.erasure(type).isInstance(value)) {
                out.number(Tag.UNKNOWN);
            } else if (isKey && isScalar) {
                immutable(value);
            } else {
                reference(value, type);
            }
        } catch (ReflectiveOperationException
                | RuntimeException
                | LinkageError
                | StackOverflowError
                | Hooks.Halt broken) {
            out.size = start;
            out.number(Tag.UNKNOWN);
        } finally {
            open.remove(open.size() - 1);
            objectDepth = depth;
        }
    }

    private boolean isOpen(Object value) {
        for (Object outer : open) {
            if (outer == value) {
                return true;
            }
        }
        return false;
    }

    private void reference(Object value, Type type) throws ReflectiveOperationException {
        switch (type.shape) {
            case STRING, BOX, ENUM, STRING_BUILDER -> {
                out.number(Tag.POINTER);
                immutable(value);
            }
            case ARRAY -> {
                int length = within(Array.getLength(value));
                out.number(Tag.LIST).number(length);
                for (int i = 0; i < length; i++) {
                    value(Array.get(value, i), type.element, false);
                }
            }
            case COLLECTION -> collection(value, type);
            case MAP -> map((Map<?, ?>) value, type);
            case OPTIONAL -> {
                out.number(Tag.POINTER).number(Tag.STRUCT).number(1).number(0);
                value(((Optional<?>) value).orElse(null), type.element, false);
            }
            case BIG_DECIMAL, BIG_INTEGER, DURATION, TIME -> {
                if (!quantity(value)) {
                    print(value);
                    out.number(Tag.OPAQUE);
                }
            }
            default -> object(value, type);
        }
    }

    private void immutable(Object value) {
        if (value instanceof CharSequence text && !(value instanceof Enum)) {
            if (world.isSayable(text) && out.size <= limit) {
                out.number(Tag.TEXT).text(text.toString());
            } else {
                out.number(Tag.UNKNOWN);
            }
        } else {
            scalar(value instanceof Enum<?> constant ? (Object) constant.ordinal() : value);
        }
    }

    private void scalar(Object value) {
        if (value instanceof Boolean flag) {
            out.number(Tag.BOOL).number(flag ? 1 : 0);
        } else if (value instanceof Double || value instanceof Float) {
            out.number(Tag.FLOAT).number(Double.doubleToLongBits(((Number) value).doubleValue()));
        } else {
            integer(value instanceof Character letter ? letter : ((Number) value).longValue());
        }
    }

    private void integer(long number) {
        out.number(Tag.INT).signed(number);
    }

    /** Says whether it fits its model. */
    private boolean quantity(Object value) {
        if (value instanceof BigDecimal decimal) {
            if (decimal.unscaledValue().bitLength() >= Long.SIZE || decimal.scale() != (byte) decimal.scale()) {
                return false;
            }
            out.number(Tag.POINTER).number(Tag.STRUCT).number(2).number(0);
            integer(decimal.unscaledValue().longValue());
            out.number(1);
            integer(decimal.scale());
        } else if (value instanceof BigInteger number && number.bitLength() < Long.SIZE) {
            out.number(Tag.POINTER);
            integer(number.longValue());
        } else if (value instanceof Duration span && Math.abs(span.toDays()) < 106_751) {
            out.number(Tag.POINTER);
            integer(span.toNanos());
        } else {
            OffsetDateTime time = Library.moment(value);
            if (time == null || time.getYear() < 1 || time.getYear() > 9998) {
                return false;
            }
            out.number(Tag.POINTER).number(Tag.TIME).signed(time.toEpochSecond()).number(time.getNano());
            out.signed(time.getOffset().getTotalSeconds());
        }
        return true;
    }

    private void collection(Object value, Type type) throws ReflectiveOperationException {
        Object held = Frameworks.isPage(type) ? Frameworks.items(type, value) : value;
        // Walking any other iterable may use it up.
        if (!(held instanceof Collection<?> collection)) {
            out.number(Tag.OPAQUE);
            return;
        }
        hasAsked |= ProjectLoader.isOwn(value.getClass());
        within(collection.size());
        Object[] items = collection.toArray();
        out.number(Tag.POINTER).number(Tag.LIST).number(items.length);
        for (Object item : items) {
            value(item, type.element, false);
        }
    }

    private void map(Map<?, ?> map, Type type) {
        hasAsked |= ProjectLoader.isOwn(map.getClass());
        int left = within(map.size());
        out.number(Tag.MAP).number(left);
        for (Map.Entry<?, ?> entry : map.entrySet()) {
            value(entry.getKey(), type.key, true);
            value(entry.getValue(), type.element, false);
            left--;
        }
        if (left != 0) {
            throw new IllegalStateException("a map's size is not that of its entries");
        }
    }

    private static int within(int count) {
        if (count > MOST_ELEMENTS) {
            throw new Builder.Refusal("too many elements");
        }
        return count;
    }

    private void object(Object value, Type place) throws ReflectiveOperationException {
        Type actual = catalog.typeOf(value);
        boolean isModelled =
                actual != null && actual.shape != Type.Shape.OBJECT && actual.shape != Type.Shape.INTERFACE;
        if (isModelled && place.shape == Type.Shape.INTERFACE) {
            out.number(Tag.BOXED).number(actual.id);
            reference(value, actual);
            return;
        }
        Integer constant = catalog.constantHolding(value);
        if (constant != null) {
            out.number(Tag.GLOBAL).number(constant);
            return;
        }
        if (++objectDepth > DEEPEST_OBJECT) {
            out.number(Tag.OPAQUE);
            return;
        }
        Type type = actual != null && actual.shape == Type.Shape.OBJECT ? actual : place;
        if (!type.name.equals(place.name)) {
            out.number(Tag.BOXED).number(type.id);
        } else {
            type = place;
        }
        print(value);
        if (type.shape != Type.Shape.OBJECT) {
            out.number(Tag.OPAQUE);
            return;
        }
        Field[] fields = catalog.fields(type);
        out.number(Tag.POINTER).number(Tag.STRUCT).number(fields.length);
        for (int i = 0; i < fields.length; i++) {
            out.number(i);
            Type.Slot slot = type.slots.get(i);
            value(fields[i] == null ? Frameworks.follow(value, slot.name()) : fields[i].get(value), slot.type(), false);
        }
    }

    /** Starts a printed value, if the object has a text of its own that a test could expect. */
    private void print(Object value) throws NoSuchMethodException {
        boolean isHuge = value instanceof BigInteger number && number.bitLength() > MOST_BYTES
                || value instanceof BigDecimal decimal && decimal.unscaledValue().bitLength() > MOST_BYTES;
        if (isHuge || value.getClass().getMethod("toString").getDeclaringClass() == Object.class) {
            return;
        }
        hasAsked = true;
        String text;
        try {
            text = value.toString();
        } catch (RuntimeException | StackOverflowError | Hooks.Halt broken) {
            return;
        }
        if (text != null && world.isSayable(text)) {
            out.number(Tag.PRINTED).text(text);
        }
    }
}
