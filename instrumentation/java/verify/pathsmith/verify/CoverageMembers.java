package pathsmith.verify;

import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.lang.reflect.Modifier;
import java.nio.ByteBuffer;

/** Gives a class the field and the method that JaCoCo would, to expose tests that see them by reflection. */
final class CoverageMembers {
    private static final String[] NAMES = {"$jacocoData", "[Z", "$jacocoInit", "()[Z"};
    private static final int HIDDEN = Modifier.PRIVATE | Modifier.STATIC | 0x1000;
    private static final int POOL_COUNT_AT = 8;
    /** The bytes after the tag of a constant, by tag. Text, whose tag is 1, says its own length. */
    private static final int[] CONSTANT_SIZES = {0, 0, 0, 4, 4, 8, 8, 2, 2, 4, 4, 4, 4, 0, 0, 3, 2, 4, 4, 2, 2};

    private CoverageMembers() {}

    static byte[] addTo(byte[] code) throws IOException {
        ByteBuffer in = ByteBuffer.wrap(code);
        skip(in, POOL_COUNT_AT);
        int constants = in.getChar();
        for (int index = 1; index < constants; index++) {
            int tag = in.get();
            skip(in, tag == 1 ? in.getChar() : CONSTANT_SIZES[tag]);
            index += CONSTANT_SIZES[tag] == 8 ? 1 : 0;
        }
        int poolEnd = in.position();
        if (Modifier.isInterface(in.getChar()) || constants + NAMES.length > Character.MAX_VALUE) {
            return code;
        }
        skip(in, 4);
        skip(in, 2 * in.getChar());

        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        DataOutputStream out = new DataOutputStream(bytes);
        out.write(code, 0, POOL_COUNT_AT);
        out.writeShort(constants + NAMES.length);
        out.write(code, POOL_COUNT_AT + 2, poolEnd - POOL_COUNT_AT - 2);
        for (String name : NAMES) {
            out.writeByte(1);
            out.writeUTF(name);
        }
        out.write(code, poolEnd, in.position() - poolEnd);
        copyAndAdd(in, out, HIDDEN | Modifier.TRANSIENT, constants);
        copyAndAdd(in, out, HIDDEN | Modifier.NATIVE, constants + 2);
        out.write(code, in.position(), in.remaining());
        return bytes.toByteArray();
    }

    /** Copies a table of members, and adds one whose name and descriptor are constants from {@code name} on. */
    private static void copyAndAdd(ByteBuffer in, DataOutputStream out, int flags, int name) throws IOException {
        int members = in.getChar();
        int start = in.position();
        for (int member = 0; member < members; member++) {
            skip(in, 6);
            for (int attributes = in.getChar(); attributes > 0; attributes--) {
                skip(in, 2);
                skip(in, in.getInt());
            }
        }
        out.writeShort(members + 1);
        out.write(in.array(), start, in.position() - start);
        for (int field : new int[] {flags, name, name + 1, 0}) {
            out.writeShort(field);
        }
    }

    private static void skip(ByteBuffer in, int bytes) {
        in.position(in.position() + bytes);
    }
}
