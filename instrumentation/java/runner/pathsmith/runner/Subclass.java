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

/** What {@link java.lang.reflect.Proxy} is to an interface, for an abstract class. */
final class Subclass {
    private static final Map<Class<?>, Subclass> KNOWN = new HashMap<>();
    private static final String HANDLER = InvocationHandler.class.descriptorString();
    private static final String METHODS = Method[].class.descriptorString();
    private static final String CONSTRUCT = "$construct";
    private static final int JAVA_8 = 52;

    private static final int SIPUSH = 0x11;
    private static final int ILOAD = 0x15;
    private static final int ALOAD_0 = 0x2a;
    private static final int AALOAD = 0x32;
    private static final int AASTORE = 0x53;
    private static final int DUP = 0x59;
    private static final int IRETURN = 0xac;
    private static final int RETURN = 0xb1;
    private static final int GETFIELD = 0xb4;
    private static final int INVOKEVIRTUAL = 0xb6;
    private static final int INVOKESPECIAL = 0xb7;
    private static final int INVOKESTATIC = 0xb8;
    private static final int INVOKEINTERFACE = 0xb9;
    private static final int ANEWARRAY = 0xbd;
    private static final int CHECKCAST = 0xc0;
    private static final int INTERFACE_METHOD = 11;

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

        ByteArrayOutputStream file = new ByteArrayOutputStream();
        out = new DataOutputStream(file);
        writeShorts(out, 0xcafe, 0xbabe, 0, JAVA_8, pool.count());
        pool.writeTo(out);
        body.writeTo(out);
        generated = loader.define(name, file.toByteArray(), loader.getURLs()[0]);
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

    /** The abstract methods, and the two that a mock always answers by its identity. */
    private static Method[] overridden(Class<?> base) {
        List<Method> candidates = new ArrayList<>();
        for (Class<?> type = base; type != null; type = type.getSuperclass()) {
            candidates.addAll(List.of(type.getDeclaredMethods()));
        }
        candidates.addAll(List.of(base.getMethods()));
        Map<String, Method> nearest = new LinkedHashMap<>();
        for (Method method : candidates) {
            nearest.putIfAbsent(method.getName() + descriptor(method), method);
        }
        List<Method> chosen = new ArrayList<>();
        nearest.forEach((key, method) -> {
            boolean isIdentity = key.equals("equals(Ljava/lang/Object;)Z") || key.equals("hashCode()I");
            if (Modifier.isAbstract(method.getModifiers()) || isIdentity && !Modifier.isFinal(method.getModifiers())) {
                chosen.add(method);
            }
        });
        return chosen.toArray(new Method[0]);
    }

    /** Writes {@code return $handler.invoke(this, $methods[index], new Object[] {…})}. */
    private void writeMethod(int index, DataOutputStream out) throws IOException {
        Method method = methods[index];
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        DataOutputStream code = new DataOutputStream(bytes);
        code.writeByte(ALOAD_0);
        instruct(code, GETFIELD, pool.member(ConstantPool.FIELD, self, "$handler", HANDLER));
        code.writeByte(ALOAD_0);
        code.writeByte(ALOAD_0);
        instruct(code, GETFIELD, pool.member(ConstantPool.FIELD, self, "$methods", METHODS));
        instruct(code, SIPUSH, index);
        code.writeByte(AALOAD);
        instruct(code, SIPUSH, method.getParameterCount());
        instruct(code, ANEWARRAY, pool.type("java.lang.Object"));
        int local = 1;
        int position = 0;
        for (Class<?> param : method.getParameterTypes()) {
            code.writeByte(DUP);
            instruct(code, SIPUSH, position++);
            local = load(code, param, local);
            if (param.isPrimitive()) {
                callBox(code, INVOKESTATIC, param, "valueOf", MethodType.methodType(box(param), param));
            }
            code.writeByte(AASTORE);
        }
        String invoke = "(Ljava/lang/Object;Ljava/lang/reflect/Method;[Ljava/lang/Object;)Ljava/lang/Object;";
        int handler = pool.type(InvocationHandler.class.getName());
        instruct(code, INVOKEINTERFACE, pool.member(INTERFACE_METHOD, handler, "invoke", invoke));
        code.writeShort(4 << 8);
        Class<?> result = method.getReturnType();
        instruct(code, CHECKCAST, pool.type(box(result).getName()));
        if (result.isPrimitive() && result != void.class) {
            callBox(code, INVOKEVIRTUAL, result, result.getName() + "Value", MethodType.methodType(result));
        }
        code.writeByte(IRETURN + opcodeOffset(result));

        writeMember(method.getName(), descriptor(method), bytes, local, out);
    }

    /** Writes a method that calls {@code super(…)}, which only a JVM that does not verify allows. */
    private void writeConstruction(Constructor<?> constructor, DataOutputStream out) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        DataOutputStream code = new DataOutputStream(bytes);
        code.writeByte(ALOAD_0);
        int local = 1;
        for (Class<?> param : constructor.getParameterTypes()) {
            local = load(code, param, local);
        }
        String type = MethodType.methodType(void.class, constructor.getParameterTypes()).toMethodDescriptorString();
        int base = pool.type(constructor.getName());
        instruct(code, INVOKESPECIAL, pool.member(ConstantPool.METHOD, base, "<init>", type));
        code.writeByte(RETURN);
        writeMember(CONSTRUCT, type, bytes, local, out);
    }

    /** Gives the number of the next local. */
    private static int load(DataOutputStream code, Class<?> type, int local) throws IOException {
        code.writeByte(ILOAD + opcodeOffset(type));
        code.writeByte(local);
        return local + (type == long.class || type == double.class ? 2 : 1);
    }

    private void writeMember(String name, String type, ByteArrayOutputStream bytes, int locals, DataOutputStream out)
            throws IOException {
        writeShorts(out, Modifier.PUBLIC, pool.text(name), pool.text(type));
        writeShorts(out, 1, pool.text("Code"));
        out.writeInt(12 + bytes.size());
        writeShorts(out, 8 + locals, locals);
        out.writeInt(bytes.size());
        bytes.writeTo(out);
        writeShorts(out, 0, 0);
    }

    private void callBox(DataOutputStream code, int opcode, Class<?> primitive, String name, MethodType type)
            throws IOException {
        int owner = pool.type(box(primitive).getName());
        instruct(code, opcode, pool.member(ConstantPool.METHOD, owner, name, type.toMethodDescriptorString()));
    }

    private static void instruct(DataOutputStream code, int opcode, int operand) throws IOException {
        code.writeByte(opcode);
        code.writeShort(operand);
    }

    /** How far a type's load or return is from that of an int. */
    private static int opcodeOffset(Class<?> type) {
        return type.isPrimitive() ? "JFDLV".indexOf(type.descriptorString()) + 1 : 4;
    }

    private static Class<?> box(Class<?> type) {
        return MethodType.methodType(type).wrap().returnType();
    }

    private static String descriptor(Method method) {
        return MethodType.methodType(method.getReturnType(), method.getParameterTypes()).toMethodDescriptorString();
    }
}
