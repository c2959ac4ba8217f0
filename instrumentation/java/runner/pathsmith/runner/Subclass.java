package pathsmith.runner;

import static pathsmith.runner.ClassEditor.writeShorts;

import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.lang.invoke.MethodType;
import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** What {@link java.lang.reflect.Proxy} is to an interface, for a class. */
final class Subclass {
    private static final Map<Class<?>, Subclass> KNOWN = new HashMap<>();
    private static final String HANDLER = InvocationHandler.class.descriptorString();
    private static final String METHODS = Method[].class.descriptorString();
    private static final String CONSTRUCT = "$construct";

    private final ConstantPool pool = new ConstantPool(1);
    private final Method[] methods;
    private final int self;
    private final Class<?> generated;

    private Subclass(Class<?> base, ProjectLoader loader) throws IOException {
        // Like that of a mock, its name differs from run to run.
        String name = (base.getClassLoader() == loader ? "" : "fake.") + base.getName() + "$Proxy" + base.hashCode();
        methods = overridden(base);
        self = pool.type(name);
        ByteArrayOutputStream body = new ByteArrayOutputStream();
        DataOutputStream out = new DataOutputStream(body);
        writeShorts(out, Modifier.PUBLIC, self, pool.type(base.getName()), 0, 2);
        writeShorts(out, Modifier.PUBLIC | Modifier.TRANSIENT, pool.text("$handler"), pool.text(HANDLER), 0);
        writeShorts(out, Modifier.PUBLIC | Modifier.TRANSIENT, pool.text("$methods"), pool.text(METHODS), 0);
        out.writeShort(methods.length + base.getDeclaredConstructors().length);
        for (int index = 0; index < methods.length; index++) {
            writeMethod(index, out);
        }
        for (Constructor<?> constructor : base.getDeclaredConstructors()) {
            writeConstruction(constructor, out);
        }
        out.writeShort(0);
        generated = loader.define(name, Forwarder.file(pool, body), loader.getURLs()[0]);
    }

    static Subclass of(Class<?> base, ProjectLoader loader) throws IOException {
        if (!KNOWN.containsKey(base)) {
            KNOWN.put(base, new Subclass(base, loader));
        }
        return KNOWN.get(base);
    }

    /** Runs a constructor of the abstract class on an object that {@link #instantiate} made. */
    static void construct(Object object, Constructor<?> constructor, Object[] args)
            throws ReflectiveOperationException {
        object.getClass().getMethod(CONSTRUCT, constructor.getParameterTypes()).invoke(object, args);
    }

    /** No constructor runs. */
    Object instantiate(InvocationHandler handler) throws ReflectiveOperationException {
        Class<?> unsafe = Class.forName("sun.misc.Unsafe");
        Object allocator = Agent.open(unsafe.getDeclaredField("theUnsafe")).get(null);
        Object object = unsafe.getMethod("allocateInstance", Class.class).invoke(allocator, generated);
        generated.getField("$handler").set(object, handler);
        generated.getField("$methods").set(object, methods);
        return object;
    }

    /** Of an abstract class, the abstract methods and the two that a mock answers by its identity; else all. */
    private static Method[] overridden(Class<?> base) {
        List<Method> candidates = new ArrayList<>();
        for (Class<?> type = base; type != null; type = type.getSuperclass()) {
            candidates.addAll(List.of(type.getDeclaredMethods()));
        }
        candidates.addAll(List.of(base.getMethods()));
        Map<String, Method> nearest = new LinkedHashMap<>();
        for (Method method : candidates) {
            nearest.putIfAbsent(method.getName() + Forwarder.descriptor(method), method);
        }
        List<Method> chosen = new ArrayList<>();
        nearest.forEach((key, method) -> {
            boolean isIdentity = key.equals("equals(Ljava/lang/Object;)Z") || key.equals("hashCode()I");
            boolean isMocked = !Modifier.isAbstract(base.getModifiers())
                    && (method.getDeclaringClass() != Object.class || method.getName().equals("toString"));
            boolean isFixed = (method.getModifiers() & (Modifier.FINAL | Modifier.STATIC | Modifier.PRIVATE)) != 0;
            if (Modifier.isAbstract(method.getModifiers()) || (isIdentity || isMocked) && !isFixed) {
                chosen.add(method);
            }
        });
        return chosen.toArray(new Method[0]);
    }

    /** Writes {@code return $handler.invoke(this, $methods[index], new Object[] {…})}. */
    private void writeMethod(int index, DataOutputStream out) throws IOException {
        Method method = methods[index];
        Forwarder body = new Forwarder(pool, false);
        body.code.writeByte(Opcode.ALOAD_0);
        body.instruct(Opcode.GETFIELD, pool.member(ConstantPool.FIELD, self, "$handler", HANDLER));
        body.code.writeByte(Opcode.ALOAD_0);
        body.code.writeByte(Opcode.ALOAD_0);
        body.instruct(Opcode.GETFIELD, pool.member(ConstantPool.FIELD, self, "$methods", METHODS));
        body.instruct(Opcode.SIPUSH, index);
        body.code.writeByte(Opcode.AALOAD);
        body.pack(method.getParameterTypes());
        String invoke = "(Ljava/lang/Object;Ljava/lang/reflect/Method;[Ljava/lang/Object;)Ljava/lang/Object;";
        int handler = pool.type(InvocationHandler.class.getName());
        body.instruct(Opcode.INVOKEINTERFACE, pool.member(ConstantPool.INTERFACE_METHOD, handler, "invoke", invoke));
        body.code.writeShort(4 << 8);
        body.give(method.getReturnType());
        body.writeAs(Modifier.PUBLIC, method.getName(), Forwarder.descriptor(method), out);
    }

    /** Writes a method that calls {@code super(…)}, which only a JVM that does not verify allows. */
    private void writeConstruction(Constructor<?> constructor, DataOutputStream out) throws IOException {
        Forwarder body = new Forwarder(pool, false);
        body.code.writeByte(Opcode.ALOAD_0);
        for (Class<?> param : constructor.getParameterTypes()) {
            body.load(param);
        }
        String type = MethodType.methodType(void.class, constructor.getParameterTypes()).toMethodDescriptorString();
        int base = pool.type(constructor.getName());
        body.instruct(Opcode.INVOKESPECIAL, pool.member(ConstantPool.METHOD, base, "<init>", type));
        body.code.writeByte(Opcode.RETURN);
        body.writeAs(Modifier.PUBLIC, CONSTRUCT, type, out);
    }
}
