package pathsmith.runner;

import static pathsmith.runner.ClassEditor.writeShorts;

import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.lang.invoke.MethodType;
import java.lang.reflect.Method;

/** The code of a generated method that hands its arguments on to the runner. */
final class Forwarder {
    private static final int JAVA_8 = 52;

    private final ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    final DataOutputStream code = new DataOutputStream(bytes);
    private final ConstantPool pool;
    /** The number of the first argument that has not been loaded. */
    private int local;

    Forwarder(ConstantPool pool, boolean isStatic) {
        this.pool = pool;
        local = isStatic ? 0 : 1;
    }

    /** A class file, of which {@code body} is all that follows the constants. */
    static byte[] file(ConstantPool pool, ByteArrayOutputStream body) throws IOException {
        ByteArrayOutputStream file = new ByteArrayOutputStream();
        DataOutputStream out = new DataOutputStream(file);
        writeShorts(out, 0xcafe, 0xbabe, 0, JAVA_8, pool.count());
        pool.writeTo(out);
        body.writeTo(out);
        return file.toByteArray();
    }

    static String descriptor(Method method) {
        return MethodType.methodType(method.getReturnType(), method.getParameterTypes()).toMethodDescriptorString();
    }

    void instruct(int opcode, int operand) throws IOException {
        code.writeByte(opcode);
        code.writeShort(operand);
    }

    /** Pushes the next argument. */
    void load(Class<?> type) throws IOException {
        code.writeByte(Opcode.ILOAD + opcodeOffset(type));
        code.writeByte(local);
        local += type == long.class || type == double.class ? 2 : 1;
    }

    /** Pushes an array of all the arguments. */
    void pack(Class<?>[] params) throws IOException {
        instruct(Opcode.SIPUSH, params.length);
        instruct(Opcode.ANEWARRAY, pool.type("java.lang.Object"));
        for (int position = 0; position < params.length; position++) {
            Class<?> param = params[position];
            code.writeByte(Opcode.DUP);
            instruct(Opcode.SIPUSH, position);
            load(param);
            if (param.isPrimitive()) {
                callBox(Opcode.INVOKESTATIC, param, "valueOf", MethodType.methodType(box(param), param));
            }
            code.writeByte(Opcode.AASTORE);
        }
    }

    /** Returns the object on the stack. */
    void give(Class<?> result) throws IOException {
        instruct(Opcode.CHECKCAST, pool.type(box(result).getName()));
        if (result.isPrimitive() && result != void.class) {
            callBox(Opcode.INVOKEVIRTUAL, result, result.getName() + "Value", MethodType.methodType(result));
        }
        code.writeByte(Opcode.IRETURN + opcodeOffset(result));
    }

    void writeAs(int access, String name, String descriptor, DataOutputStream out) throws IOException {
        writeShorts(out, access, pool.text(name), pool.text(descriptor));
        writeShorts(out, 1, pool.text("Code"));
        out.writeInt(12 + bytes.size());
        writeShorts(out, 8 + local, local);
        out.writeInt(bytes.size());
        bytes.writeTo(out);
        writeShorts(out, 0, 0);
    }

    private void callBox(int opcode, Class<?> primitive, String name, MethodType type) throws IOException {
        int owner = pool.type(box(primitive).getName());
        instruct(opcode, pool.member(ConstantPool.METHOD, owner, name, type.toMethodDescriptorString()));
    }

    /** How far a type's load or return is from that of an int. */
    private static int opcodeOffset(Class<?> type) {
        return type.isPrimitive() ? "JFDLV".indexOf(type.descriptorString()) + 1 : 4;
    }

    private static Class<?> box(Class<?> type) {
        return MethodType.methodType(type).wrap().returnType();
    }
}
