package pathsmith.runner;

import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.lang.reflect.Modifier;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Set;

/** Makes a class call {@link Hooks}: in place of some static methods, and around its static initializer. */
final class ClassEditor {
    /** Each has a namesake in {@link Hooks}. */
    private static final Set<String> REDIRECTED = Set.of(
            "java/lang/System.currentTimeMillis()J",
            "java/lang/System.nanoTime()J",
            "jdk/internal/misc/VM.getNanoTimeAdjustment(J)J",
            "java/lang/Thread.sleep(J)V",
            "java/lang/Thread.sleep(JI)V",
            "java/lang/Math.random()D",
            "java/util/UUID.randomUUID()Ljava/util/UUID;",
            "java/util/concurrent/ThreadLocalRandom.current()Ljava/util/concurrent/ThreadLocalRandom;",
            "java/net/InetAddress.getLocalHost()Ljava/net/InetAddress;",
            "java/lang/Shutdown.exit(I)V",
            "java/lang/Shutdown.halt(I)V");

    /** A multiple of four, so that switches stay aligned. */
    private static final int PROLOGUE = 4;
    private static final int EPILOGUE = 11;
    private static final int MOST = 0xffff;

    private final ByteBuffer file;
    /** Where each constant starts. */
    private final int[] constants;
    private final int poolEnd;
    private final ConstantPool added;
    private final int hooks;

    private ClassEditor(byte[] original) throws IOException {
        file = ByteBuffer.wrap(original.clone());
        constants = new int[file.getChar(8)];
        int at = 10;
        for (int index = 1; index < constants.length; index++) {
            constants[index] = at;
            int tag = file.get(at);
            at += switch (tag) {
                case ConstantPool.UTF8 -> 3 + file.getChar(at + 1);
                case 5, 6 -> 9;
                case 7, 8, 16, 19, 20 -> 3;
                case 15 -> 4;
                default -> 5;
            };
            // A long or a double takes two indices.
            index += tag == 5 || tag == 6 ? 1 : 0;
        }
        poolEnd = at;
        added = new ConstantPool(constants.length);
        hooks = added.type(Hooks.class.getName());
    }

    /** The initializer of a class of the project's own loses its stack map, so the JVM must not verify it. */
    static byte[] edit(byte[] original, boolean isOwn) throws IOException {
        ClassEditor editor = new ClassEditor(original);
        editor.redirect(isOwn);
        ByteArrayOutputStream body = new ByteArrayOutputStream(original.length);
        if (isOwn) {
            editor.writeWatchedBody(new DataOutputStream(body));
        } else {
            editor.copy(editor.poolEnd, original.length, new DataOutputStream(body));
        }
        ByteArrayOutputStream edited = new ByteArrayOutputStream(original.length + 256);
        DataOutputStream out = new DataOutputStream(edited);
        editor.copy(0, 8, out);
        out.writeShort(editor.added.count());
        editor.copy(10, editor.poolEnd, out);
        editor.added.writeTo(out);
        body.writeTo(out);
        return editor.added.count() > MOST ? original : edited.toByteArray();
    }

    private void redirect(boolean isOwn) throws IOException {
        for (int at : constants) {
            if (at != 0 && file.get(at) == ConstantPool.METHOD) {
                String owner = text(constants[file.getChar(at + 1)] + 1);
                int member = constants[file.getChar(at + 3)];
                String bridge = isOwn ? Patches.bridgeOf(owner, text(member + 1), text(member + 3)) : null;
                if (bridge != null) {
                    file.putChar(at + 1, (char) added.type(bridge));
                } else if (owner.startsWith("j")
                        && REDIRECTED.contains(owner + "." + text(member + 1) + text(member + 3))) {
                    file.putChar(at + 1, (char) hooks);
                }
            }
        }
        if (text(constants[file.getChar(poolEnd + 2)] + 1).equals("java/lang/Enum")) {
            redirectHashing();
        }
    }

    /** An enum asks its superclass for its hash, or in later JDKs System, and either takes it from the stack. */
    private void redirectHashing() throws IOException {
        int hook = added.member(ConstantPool.METHOD, hooks, "hashOfEnum", "(Ljava/lang/Object;)I");
        for (int at = poolEnd; at + 3 < file.limit(); at++) {
            int opcode = file.get(at + 1) & 0xff;
            int index = file.getChar(at + 2);
            boolean isCall = (file.get(at) & 0xff) == Opcode.ALOAD_0
                    && (opcode == Opcode.INVOKESPECIAL || opcode == Opcode.INVOKESTATIC)
                    && index < constants.length
                    && constants[index] != 0
                    && file.get(constants[index]) == ConstantPool.METHOD;
            if (isCall && text(constants[file.getChar(constants[index] + 3)] + 1).endsWith("ashCode")) {
                file.put(at + 1, (byte) Opcode.INVOKESTATIC).putChar(at + 2, (char) hook);
            }
        }
    }

    private void writeWatchedBody(DataOutputStream out) throws IOException {
        int at = poolEnd + 8 + 2 * file.getChar(poolEnd + 6);
        boolean hasVariables = false;
        int fields = file.getChar(at);
        for (at += 2; fields-- > 0; at = memberEnd(at)) {
            hasVariables |= (file.getChar(at) & (Modifier.STATIC | Modifier.FINAL)) == Modifier.STATIC;
        }
        copy(poolEnd, at, out);
        int methods = file.getChar(at);
        int first = at + 2;
        int initializer = 0;
        at = first;
        for (int i = 0; i < methods; i++, at = memberEnd(at)) {
            initializer = text(at + 2).equals("<clinit>") ? at : initializer;
        }
        if (initializer != 0) {
            out.writeShort(methods);
            copy(first, initializer, out);
            rewriteInitializer(initializer, out);
            copy(memberEnd(initializer), at, out);
        } else {
            out.writeShort(methods + (hasVariables ? 1 : 0));
            copy(first, at, out);
            if (hasVariables) {
                writeInitializer(0, 0, 0, 0, out);
            }
        }
        copy(at, file.limit(), out);
    }

    /** javac gives an initializer one attribute, whose code has one {@code return}, at its end. */
    private void rewriteInitializer(int method, DataOutputStream out) throws IOException {
        int code = method + 22;
        int length = text(method + 8).equals("Code") ? file.getInt(code - 4) : 0;
        if (length == 0
                || length + PROLOGUE + EPILOGUE > MOST
                || (file.get(code + length - 1) & 0xff) != Opcode.RETURN) {
            copy(method, memberEnd(method), out);
        } else {
            writeInitializer(file.getChar(code - 8), file.getChar(code - 6), code, length - 1, out);
        }
    }

    private void writeInitializer(int stack, int locals, int code, int length, DataOutputStream out)
            throws IOException {
        int table = code + length + 1;
        int handlers = code == 0 ? 0 : file.getChar(table);
        int size = PROLOGUE + length + EPILOGUE;
        writeShorts(out, Modifier.STATIC, added.text("<clinit>"), added.text("()V"), 1, added.text("Code"));
        out.writeInt(12 + size + 8 * (handlers + 1));
        writeShorts(out, Math.max(stack, 1), locals);
        out.writeInt(size);
        callHook("initializing", "()V", out);
        out.writeByte(Opcode.NOP);
        copy(code, code + length, out);
        out.writeByte(Opcode.LDC_W);
        out.writeShort(file.getChar(poolEnd + 2));
        callHook("initialized", "(Ljava/lang/Class;)V", out);
        out.writeByte(Opcode.RETURN);
        callHook("failedToInitialize", "(Ljava/lang/Throwable;)Ljava/lang/Throwable;", out);
        out.writeByte(Opcode.ATHROW);
        out.writeShort(handlers + 1);
        for (int i = 0; i < 4 * handlers; i++) {
            out.writeShort(file.getChar(table + 2 + 2 * i) + (i % 4 == 3 ? 0 : PROLOGUE));
        }
        // A handler of everything, and no attributes.
        writeShorts(out, 0, PROLOGUE + length, size - 4, 0, 0);
    }

    private void callHook(String name, String descriptor, DataOutputStream out) throws IOException {
        out.writeByte(Opcode.INVOKESTATIC);
        out.writeShort(added.member(ConstantPool.METHOD, hooks, name, descriptor));
    }

    static void writeShorts(DataOutputStream out, int... values) throws IOException {
        for (int value : values) {
            out.writeShort(value);
        }
    }

    private int memberEnd(int member) {
        int at = member + 8;
        for (int attributes = file.getChar(member + 6); attributes > 0; attributes--) {
            at += 6 + file.getInt(at + 2);
        }
        return at;
    }

    /** The text whose index is at a position. Only ASCII comes out right, which is all that is compared. */
    private String text(int position) {
        int at = constants[file.getChar(position)];
        return new String(file.array(), at + 3, file.getChar(at + 1), StandardCharsets.ISO_8859_1);
    }

    private void copy(int from, int to, DataOutputStream out) throws IOException {
        out.write(file.array(), from, to - from);
    }
}
