package pathsmith.runner;

import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;

/** The constants that are added to a class file. */
public final class ConstantPool {
    static final int UTF8 = 1;
    static final int CLASS = 7;
    static final int FIELD = 9;
    public static final int METHOD = 10;
    public static final int INTERFACE_METHOD = 11;
    static final int NAME_AND_TYPE = 12;
    private static final int METHOD_HANDLE = 15;

    private final ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    private final DataOutputStream out = new DataOutputStream(bytes);
    private final Map<String, Integer> texts = new HashMap<>();
    private int next;

    /** The first new constant gets the index {@code next}. */
    public ConstantPool(int next) {
        this.next = next;
    }

    public int text(String text) throws IOException {
        if (!texts.containsKey(text)) {
            out.writeByte(UTF8);
            out.writeUTF(text);
            texts.put(text, next++);
        }
        return texts.get(text);
    }

    public int type(String name) throws IOException {
        return entry(CLASS, text(name.replace('.', '/')));
    }

    public int member(int tag, int owner, String name, String descriptor) throws IOException {
        return entry(tag, owner, entry(NAME_AND_TYPE, text(name), text(descriptor)));
    }

    public int handle(int kind, int member) throws IOException {
        out.writeByte(METHOD_HANDLE);
        out.writeByte(kind);
        out.writeShort(member);
        return next++;
    }

    private int entry(int tag, int... references) throws IOException {
        out.writeByte(tag);
        for (int reference : references) {
            out.writeShort(reference);
        }
        return next++;
    }

    /** As a class file states it: one more than the last index. */
    public int count() {
        return next;
    }

    public void writeTo(DataOutputStream file) throws IOException {
        bytes.writeTo(file);
    }
}
