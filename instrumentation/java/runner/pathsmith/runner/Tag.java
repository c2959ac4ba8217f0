package pathsmith.runner;

/** The first byte of each kind of value, as crates/driver/src/wire.rs numbers them. */
final class Tag {
    static final int ZERO = 0;
    static final int BOOL = 1;
    static final int INT = 2;
    static final int UINT = 3;
    static final int FLOAT = 4;
    static final int TEXT = 5;
    static final int TIME = 6;
    static final int LIST = 7;
    static final int MAP = 8;
    static final int STRUCT = 9;
    static final int POINTER = 10;
    static final int BOXED = 11;
    static final int GLOBAL = 14;
    static final int FAKE = 16;
    static final int CALL = 17;
    static final int PREPARED = 18;
    static final int SAME_AS = 19;
    static final int TEMP_FILE = 20;
    static final int PRINTED = 21;
    static final int OPAQUE = 22;
    static final int UNKNOWN = 23;

    private Tag() {}
}
