package pathsmith.record;

import java.util.Collections;
import java.util.List;

/** A hash of what a class does. Debugging information, and the order of constants and members, do not count. */
final class Fingerprint {
    private static final long PRIME = 0x100000001b3L;
    private static final int LDC = 0x12;
    private static final int LDC_W = 0x13;
    private static final int LDC2_W = 0x14;

    private final ClassFile file;
    private long hash;

    private Fingerprint(ClassFile file) {
        this.file = file;
    }

    static long of(ClassFile file) {
        Fingerprint whole = new Fingerprint(file);
        // The version, the flags, the class, its superclass and its interfaces.
        whole.add(file.bytes.getInt(4));
        whole.add(file.u2(file.poolEnd));
        whole.references(file.poolEnd + 2, 2);
        whole.references(file.poolEnd + 8, file.u2(file.poolEnd + 6));
        whole.attributes(file.methodsEnd);
        whole.members(file.fields);
        whole.members(file.methods);
        return whole.hash;
    }

    private void add(long value) {
        hash = (Long.rotateLeft(hash, 23) ^ value) * PRIME + 1;
    }

    private void raw(int from, int to) {
        for (int at = from; at < to; at++) {
            add(file.u1(at));
        }
    }

    private void members(List<Integer> members) {
        long sum = 0;
        for (int at : members) {
            Fingerprint member = new Fingerprint(file);
            member.add(file.u2(at));
            member.references(at + 2, 2);
            member.attributes(at + 6);
            sum += member.hash;
        }
        add(sum);
    }

    private void references(int at, int count) {
        for (int index = 0; index < count; index++) {
            constant(file.u2(at + 2 * index));
        }
    }

    private void constant(int index) {
        int at = file.constants[index];
        int tag = index == 0 ? 0 : file.u1(at);
        add(tag);
        if (tag == ClassFile.UTF8) {
            raw(at + 1, at + 3 + file.u2(at + 1));
        } else if (tag >= 3 && tag <= 6) {
            raw(at + 1, at + (tag <= 4 ? 5 : 9));
        } else if (tag == ClassFile.METHOD_HANDLE) {
            add(file.u1(at + 1));
            references(at + 2, 1);
        } else if (tag == 17 || tag == ClassFile.INVOKE_DYNAMIC) {
            int bootstrap = file.bootstrap(at + 1);
            references(bootstrap, 1);
            references(bootstrap + 4, file.u2(bootstrap + 2));
            references(at + 3, 1);
        } else if (tag != 0) {
            references(at + 1, ClassFile.holdsOneText(tag) ? 1 : 2);
        }
    }

    private void attributes(int count) {
        long sum = 0;
        for (int at : file.attributes(count)) {
            Fingerprint attribute = new Fingerprint(file);
            String name = file.text(at);
            attribute.content(name, at + 6);
            sum += attribute.hash * (name.hashCode() | 1);
        }
        add(sum);
    }

    private void content(String name, int at) {
        switch (name) {
            case "Code":
                code(at);
                break;
            case "ConstantValue":
            case "Signature":
            case "NestHost":
                references(at, 1);
                break;
            case "Exceptions":
            case "PermittedSubclasses":
                references(at + 2, file.u2(at));
                break;
            case "NestMembers":
                add(file.u2(at));
                break;
            case "MethodParameters":
                for (int index = 0; index < file.u1(at); index++) {
                    // Newer compilers list parameters with no names where older ones list none.
                    references(at + 1 + 4 * index, file.u2(at + 1 + 4 * index) == 0 ? 0 : 1);
                }
                break;
            case "AnnotationDefault":
                element(at);
                break;
            case "RuntimeVisibleAnnotations":
                annotations(at, false);
                break;
            case "RuntimeVisibleTypeAnnotations":
                annotations(at, true);
                break;
            case "RuntimeVisibleParameterAnnotations":
                for (int left = file.u1(at), next = at + 1; left > 0; left--) {
                    next = annotations(next, false);
                }
                break;
            default:
                break;
        }
    }

    /** Jumps go by the number of their target, because a constant's index decides how long its load is. */
    private void code(int code) {
        List<Integer> starts = file.instructions(code);
        int handlers = file.handlers(code);
        for (int number = 0; number < starts.size(); number++) {
            int at = starts.get(number);
            int end = number + 1 < starts.size() ? starts.get(number + 1) : handlers;
            int opcode = file.u1(at);
            add(opcode == LDC ? LDC_W : opcode);
            if (opcode == LDC) {
                constant(file.u1(at + 1));
            } else if (namesConstant(opcode)) {
                references(at + 1, 1);
                raw(at + 3, end);
            } else if (opcode >= 0x99 && opcode <= 0xa8 || opcode == 0xc6 || opcode == 0xc7) {
                target(starts, at + file.bytes.getShort(at + 1));
            } else if (opcode == ClassFile.TABLESWITCH || opcode == ClassFile.LOOKUPSWITCH) {
                for (int table = ClassFile.switchTable(code, at), word = 0; table + 4 * word < end; word++) {
                    int value = file.bytes.getInt(table + 4 * word);
                    if (word == 0 || word > 2 && (opcode == ClassFile.TABLESWITCH || word % 2 == 1)) {
                        target(starts, at + value);
                    } else {
                        add(value);
                    }
                }
            } else {
                raw(at + 1, end);
            }
        }
        for (int at = handlers + 2, left = file.u2(handlers); left > 0; left--, at += 8) {
            for (int part = 0; part < 6; part += 2) {
                target(starts, code + 8 + file.u2(at + part));
            }
            references(at + 6, 1);
        }
    }

    /** Loads, the use of fields and methods, creations, casts and type tests. */
    private static boolean namesConstant(int opcode) {
        return opcode == LDC_W || opcode == LDC2_W || opcode >= 0xb2 && opcode <= 0xbb
                || opcode == 0xbd || opcode == 0xc0 || opcode == 0xc1 || opcode == 0xc5;
    }

    private void target(List<Integer> starts, int at) {
        add(Collections.binarySearch(starts, at));
    }

    /** This and the next two give the position after what they read. */
    private int annotations(int count, boolean onTypes) {
        int at = count + 2;
        add(file.u2(count));
        for (int left = file.u2(count); left > 0; left--) {
            if (onTypes) {
                int kind = file.u1(at);
                int path = at + (kind <= 0x01 || kind == 0x16 ? 2 : kind >= 0x13 && kind <= 0x15 ? 1 : 3);
                int end = path + 1 + 2 * file.u1(path);
                raw(at, end);
                at = end;
            }
            at = annotation(at);
        }
        return at;
    }

    private int annotation(int start) {
        references(start, 1);
        int at = start + 4;
        for (int left = file.u2(start + 2); left > 0; left--) {
            references(at, 1);
            at = element(at + 2);
        }
        return at;
    }

    private int element(int start) {
        int tag = file.u1(start);
        add(tag);
        if (tag == '@') {
            return annotation(start + 1);
        }
        if (tag == '[') {
            int at = start + 3;
            for (int left = file.u2(start + 1); left > 0; left--) {
                at = element(at);
            }
            return at;
        }
        int count = tag == 'e' ? 2 : 1;
        references(start + 1, count);
        return start + 1 + 2 * count;
    }
}
