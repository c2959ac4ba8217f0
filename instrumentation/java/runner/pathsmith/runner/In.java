package pathsmith.runner;

/** Reads what Pathsmith sends. Numbers are varints. */
final class In {
    private final byte[] data;
    private int at;

    In(byte[] data) {
        this.data = data;
    }

    boolean hasMore() {
        return at < data.length;
    }

    long wide() {
        long number = 0;
        for (int shift = 0; ; shift += 7) {
            byte next = data[at++];
            number |= (long) (next & 0x7f) << shift;
            if (next >= 0) {
                return number;
            }
        }
    }

    int number() {
        return (int) wide();
    }

    long signed() {
        long folded = wide();
        return folded >>> 1 ^ -(folded & 1);
    }

    boolean flag() {
        return wide() != 0;
    }

    byte[] bytes() {
        byte[] bytes = new byte[number()];
        System.arraycopy(data, at, bytes, 0, bytes.length);
        at += bytes.length;
        return bytes;
    }

    /** Decodes WTF-8. Each byte that is not valid there stands for that Latin-1 character. */
    String text() {
        int length = number();
        int end = at + length;
        char[] chars = new char[length];
        int count = 0;
        while (at < end) {
            int point = data[at] < 0 ? sequence(end) : -1;
            count += Character.toChars(point < 0 ? data[at++] & 0xff : point, chars, count);
        }
        return new String(chars, 0, count);
    }

    /** Takes a character of several bytes, or gives -1 and takes nothing. */
    private int sequence(int end) {
        int size = Integer.numberOfLeadingZeros(~(data[at] << 24));
        if (size < 2 || size > 4 || at + size > end) {
            return -1;
        }
        int point = data[at] & 0x7f >> size;
        for (int i = 1; i < size; i++) {
            if ((data[at + i] & 0xc0) != 0x80) {
                return -1;
            }
            point = point << 6 | data[at + i] & 0x3f;
        }
        if (point > Character.MAX_CODE_POINT || Out.encodedSize(point) != size) {
            return -1;
        }
        at += size;
        return point;
    }
}
