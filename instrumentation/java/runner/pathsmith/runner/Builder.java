package pathsmith.runner;

import java.io.IOException;
import java.lang.reflect.Array;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Builds a case's inputs, as the source of its test would. */
final class Builder {
    /** Says why an input cannot be built. */
    static final class Refusal extends RuntimeException {
        private static final long serialVersionUID = 1;

        Refusal(String reason) {
            super(reason, null, false, false);
        }
    }

    final Fakes fakes;
    /** Every object built so far. Null unless the case's effects are wanted. */
    final Set<Object> inputs;

    private final In in;
    private final Catalog catalog;
    private final Statics statics;
    private final World world;
    private Object[] arguments = {};

    Builder(In in, Stage stage, boolean full) {
        this.in = in;
        catalog = stage.catalog();
        statics = stage.statics();
        world = stage.world();
        fakes = new Fakes(catalog, stage.tracer());
        inputs = full ? Collections.newSetFromMap(new IdentityHashMap<>()) : null;
    }

    Object[] arguments(Callable callable) throws ReflectiveOperationException, IOException {
        arguments = new Object[callable.params.length];
        return fill(arguments, callable.params, 0);
    }

    private Object[] fill(Object[] values, Type[] types, int from) throws ReflectiveOperationException, IOException {
        if (in.number() != types.length - from) {
            throw new Refusal("a list of values has the wrong length");
        }
        for (int i = from; i < types.length; i++) {
            values[i] = value(types[i]);
        }
        return values;
    }

    Object value(Type type) throws ReflectiveOperationException, IOException {
        return noted(value(type, in.number()));
    }

    private Object noted(Object built) {
        if (inputs != null) {
            inputs.add(built);
        }
        return built;
    }

    private Object value(Type type, int tag) throws ReflectiveOperationException, IOException {
        return switch (tag) {
            case Tag.ZERO -> type.shape == Type.Shape.PRIMITIVE ? scalar(type, tag) : null;
            case Tag.POINTER -> pointee(type, in.number());
            case Tag.BOXED -> value(catalog.type(in));
            case Tag.GLOBAL -> catalog.valueOf(catalog.global(in.number()));
            case Tag.SAME_AS -> arguments[in.number()];
            case Tag.FAKE -> fake(type);
            case Tag.CALL -> call();
            case Tag.PREPARED -> prepare(value(type));
            default -> pointee(type, tag);
        };
    }

    private Object call() throws ReflectiveOperationException, IOException {
        Callable callable = catalog.callables[in.number()];
        Object result = callable.call(fill(new Object[callable.params.length], callable.params, 0));
        if (inputs != null && callable.action == Callable.Action.STATIC) {
            statics.excuseCaches(inputs);
        }
        return result;
    }

    private Object prepare(Object subject) throws ReflectiveOperationException, IOException {
        for (int index = 0, count = in.number(); index < count; index++) {
            Callable callable = catalog.callables[in.number()];
            Object[] args = new Object[callable.params.length];
            args[0] = subject;
            fill(args, callable.params, 1);
            if (callable.action != Callable.Action.INITIALIZE) {
                callable.call(args);
            } else if (index == 0 && fakes.identify(subject) >= 0) {
                fakes.unborn = subject;
                callable.call(args);
                fakes.unborn = null;
            } else {
                throw new Refusal("only a new mock can be given a constructor");
            }
        }
        return subject;
    }

    private Object fake(Type type) throws ReflectiveOperationException, IOException {
        Fakes.Fake fake = fakes.create(in.number(), type);
        for (int methods = in.number(); methods > 0; methods--) {
            Type.Seam seam = fake.seam(in.text());
            List<Object[]> answers = new ArrayList<>();
            for (int count = in.number(); count > 0; count--) {
                answers.add(answer(seam.answer()));
            }
            fake.script(seam, answers);
        }
        return fake.object;
    }

    /** Values that are left out at the end are zero. */
    private Object[] answer(Type[] types) throws ReflectiveOperationException, IOException {
        Object[] values = new Object[types.length];
        int count = in.number();
        for (int i = 0; i < Math.max(count, types.length); i++) {
            int tag = i < count ? in.number() : Tag.ZERO;
            values[i] = tag == Tag.SAME_AS ? new Fakes.Argument(in.number()) : noted(value(types[i], tag));
        }
        return values;
    }

    /** An object that is not null, even if the value is zero. */
    private Object pointee(Type type, int tag) throws ReflectiveOperationException, IOException {
        switch (type.shape) {
            case PRIMITIVE, BOX:
                return scalar(type, tag);
            case STRING:
                return text(tag);
            case STRING_BUILDER:
                return type.name.endsWith("Buffer") ? new StringBuffer(text(tag)) : new StringBuilder(text(tag));
            case ENUM:
                return catalog.enumConstants(type)[(int) integer(tag)];
            case BIG_INTEGER:
                return BigInteger.valueOf(integer(tag));
            case DURATION:
                return Duration.ofNanos(integer(tag));
            case TIME:
                return isZero(tag, Tag.TIME)
                        ? Library.time(type.name, 0, 0, 0)
                        : Library.time(type.name, in.signed(), in.number(), (int) in.signed());
            case BIG_DECIMAL:
                long[] parts = new long[2];
                for (int count = count(tag, Tag.STRUCT); count > 0; count--) {
                    parts[in.number()] = integer(in.number());
                }
                return BigDecimal.valueOf(parts[0], (int) parts[1]);
            case OPTIONAL:
                if (count(tag, Tag.STRUCT) == 0) {
                    return Optional.empty();
                }
                in.number();
                return Optional.ofNullable(value(type.element));
            case ARRAY:
                int length = count(tag, Tag.LIST);
                Object array = Array.newInstance(catalog.erasure(type).getComponentType(), length);
                for (int i = 0; i < length; i++) {
                    Array.set(array, i, value(type.element));
                }
                return array;
            case COLLECTION:
                boolean isPage = Frameworks.isPage(type);
                Collection<Object> collection = Library.collection(isPage ? List.class : catalog.erasure(type));
                for (int count = count(tag, Tag.LIST); count > 0; count--) {
                    collection.add(value(type.element));
                }
                return isPage ? Frameworks.page(type, new ArrayList<>(collection), catalog) : collection;
            case MAP:
                Map<Object, Object> map = Library.map(catalog.erasure(type));
                for (int count = count(tag, Tag.MAP); count > 0; count--) {
                    map.put(key(type.key, in.number()), value(type.element));
                }
                return map;
            default:
                throw new Refusal("a test cannot write a literal of " + type.name);
        }
    }

    private Object key(Type type, int tag) throws ReflectiveOperationException, IOException {
        return noted(type.isImmutable() && tag == Tag.ZERO ? pointee(type, tag) : value(type, tag));
    }

    private Object scalar(Type type, int tag) {
        return switch (type.name) {
            case "boolean", "java.lang.Boolean" -> (Object) (!isZero(tag, Tag.BOOL) && in.flag());
            case "byte", "java.lang.Byte" -> (Object) (byte) integer(tag);
            case "short", "java.lang.Short" -> (Object) (short) integer(tag);
            case "char", "java.lang.Character" -> (Object) (char) integer(tag);
            case "int", "java.lang.Integer" -> (Object) (int) integer(tag);
            case "long", "java.lang.Long" -> (Object) integer(tag);
            case "float", "java.lang.Float" -> (Object) (float) floating(tag);
            default -> (Object) floating(tag);
        };
    }

    private long integer(int tag) {
        return tag == Tag.INT ? in.signed() : isZero(tag, Tag.UINT) ? 0 : in.wide();
    }

    private double floating(int tag) {
        return isZero(tag, Tag.FLOAT) ? 0 : Double.longBitsToDouble(in.wide());
    }

    private String text(int tag) throws IOException {
        if (tag == Tag.TEMP_FILE) {
            return world.temporaryFile(in.text(), in.flag() ? in.bytes() : null);
        }
        // A test's literals are interned.
        return isZero(tag, Tag.TEXT) ? "" : in.text().intern();
    }

    private int count(int tag, int expected) {
        return isZero(tag, expected) ? 0 : in.number();
    }

    private static boolean isZero(int tag, int expected) {
        if (tag != Tag.ZERO && tag != expected) {
            throw new Refusal("a value does not fit its type");
        }
        return tag == Tag.ZERO;
    }
}
