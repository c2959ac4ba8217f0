package pathsmith.runner;

import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.List;

/** A type of the program's table. */
final class Type {
    /** In the order of {@code Shape} in crates/lang-java/src/run/registry.rs. */
    enum Shape {
        NONE,
        PRIMITIVE,
        ARRAY,
        STRING,
        BOX,
        ENUM,
        COLLECTION,
        MAP,
        OPTIONAL,
        STRING_BUILDER,
        BIG_DECIMAL,
        BIG_INTEGER,
        TIME,
        DURATION,
        INTERFACE,
        OBJECT
    }

    /** A field of an object. */
    record Slot(String owner, String name, Type type) {}

    /** A method that a fake may answer. If it can throw, the last value of an answer is what it throws. */
    record Seam(String signature, Type[] params, Type[] answer, boolean canThrow) {}

    final int id;
    Shape shape;
    /** Its erasure, as {@link Class#getName} gives it. */
    String name;
    /** Of an array, a collection or an optional; or a map's values. */
    Type element;

    Type key;
    final List<Slot> slots = new ArrayList<>(0);
    final List<Seam> seams = new ArrayList<>(0);
    /** Found on first use. */
    Class<?> erasure;

    Field[] fields;
    Object[] constants;

    Type(int id) {
        this.id = id;
    }

    /** Whether it is that of a static method which {@link Patches} lets a case answer. */
    boolean isPatch() {
        return id < 0;
    }

    /** Whether it is written without its pointer as the key of a map. */
    boolean isImmutable() {
        return shape == Shape.STRING || shape == Shape.BOX || shape == Shape.ENUM;
    }
}
