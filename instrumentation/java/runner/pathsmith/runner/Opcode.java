package pathsmith.runner;

/** The JVM's instructions that generated and edited code uses. */
public final class Opcode {
    public static final int NOP = 0x00;
    public static final int ACONST_NULL = 0x01;
    public static final int SIPUSH = 0x11;
    public static final int LDC_W = 0x13;
    public static final int ILOAD = 0x15;
    public static final int ALOAD = 0x19;
    public static final int ALOAD_0 = 0x2a;
    public static final int AALOAD = 0x32;
    public static final int ASTORE = 0x3a;
    public static final int AASTORE = 0x53;
    public static final int DUP = 0x59;
    public static final int DUP2 = 0x5c;
    public static final int IADD = 0x60;
    public static final int IFNE = 0x9a;
    public static final int IRETURN = 0xac;
    public static final int RETURN = 0xb1;
    public static final int GETFIELD = 0xb4;
    public static final int INVOKEVIRTUAL = 0xb6;
    public static final int INVOKESPECIAL = 0xb7;
    public static final int INVOKESTATIC = 0xb8;
    public static final int INVOKEINTERFACE = 0xb9;
    public static final int INVOKEDYNAMIC = 0xba;
    public static final int ANEWARRAY = 0xbd;
    public static final int ATHROW = 0xbf;
    public static final int CHECKCAST = 0xc0;

    private Opcode() {}
}
