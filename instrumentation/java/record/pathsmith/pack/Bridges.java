package pathsmith.pack;

import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import pathsmith.record.ClassFile;
import pathsmith.runner.ConstantPool;
import pathsmith.runner.Opcode;

/**
 * Sends each call of a dependency's method through a {@link Bridge}. Source cannot catch an exception in the middle
 * of an expression, and a static call fits in the place of the original, so that no other instruction moves.
 */
final class Bridges {
    private static final int ACC_INTERFACE = 0x200;
    private static final int REF_VIRTUAL = 5;
    private static final int REF_STATIC = 6;
    private static final int REF_INTERFACE = 9;
    private static final int JAVA_8 = 52;
    private static final int MOST = 0xffff;

    private final ClassFile file;
    private final ByteBuffer edited;
    /** The seams' numbers, by their references. */
    private final Map<String, Integer> seams;
    private final ConstantPool pool;
    private final boolean isInterface;
    private final ByteArrayOutputStream added = new ByteArrayOutputStream();
    private int count;

    private Bridges(ClassFile file, Map<String, Integer> seams) {
        this.file = file;
        this.seams = seams;
        edited = ByteBuffer.wrap(file.bytes.array().clone());
        pool = new ConstantPool(file.constants.length);
        isInterface = (file.u2(file.poolEnd) & ACC_INTERFACE) != 0;
    }

    static byte[] add(ClassFile file, Map<String, Integer> seams) throws IOException {
        Bridges bridges = new Bridges(file, seams);
        if (!bridges.isInterface || file.u2(6) >= JAVA_8) {
            bridges.redirect();
        }
        return bridges.pool.count() > MOST ? file.bytes.array() : bridges.assemble();
    }

    private void redirect() throws IOException {
        // For each bootstrap entry, the types of the first value that its users capture.
        Map<Integer, Set<String>> captured = new TreeMap<>();
        Map<Integer, Origin> origins = new HashMap<>();
        for (int method : file.methods) {
            int code = file.attribute(method + 6, "Code");
            for (int at : code == 0 ? List.<Integer>of() : file.instructions(code)) {
                int opcode = file.u1(at);
                if (opcode == Opcode.INVOKEVIRTUAL || opcode == Opcode.INVOKEINTERFACE) {
                    redirectCall(at, origin(method, code, at));
                } else if (opcode == Opcode.INVOKEDYNAMIC) {
                    int site = file.constant(at + 1);
                    List<String> values = Bridge.parameters(file.text(file.constant(site + 3) + 3));
                    int bootstrap = file.bootstrap(site + 1);
                    captured.computeIfAbsent(bootstrap, key -> new HashSet<>()).add(values.isEmpty() ? "" : values.get(0));
                    origins.putIfAbsent(bootstrap, origin(method, code, at));
                }
            }
        }
        for (Map.Entry<Integer, Set<String>> entry : captured.entrySet()) {
            if (entry.getValue().size() == 1) {
                redirectReference(entry.getKey(), entry.getValue().iterator().next(), origins.get(entry.getKey()));
            }
        }
    }

    private void redirectCall(int at, Origin origin) throws IOException {
        int bridge = bridge(at + 1, file.className(file.constant(at + 1) + 1), origin);
        if (bridge != 0) {
            edited.put(at, (byte) Opcode.INVOKESTATIC).putChar(at + 1, (char) bridge);
            if (file.u1(at) == Opcode.INVOKEINTERFACE) {
                // Two instructions that do nothing.
                edited.putChar(at + 3, (char) 0);
            }
        }
    }

    /** For {@code store::find}. A static method must take exactly the type that is captured. */
    private void redirectReference(int bootstrap, String captured, Origin origin) throws IOException {
        int factory = file.constant(file.constant(bootstrap) + 2);
        if (!file.text(file.constant(factory + 3) + 1).equals("metafactory") || captured.startsWith("[")) {
            return;
        }
        int handle = file.constant(bootstrap + 6);
        if (file.u1(handle + 1) == REF_VIRTUAL || file.u1(handle + 1) == REF_INTERFACE) {
            String owner = file.className(file.constant(handle + 2) + 1);
            int bridge = bridge(handle + 2, captured.isEmpty() ? owner : Bridge.className(captured), origin);
            if (bridge != 0) {
                edited.putChar(bootstrap + 6, (char) pool.handle(REF_STATIC, bridge));
            }
        }
    }

    /** Gives the constant for a bridge to the method whose index is at a position, or 0 if that is no seam. */
    private int bridge(int at, String receiver, Origin origin) throws IOException {
        int target = file.constant(at);
        int member = file.constant(target + 3);
        String descriptor = file.text(member + 3);
        Integer seam = seams.get(receiver + "." + file.text(member + 1) + descriptor.substring(0, descriptor.indexOf(')') + 1));
        if (seam == null) {
            return 0;
        }
        String name = origin.method().replaceAll("[<>]", "") + "$recorded$" + count++;
        String own = "(L" + receiver + ";" + descriptor.substring(1);
        new Bridge(pool, own, seam, file.u2(at), file.u1(target) == ConstantPool.INTERFACE_METHOD)
                .write(name, origin.line(), new DataOutputStream(added));
        int tag = isInterface ? ConstantPool.INTERFACE_METHOD : ConstantPool.METHOD;
        return pool.member(tag, file.u2(file.poolEnd + 2), name, own);
    }

    /** Where a call is. Its bridge shows the same in stack traces and logs. */
    private record Origin(String method, int line) {}

    private Origin origin(int method, int code, int instruction) {
        int handlers = file.handlers(code);
        int lines = file.attribute(handlers + 2 + 8 * file.u2(handlers), "LineNumberTable");
        int line = 0;
        for (int left = lines == 0 ? 0 : file.u2(lines), at = lines + 2; left > 0; left--, at += 4) {
            line = code + 8 + file.u2(at) <= instruction ? file.u2(at + 2) : line;
        }
        return new Origin(file.text(method + 2), line);
    }

    private byte[] assemble() throws IOException {
        byte[] bytes = edited.putChar(8, (char) pool.count())
                .putChar(file.methodsStart, (char) (file.methods.size() + count))
                .array();
        ByteArrayOutputStream whole = new ByteArrayOutputStream();
        whole.write(bytes, 0, file.poolEnd);
        pool.writeTo(new DataOutputStream(whole));
        whole.write(bytes, file.poolEnd, file.methodsEnd - file.poolEnd);
        added.writeTo(whole);
        whole.write(bytes, file.methodsEnd, bytes.length - file.methodsEnd);
        return whole.toByteArray();
    }
}
