package pathsmith.runner;

import java.lang.reflect.Field;

/** Makes the two JVMs that confirm a case differ in the ways that any two machines may. */
final class Machine {
    private static final String[] VERSIONS = {
        "java.runtime.version", "java.vendor", "java.version", "java.vm.name", "java.vm.version", "os.version"
    };

    static boolean isDisguised;
    private static boolean isMirrored;

    private Machine() {}

    /** A table of constants has one order here and the reverse elsewhere, whatever its size. */
    static int hash(Enum<?> constant) {
        return (constant.ordinal() + 1) ^ (isMirrored ? 0xffff : 0);
    }

    static void disguise(boolean isElsewhere) {
        isDisguised = true;
        isMirrored = isElsewhere;
        for (String property : isElsewhere ? VERSIONS : new String[0]) {
            System.setProperty(property, System.getProperty(property) + "1");
        }
        try {
            fixOrder(isElsewhere);
        } catch (ReflectiveOperationException otherJdk) {
            // The order is then left to chance.
            return;
        }
    }

    /** Each JVM draws an order for {@code Set.of} and {@code Map.of}. These two are each other's reverse. */
    private static void fixOrder(boolean isReversed) throws ReflectiveOperationException {
        Class<?> collections = Class.forName("java.util.ImmutableCollections");
        put(collections.getDeclaredField("SALT32L"), "putLong", isReversed ? 0xffff_ffffL : 0L);
        put(collections.getDeclaredField("REVERSE"), "putBoolean", isReversed);
    }

    private static void put(Field constant, String method, Object value) throws ReflectiveOperationException {
        Class<?> type = Class.forName("jdk.internal.misc.Unsafe");
        Object unsafe = Agent.open(type.getDeclaredField("theUnsafe")).get(null);
        Object base = Agent.open(type.getMethod("staticFieldBase", Field.class)).invoke(unsafe, constant);
        Object offset = Agent.open(type.getMethod("staticFieldOffset", Field.class)).invoke(unsafe, constant);
        Agent.open(type.getMethod(method, Object.class, long.class, constant.getType()))
                .invoke(unsafe, base, offset, value);
    }
}
