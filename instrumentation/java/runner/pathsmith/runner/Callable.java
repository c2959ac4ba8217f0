package pathsmith.runner;

import java.lang.reflect.Constructor;
import java.lang.reflect.Executable;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.util.Arrays;

/** A method, a constructor or an assignment that a case may call. */
final class Callable {
    /** In the order of {@code Action} in crates/lang-java/src/run/registry.rs. */
    enum Action {
        STATIC,
        VIRTUAL,
        CONSTRUCT,
        ASSIGN,
        /** Runs an abstract class's constructor on a fake. */
        INITIALIZE,
        SERIALIZE
    }

    final Action action;
    /** A receiver or an outer object comes first. */
    final Type[] params;

    final Type[] results;
    private final Catalog catalog;
    private final String owner;
    private final String name;
    private final String[] erasures;
    private Object member;

    Callable(In in, Catalog catalog) {
        this.catalog = catalog;
        action = Action.values()[in.number()];
        owner = in.text();
        name = in.text();
        erasures = new String[in.number()];
        for (int i = 0; i < erasures.length; i++) {
            erasures[i] = in.text();
        }
        params = catalog.types(in);
        results = catalog.types(in);
    }

    /** What the code that it runs throws comes as an {@link java.lang.reflect.InvocationTargetException}. */
    Object call(Object[] args) throws ReflectiveOperationException {
        if (action == Action.SERIALIZE) {
            return Serialization.copy(args[0], catalog.load(owner), catalog.loader);
        }
        if (member == null) {
            Class<?> type = catalog.load(owner);
            member = action == Action.ASSIGN ? Catalog.field(type, name) : Agent.open(find(type));
        }
        if (action == Action.STATIC) {
            return ((Method) member).invoke(null, args);
        }
        if (action == Action.CONSTRUCT) {
            return ((Constructor<?>) member).newInstance(args);
        }
        if (args[0] == null) {
            throw new Builder.Refusal("the receiver of " + name + " is null");
        }
        if (action == Action.INITIALIZE) {
            Subclass.construct(args[0], (Constructor<?>) member, Arrays.copyOfRange(args, 1, args.length));
            return null;
        }
        if (action == Action.VIRTUAL) {
            return ((Method) member).invoke(args[0], Arrays.copyOfRange(args, 1, args.length));
        }
        ((Field) member).set(args[0], args[1]);
        return null;
    }

    private Executable find(Class<?> type) throws NoSuchMethodException {
        boolean constructs = action == Action.CONSTRUCT || action == Action.INITIALIZE;
        for (Executable it : constructs ? type.getDeclaredConstructors() : type.getDeclaredMethods()) {
            if ((constructs || it.getName().equals(name)) && hasErasures(it) && !it.isSynthetic()) {
                return it;
            }
        }
        // A generic supertype's method, which the catalog repeats with type arguments put in.
        for (Method it : type.getMethods()) {
            if (it.getName().equals(name) && it.getParameterCount() == erasures.length && takesErasures(it)) {
                return it;
            }
        }
        throw new NoSuchMethodException(owner + "." + name);
    }

    private boolean hasErasures(Executable candidate) {
        Class<?>[] types = candidate.getParameterTypes();
        boolean same = types.length == erasures.length;
        for (int i = 0; same && i < types.length; i++) {
            same = types[i].getName().equals(erasures[i]);
        }
        return same;
    }

    private boolean takesErasures(Method candidate) {
        for (int i = 0; i < erasures.length; i++) {
            if (!candidate.getParameterTypes()[i].isAssignableFrom(catalog.load(erasures[i]))) {
                return false;
            }
        }
        return true;
    }
}
