package pathsmith.pack;

import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import pathsmith.runner.ConstantPool;
import pathsmith.runner.Opcode;

/**
 * Writes the code of this method.
 *
 * <pre>
 * private static R bridge(Store store, A argument) {
 *     if (!Recorder.watches(store)) return store.find(argument);
 *     List waiting = Recorder.asking(seam, store, new Object[] {argument});
 *     R result;
 *     try { result = store.find(argument); } catch (Throwable e) { Recorder.failed(e, waiting); throw e; }
 *     Recorder.answered(result, waiting);
 *     return result;
 * }
 * </pre>
 */
final class Bridge {
    private static final Pattern TYPE = Pattern.compile("\\[*(L[^;]+;|.)");
    private static final String PRIMITIVES = "ZBCSIJFD";
    private static final List<String> BOXES = List.of("Boolean", "Byte", "Character", "Short", "Integer", "Long", "Float", "Double");
    private static final int PRIVATE_STATIC_SYNTHETIC = 0x100a;

    private static final int SAME_LOCALS_ONE_ITEM = 247;
    private static final int SAME_FRAME = 251;
    private static final int APPEND_ONE_LOCAL = 252;
    private static final int OBJECT = 7;

    private final ConstantPool pool;
    private final String descriptor;
    /** The receiver is the first. */
    private final List<String> parameters;
    private final String result;
    private final int slots;
    private final int seam;
    private final int target;
    private final boolean targetsInterface;
    private final ByteArrayOutputStream code = new ByteArrayOutputStream();

    /** {@code target} is the constant of the method to call. */
    Bridge(ConstantPool pool, String descriptor, int seam, int target, boolean targetsInterface) {
        this.pool = pool;
        this.descriptor = descriptor;
        this.seam = seam;
        this.target = target;
        this.targetsInterface = targetsInterface;
        parameters = parameters(descriptor);
        result = descriptor.substring(descriptor.indexOf(')') + 1);
        slots = parameters.stream().mapToInt(Bridge::size).sum();
    }

    static List<String> parameters(String descriptor) {
        return TYPE.matcher(descriptor.substring(1, descriptor.indexOf(')'))).results().map(MatchResult::group).toList();
    }

    static String className(String type) {
        return type.substring(1, type.length() - 1);
    }

    private static int size(String type) {
        return type.equals("J") || type.equals("D") ? 2 : 1;
    }

    /** How far an instruction for the type is from the one for an int. */
    private static int offset(String type) {
        return type.length() > 1 ? 4 : "JFD".indexOf(type) + 1;
    }

    void write(String name, int line, DataOutputStream out) throws IOException {
        emit(Opcode.ALOAD, 0);
        recorder("watches", "(Ljava/lang/Object;)Z");
        int jump = code.size();
        emitWide(Opcode.IFNE, 0);
        invoke();
        leave();

        int watched = code.size();
        ask();
        int tried = code.size();
        invoke();
        int answered = code.size();
        emit(result.equals("V") ? Opcode.ACONST_NULL : size(result) == 2 ? Opcode.DUP2 : Opcode.DUP);
        box(result);
        emit(Opcode.ALOAD, slots);
        recorder("answered", "(Ljava/lang/Object;Ljava/util/List;)V");
        leave();

        int handler = code.size();
        emit(Opcode.DUP, Opcode.ALOAD, slots);
        recorder("failed", "(Ljava/lang/Throwable;Ljava/util/List;)V");
        emit(Opcode.ATHROW);

        ByteBuffer frames = ByteBuffer.allocate(17).putChar((char) 3);
        frames.put((byte) SAME_FRAME).putChar((char) watched);
        frames.put((byte) APPEND_ONE_LOCAL).putChar((char) (tried - watched - 1));
        frames.put((byte) OBJECT).putChar((char) pool.type("java.util.List"));
        frames.put((byte) SAME_LOCALS_ONE_ITEM).putChar((char) (handler - tried - 1));
        frames.put((byte) OBJECT).putChar((char) pool.type("java.lang.Throwable"));

        ByteArrayOutputStream attribute = new ByteArrayOutputStream();
        DataOutputStream content = new DataOutputStream(attribute);
        shorts(content, slots + 7, slots + 1);
        content.writeInt(code.size());
        content.write(ByteBuffer.wrap(code.toByteArray()).putChar(jump + 1, (char) (watched - jump)).array());
        // One handler, of everything, and two attributes.
        shorts(content, 1, tried, answered, handler, 0, 2);
        shorts(content, pool.text("LineNumberTable"), 0, 6, 1, 0, line);
        shorts(content, pool.text("StackMapTable"), 0, frames.capacity());
        content.write(frames.array());

        shorts(out, PRIVATE_STATIC_SYNTHETIC, pool.text(name), pool.text(descriptor), 1, pool.text("Code"));
        out.writeInt(attribute.size());
        attribute.writeTo(out);
    }

    private void ask() throws IOException {
        emitWide(Opcode.SIPUSH, seam % Short.MAX_VALUE);
        for (int left = seam / Short.MAX_VALUE; left > 0; left--) {
            emitWide(Opcode.SIPUSH, Short.MAX_VALUE);
            emit(Opcode.IADD);
        }
        emit(Opcode.ALOAD, 0);
        emitWide(Opcode.SIPUSH, parameters.size() - 1);
        emitWide(Opcode.ANEWARRAY, pool.type("java.lang.Object"));
        for (int index = 1, slot = 1; index < parameters.size(); slot += size(parameters.get(index++))) {
            emit(Opcode.DUP);
            emitWide(Opcode.SIPUSH, index - 1);
            emit(Opcode.ILOAD + offset(parameters.get(index)), slot);
            box(parameters.get(index));
            emit(Opcode.AASTORE);
        }
        recorder("asking", "(ILjava/lang/Object;[Ljava/lang/Object;)Ljava/util/List;");
        emit(Opcode.ASTORE, slots);
    }

    private void invoke() {
        int slot = 0;
        for (String type : parameters) {
            emit(Opcode.ILOAD + offset(type), slot);
            slot += size(type);
        }
        emitWide(targetsInterface ? Opcode.INVOKEINTERFACE : Opcode.INVOKEVIRTUAL, target);
        if (targetsInterface) {
            emit(slots, 0);
        }
    }

    private void leave() {
        emit(result.equals("V") ? Opcode.RETURN : Opcode.IRETURN + offset(result));
    }

    private void box(String type) throws IOException {
        if (PRIMITIVES.contains(type)) {
            String box = "java/lang/" + BOXES.get(PRIMITIVES.indexOf(type));
            call(box, "valueOf", "(" + type + ")L" + box + ";");
        }
    }

    private void recorder(String name, String signature) throws IOException {
        call("pathsmith/record/Recorder", name, signature);
    }

    private void call(String owner, String name, String signature) throws IOException {
        emitWide(Opcode.INVOKESTATIC, pool.member(ConstantPool.METHOD, pool.type(owner), name, signature));
    }

    private void emit(int... bytes) {
        for (int value : bytes) {
            code.write(value);
        }
    }

    private void emitWide(int opcode, int operand) {
        emit(opcode, operand >> 8, operand);
    }

    private static void shorts(DataOutputStream out, int... values) throws IOException {
        for (int value : values) {
            out.writeShort(value);
        }
    }
}
