package pathsmith.runner;

import static pathsmith.runner.ClassEditor.writeShorts;

import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The static methods that a case may answer, as its test will with Mockito's {@code mockStatic}.
 *
 * <p>The project's classes call a generated namesake of each, which comes here.
 */
public final class Patches {
    /** Ends the name of a generated class, before the index of its method. */
    private static final String BRIDGE = "$$Patch";

    private static final List<Target> TARGETS = new ArrayList<>();
    private static final Map<String, Target> BY_SIGNATURE = new HashMap<>();
    private static final Map<Integer, Patch> BY_GLOBAL = new HashMap<>();
    private static Catalog catalog;
    private static Tracer tracer;

    private static final class Target {
        final List<Patch> patches = new ArrayList<>();
        String owner;
        String name;
        /** Its descriptor, without the result. */
        String params;

        Method method;
    }

    /** Stands for the calls of a method that have certain arguments. */
    private static final class Patch {
        final Type type = new Type(-1);
        /** For each parameter a text, the name of a class, or null for anything. */
        String[] selectors;
        /** Null unless the case at hand has this patch. */
        Fakes.Fake fake;

        boolean matches(Object[] args) {
            for (int i = 0; i < args.length; i++) {
                Object given = args[i] instanceof Class<?> type ? type.getName() : args[i];
                if (selectors[i] != null && !selectors[i].equals(given)) {
                    return false;
                }
            }
            return true;
        }
    }

    private Patches() {}

    /** Comes before any of the project's classes is loaded. */
    static void read(In in, Catalog given) {
        catalog = given;
        for (int count = in.number(); count > 0; count--) {
            Patch patch = new Patch();
            BY_GLOBAL.put(in.number(), patch);
            Target read = new Target();
            read.owner = in.text();
            read.name = in.text();
            patch.selectors = new String[in.number()];
            StringBuilder params = new StringBuilder("(");
            for (int i = 0; i < patch.selectors.length; i++) {
                params.append(descriptor(in.text()));
                patch.selectors[i] = in.flag() ? in.text() : null;
            }
            read.params = params + ")";
            patch.type.shape = Type.Shape.NONE;
            patch.type.seams.add(new Type.Seam("", catalog.types(in), catalog.types(in), in.flag()));
            String signature = read.owner.replace('.', '/') + "." + read.name + read.params;
            if (BY_SIGNATURE.putIfAbsent(signature, read) == null) {
                TARGETS.add(read);
            }
            BY_SIGNATURE.get(signature).patches.add(patch);
        }
    }

    private static String descriptor(String erasure) {
        return switch (erasure) {
            case "boolean", "byte", "char", "double", "float", "int", "long", "short" ->
                catalog.load(erasure).descriptorString();
            default -> (erasure.startsWith("[") ? erasure : "L" + erasure + ";").replace('.', '/');
        };
    }

    /** Forgets the last case's patches. */
    static void reset(Tracer current) {
        tracer = current;
        for (Patch patch : BY_GLOBAL.values()) {
            patch.fake = null;
        }
    }

    static boolean has(int global) {
        return BY_GLOBAL.containsKey(global);
    }

    static void build(int global, Builder builder) throws ReflectiveOperationException, IOException {
        Patch patch = BY_GLOBAL.get(global);
        patch.fake = (Fakes.Fake) builder.value(patch.type);
    }

    /** The class to call in place of a method's own, or null. Names are as a class file has them. */
    static String bridgeOf(String owner, String name, String descriptor) {
        if (TARGETS.isEmpty()) {
            return null;
        }
        Target target = BY_SIGNATURE.get(owner + "." + name + descriptor.substring(0, descriptor.indexOf(')') + 1));
        // Only the JDK may have classes in its packages. Elsewhere, the result's class may not be public.
        String prefix = owner.startsWith("java") ? "patched/" : "";
        return target == null ? null : prefix + owner + BRIDGE + TARGETS.indexOf(target);
    }

    /** The file of a class that {@link #bridgeOf} has named, or null for any other class. */
    static byte[] bridge(String className) throws IOException {
        int at = className.lastIndexOf(BRIDGE);
        if (at < 0 || !className.substring(at + BRIDGE.length()).matches("\\d+")) {
            return null;
        }
        int index = Integer.parseInt(className.substring(at + BRIDGE.length()));
        Target target = TARGETS.get(index);
        for (Method method : catalog.load(target.owner).getDeclaredMethods()) {
            if (method.getName().equals(target.name) && Forwarder.descriptor(method).startsWith(target.params)) {
                target.method = Agent.open(method);
            }
        }
        ConstantPool pool = new ConstantPool(1);
        ByteArrayOutputStream body = new ByteArrayOutputStream();
        DataOutputStream out = new DataOutputStream(body);
        writeShorts(out, Modifier.PUBLIC, pool.type(className), pool.type("java.lang.Object"), 0, 0, 1);
        Forwarder code = new Forwarder(pool, true);
        code.instruct(Opcode.SIPUSH, index);
        code.pack(target.method.getParameterTypes());
        String call = "(I[Ljava/lang/Object;)Ljava/lang/Object;";
        code.instruct(
                Opcode.INVOKESTATIC,
                pool.member(ConstantPool.METHOD, pool.type(Patches.class.getName()), "call", call));
        code.give(target.method.getReturnType());
        code.writeAs(Modifier.PUBLIC | Modifier.STATIC, target.name, Forwarder.descriptor(target.method), out);
        out.writeShort(0);
        return Forwarder.file(pool, body);
    }

    /** A static mock holds only on the thread of its test, and only around the call under test. */
    public static Object call(int index, Object[] args) throws Throwable {
        Target target = TARGETS.get(index);
        if (tracer != null && tracer.isInCall()) {
            for (Patch patch : target.patches) {
                if (patch.fake != null && patch.matches(args)) {
                    return patch.fake.invoke(patch.fake, target.method, args);
                }
            }
        }
        if (target.owner.equals("java.util.UUID") && args.length == 0) {
            return Hooks.randomUUID();
        }
        try {
            return target.method.invoke(null, args);
        } catch (InvocationTargetException thrown) {
            throw thrown.getCause();
        }
    }
}
