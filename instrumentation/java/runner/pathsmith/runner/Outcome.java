package pathsmith.runner;

/** How a case ended. */
record Outcome(End end, String message) {
    static final Outcome RETURNED = new Outcome(End.RETURNED, "");
    static final Outcome HUNG = new Outcome(End.HUNG, "");
    static final Outcome EXITED = new Outcome(End.EXITED, "");
    static final Outcome OUT_OF_MEMORY = new Outcome(End.OUT_OF_MEMORY, "");

    /** In the order in which crates/driver/src/wire/decode.rs numbers them. */
    enum End {
        RETURNED,
        THREW,
        THREW_DELIBERATELY,
        SETUP_FAILED,
        HUNG,
        EXITED,
        OUT_OF_MEMORY,
        UNSAFE,
        CRASHED
    }

    static Outcome unsafe(String attempt) {
        return new Outcome(End.UNSAFE, attempt);
    }

    boolean hasEffects() {
        return end.ordinal() <= End.THREW_DELIBERATELY.ordinal();
    }
}
