package pathsmith.runner;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Modifier;
import java.util.Set;

/** Says what a throwable means for a case. */
final class Thrown {
    private static final int MOST_MESSAGE = 1000;
    /** Libraries' classes that throw only because their caller asked them to check something. */
    private static final Set<String> CHECKERS = Set.of(
            "com.google.common.base.Preconditions",
            "com.google.common.base.Verify",
            "org.apache.commons.lang.Validate",
            "org.apache.commons.lang3.Validate",
            "org.springframework.util.Assert",
            "cn.hutool.core.lang.Assert");

    private Thrown() {}

    /** For what came out of building the inputs, or out of reflection before the call began. */
    static Outcome inSetup(Throwable caught, Stage stage) {
        Throwable thrown = caught instanceof InvocationTargetException ? caught.getCause() : caught;
        if (thrown instanceof OutOfMemoryError) {
            return Outcome.OUT_OF_MEMORY;
        }
        boolean isInitializer = thrown instanceof ExceptionInInitializerError
                || thrown instanceof NoClassDefFoundError
                        && String.valueOf(thrown.getMessage()).startsWith("Could not initialize");
        String reason = isInitializer
                ? "a static initializer fails"
                : thrown instanceof Builder.Refusal ? thrown.getMessage() : describe(thrown, stage);
        return new Outcome(Outcome.End.SETUP_FAILED, reason);
    }

    static Outcome inCall(Throwable thrown, Stage stage) {
        if (thrown instanceof StackOverflowError) {
            return new Outcome(Outcome.End.CRASHED, "stack overflow");
        }
        if (thrown instanceof OutOfMemoryError || thrown instanceof LinkageError) {
            return inSetup(thrown, stage);
        }
        if (thrown.getClass().getName().equals("java.awt.HeadlessException")) {
            return Outcome.unsafe("open a window");
        }
        Outcome.End end = isDeliberate(thrown, stage) ? Outcome.End.THREW_DELIBERATELY : Outcome.End.THREW;
        return new Outcome(end, describe(thrown, stage));
    }

    private static boolean isDeliberate(Throwable thrown, Stage stage) {
        boolean isChecked = !(thrown instanceof RuntimeException || thrown instanceof Error);
        if (isChecked || stage.tracer().wasRaised(thrown) || ProjectLoader.isOwn(thrown.getClass())) {
            return true;
        }
        StackTraceElement[] frames = thrown.getStackTrace();
        int depth = 0;
        while (depth < frames.length && isCheck(frames[depth])) {
            depth++;
        }
        if (depth == frames.length || !stage.catalog().loader.isOwn(frames[depth].getClassName())) {
            return false;
        }
        // The project's code made it: for Optional.orElseThrow, say, or in a check that a processor wrote.
        return depth > 0 || !isRaisedByJvm(thrown) || String.valueOf(thrown.getMessage()).contains("marked non-null");
    }

    private static boolean isCheck(StackTraceElement frame) {
        return CHECKERS.contains(frame.getClassName())
                || frame.getClassName().equals("java.util.Objects") && frame.getMethodName().startsWith("require");
    }

    private static boolean isRaisedByJvm(Throwable thrown) {
        return thrown instanceof Error
                || thrown instanceof NullPointerException
                || thrown instanceof ArrayIndexOutOfBoundsException
                || thrown instanceof ClassCastException
                || thrown instanceof ArithmeticException
                || thrown instanceof NegativeArraySizeException
                || thrown instanceof ArrayStoreException
                || thrown instanceof IllegalMonitorStateException
                || thrown.getClass().getName().equals("java.lang.MatchException");
    }

    /** Leaves out a message that no test could expect. */
    private static String describe(Throwable thrown, Stage stage) {
        Class<?> type = thrown.getClass();
        while (type.getCanonicalName() == null || !canName(type, stage.catalog().packageName)) {
            type = type.getSuperclass();
        }
        String message;
        try {
            message = thrown.getMessage();
        } catch (RuntimeException | StackOverflowError | Hooks.Halt broken) {
            message = null;
        }
        if (message != null && message.contains("pathsmith.probe.")) {
            // The JVM has named a probe as the source of a null.
            message = message.replaceFirst(" because .*", "");
        }
        boolean isShown = message != null
                && !isRefusedByReflection(thrown, stage)
                && message.length() <= MOST_MESSAGE
                && stage.world().isSayable(message)
                && !hasLoneSurrogate(message);
        return isShown ? type.getCanonicalName() + ": " + message : type.getCanonicalName();
    }

    /** The JDK words these anew from one release to the next. */
    private static boolean isRefusedByReflection(Throwable thrown, Stage stage) {
        if (!(thrown instanceof ReflectiveOperationException)) {
            return false;
        }
        StackTraceElement[] frames = thrown.getStackTrace();
        return frames.length == 0 || !stage.catalog().loader.isOwn(frames[0].getClassName());
    }

    private static boolean hasLoneSurrogate(String text) {
        for (int i = 0; i < text.length(); i += Character.charCount(text.codePointAt(i))) {
            if (Character.getType(text.codePointAt(i)) == Character.SURROGATE) {
                return true;
            }
        }
        return false;
    }

    private static boolean canName(Class<?> type, String packageName) {
        boolean isVisible = Modifier.isPublic(type.getModifiers())
                || !Modifier.isPrivate(type.getModifiers()) && type.getPackageName().equals(packageName);
        return isVisible
                && type.getModule().isExported(type.getPackageName())
                && (type.getDeclaringClass() == null || canName(type.getDeclaringClass(), packageName));
    }
}
