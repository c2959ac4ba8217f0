package pathsmith.record;

import java.nio.charset.StandardCharsets;
import java.util.Arrays;

/** JSON in the making, as UTF-8. */
final class Json {
    private byte[] bytes = new byte[256];
    private int length;

    int length() {
        return length;
    }

    /** Takes back all that was written after a length. */
    Json cut(int earlier) {
        length = earlier;
        return this;
    }

    /** Adds ASCII as it is. */
    Json raw(String ascii) {
        reserve(ascii.length());
        for (int at = 0; at < ascii.length(); at++) {
            bytes[length++] = (byte) ascii.charAt(at);
        }
        return this;
    }

    /** Adds a comma, unless this is the start of a list or an object. */
    Json next() {
        return length == 0 || bytes[length - 1] == '[' || bytes[length - 1] == '{' ? this : raw(",");
    }

    Json key(String name) {
        return next().text(name).raw(":");
    }

    Json text(String text) {
        byte[] units = text.getBytes(StandardCharsets.UTF_8);
        int copied = 0;
        raw("\"");
        for (int at = 0; at < units.length; at++) {
            byte unit = units[at];
            if (unit == '"' || unit == '\\') {
                copy(units, copied, at).raw("\\");
                copied = at;
            } else if (unit >= 0 && unit < ' ') {
                copy(units, copied, at).raw(unit < 0x10 ? "\\u000" : "\\u00").raw(Integer.toHexString(unit));
                copied = at + 1;
            }
        }
        return copy(units, copied, units.length).raw("\"");
    }

    private Json copy(byte[] units, int from, int to) {
        reserve(to - from);
        System.arraycopy(units, from, bytes, length, to - from);
        length += to - from;
        return this;
    }

    byte[] toBytes() {
        return Arrays.copyOf(bytes, length);
    }

    private void reserve(int more) {
        if (length + more > bytes.length) {
            bytes = Arrays.copyOf(bytes, Math.max(2 * bytes.length, length + more));
        }
    }
}
