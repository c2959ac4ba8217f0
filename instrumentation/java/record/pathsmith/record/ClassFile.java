package pathsmith.record;

import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/** Finds the parts of a class file, as chapter 4 of the JVM's specification lays it out. Parts go by position. */
public final class ClassFile {
    static final int UTF8 = 1;
    static final int METHOD_HANDLE = 15;
    static final int INVOKE_DYNAMIC = 18;

    static final int TABLESWITCH = 0xaa;
    static final int LOOKUPSWITCH = 0xab;
    private static final int IINC = 0x84;
    private static final int WIDE = 0xc4;
    /** By opcode, sixteen to a group; 0 where it varies. */
    private static final String LENGTHS = "1111111111111111" + "2323322222111111" + "1111111111111111"
            + "1111112222211111" + "1111111111111111" + "1111111111111111" + "1111111111111111" + "1111111111111111"
            + "1111311111111111" + "1111111113333333" + "3333333332001111" + "1133333335532311" + "3311043355";

    public final ByteBuffer bytes;
    /** By index; 0 for an index that is not used. */
    public final int[] constants;
    public final int poolEnd;
    public final List<Integer> fields = new ArrayList<>();
    public final List<Integer> methods = new ArrayList<>();
    /** Where the count of methods is. */
    public final int methodsStart;
    /** Where the count of the class's own attributes is. */
    public final int methodsEnd;

    public ClassFile(byte[] content) {
        bytes = ByteBuffer.wrap(content);
        constants = new int[u2(8)];
        int at = 10;
        for (int index = 1; index < constants.length; index++) {
            constants[index] = at;
            int size = constantSize(at);
            // A long or a double takes two indices.
            index += u1(at) != UTF8 && size == 9 ? 1 : 0;
            at += size;
        }
        poolEnd = at;
        methodsStart = members(poolEnd + 8 + 2 * u2(poolEnd + 6), fields);
        methodsEnd = members(methodsStart, methods);
    }

    private int constantSize(int at) {
        int tag = u1(at);
        if (tag == UTF8) {
            return 3 + u2(at + 1);
        }
        return tag == 5 || tag == 6 ? 9 : tag == METHOD_HANDLE ? 4 : holdsOneText(tag) ? 3 : 5;
    }

    /** A class, a string, a method type, a module or a package. */
    static boolean holdsOneText(int tag) {
        return tag == 7 || tag == 8 || tag == 16 || tag == 19 || tag == 20;
    }

    private int members(int count, List<Integer> starts) {
        int at = count + 2;
        for (int left = u2(count); left > 0; left--) {
            starts.add(at);
            List<Integer> attributes = attributes(at + 6);
            at = attributes.isEmpty() ? at + 8 : attributeEnd(attributes.get(attributes.size() - 1));
        }
        return at;
    }

    /** With slashes. */
    public String name() {
        return className(poolEnd + 2);
    }

    public int u1(int at) {
        return bytes.get(at) & 0xff;
    }

    public int u2(int at) {
        return bytes.getChar(at);
    }

    /** The constant whose index is at a position. */
    public int constant(int at) {
        return constants[u2(at)];
    }

    /** The text whose index is at a position. */
    public String text(int at) {
        int constant = constant(at);
        try {
            return new DataInputStream(new ByteArrayInputStream(bytes.array(), constant + 1, 2 + u2(constant + 1)))
                    .readUTF();
        } catch (IOException malformed) {
            throw new UncheckedIOException(malformed);
        }
    }

    /** The name of the class whose index is at a position. */
    public String className(int at) {
        return text(constant(at) + 1);
    }

    /** The attributes that follow their count. */
    public List<Integer> attributes(int count) {
        List<Integer> starts = new ArrayList<>();
        for (int at = count + 2, left = u2(count); left > 0; left--, at = attributeEnd(at)) {
            starts.add(at);
        }
        return starts;
    }

    private int attributeEnd(int attribute) {
        return attribute + 6 + bytes.getInt(attribute + 2);
    }

    /** The content of the attribute of a name, among those that follow a count; 0 if there is none. */
    public int attribute(int count, String name) {
        for (int at : attributes(count)) {
            if (text(at).equals(name)) {
                return at + 6;
            }
        }
        return 0;
    }

    /** The entry of BootstrapMethods whose number is at a position. */
    public int bootstrap(int at) {
        int entry = attribute(methodsEnd, "BootstrapMethods") + 2;
        for (int left = u2(at); left > 0; left--) {
            entry += 4 + 2 * u2(entry + 2);
        }
        return entry;
    }

    /** The instructions in the content of a Code attribute. */
    public List<Integer> instructions(int code) {
        List<Integer> starts = new ArrayList<>();
        for (int at = code + 8; at < handlers(code); ) {
            starts.add(at);
            int opcode = u1(at);
            int table = switchTable(code, at);
            if (opcode == TABLESWITCH) {
                at = table + 12 + 4 * (bytes.getInt(table + 8) - bytes.getInt(table + 4) + 1);
            } else if (opcode == LOOKUPSWITCH) {
                at = table + 8 + 8 * bytes.getInt(table + 4);
            } else if (opcode == WIDE) {
                at += u1(at + 1) == IINC ? 6 : 4;
            } else {
                at += LENGTHS.charAt(opcode) - '0';
            }
        }
        return starts;
    }

    /** Where the operands of a switch start, after its padding. */
    static int switchTable(int code, int instruction) {
        return instruction + 4 - (instruction - code - 8) % 4;
    }

    /** Where the instructions end, and the count of exception handlers is. */
    public int handlers(int code) {
        return code + 8 + bytes.getInt(code + 4);
    }
}
