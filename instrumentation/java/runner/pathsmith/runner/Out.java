package pathsmith.runner;

import java.util.Arrays;

/** Writes what Pathsmith reads. Numbers are varints, and words are little-endian. */
final class Out {
    byte[] data = new byte[256];
    int size;

    Out number(long number) {
        reserve(10);
        for (; (number & ~0x7fL) != 0; number >>>= 7) {
            data[size++] = (byte) (number | 0x80);
        }
        data[size++] = (byte) number;
        return this;
    }

    Out signed(long number) {
        return number(number << 1 ^ number >> 63);
    }

    Out word(int word) {
        reserve(4);
        data[size] = (byte) word;
        data[size + 1] = (byte) (word >> 8);
        data[size + 2] = (byte) (word >> 16);
        data[size + 3] = (byte) (word >> 24);
        size += 4;
        return this;
    }

    Out doubleWord(long words) {
        return word((int) words).word((int) (words >> 32));
    }

    Out append(Out other) {
        reserve(other.size);
        System.arraycopy(other.data, 0, data, size, other.size);
        size += other.size;
        return this;
    }

    /** Writes WTF-8, after its length. */
    Out text(String text) {
        int length = 0;
        for (int i = 0; i < text.length(); i += Character.charCount(text.codePointAt(i))) {
            length += encodedSize(text.codePointAt(i));
        }
        return number(length).encode(text, length);
    }

    /** Like {@link #text}, cut to {@code most} bytes, which must be under 128. */
    Out textStart(String text, int most) {
        int start = number(0).size;
        encode(text, most);
        data[start - 1] = (byte) (size - start);
        return this;
    }

    private Out encode(String text, int most) {
        reserve(most + 4);
        int end = size + most;
        for (int i = 0; i < text.length() && size < end; ) {
            int point = text.codePointAt(i);
            int rest = encodedSize(point) - 1;
            data[size++] = (byte) (rest == 0 ? point : 0xff80 >> rest | point >> 6 * rest);
            while (--rest >= 0) {
                data[size++] = (byte) (0x80 | point >> 6 * rest & 0x3f);
            }
            i += Character.charCount(point);
        }
        size = Math.min(size, end);
        return this;
    }

    static int encodedSize(int point) {
        return point < 0x80 ? 1 : point < 0x800 ? 2 : point < 0x10000 ? 3 : 4;
    }

    boolean holdsTheSame(Out other) {
        return Arrays.equals(data, 0, size, other.data, 0, other.size);
    }

    private void reserve(int room) {
        if (size + room > data.length) {
            data = Arrays.copyOf(data, 2 * (size + room));
        }
    }
}
