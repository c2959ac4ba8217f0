package pathsmith.runner;

import java.io.FileDescriptor;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.io.UncheckedIOException;
import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.lang.instrument.UnmodifiableClassException;
import java.lang.reflect.AccessibleObject;
import java.lang.reflect.Field;
import java.lang.reflect.Member;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.security.ProtectionDomain;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Puts hooks in the JDK, and opens it to the runner alone, so that the project finds it as closed as ever. */
public final class Agent implements ClassFileTransformer {
    /** Through these, code reads the date, seeds a generator, sleeps, exits, finds fonts or hashes an enum. */
    private static final String[] HOOKED = {
        "java.lang.Enum",
        "java.lang.Runtime",
        "java.text.SimpleDateFormat",
        "java.time.Clock",
        "java.time.Clock$SystemClock",
        "java.util.Date",
        "java.util.GregorianCalendar",
        "java.util.Random",
        "java.util.concurrent.TimeUnit",
        "sun.font.FcFontConfiguration",
        "sun.util.locale.provider.CalendarProviderImpl"
    };

    private static Instrumentation instrumentation;

    private Agent() {}

    public static void premain(String options, Instrumentation given) throws UnmodifiableClassException {
        instrumentation = given;
        List<Class<?>> classes = new ArrayList<>();
        for (String name : HOOKED) {
            try {
                classes.add(Class.forName(name, false, null));
            } catch (ClassNotFoundException absent) {
                continue;
            }
        }
        Agent agent = new Agent();
        given.addTransformer(agent, true);
        given.retransformClasses(classes.toArray(new Class<?>[0]));
        // A transformer slows the loading of every class.
        given.removeTransformer(agent);
    }

    @Override
    public byte[] transform(ClassLoader loader, String name, Class<?> loaded, ProtectionDomain domain, byte[] bytes) {
        try {
            return loaded == null ? null : ClassEditor.edit(bytes, false);
        } catch (IOException cause) {
            throw new UncheckedIOException(cause);
        }
    }

    static <T extends AccessibleObject & Member> T open(T member) {
        if (!member.trySetAccessible()) {
            Class<?> owner = member.getDeclaringClass();
            Map<String, Set<Module>> opens = Map.of(owner.getPackageName(), Set.of(Agent.class.getModule()));
            instrumentation.redefineModule(owner.getModule(), Set.of(), Map.of(), opens, Set.of(), Map.of());
            member.setAccessible(true);
        }
        return member;
    }

    /** The inherited file that an environment variable names. */
    static RandomAccessFile inherited(String variable) throws IOException, ReflectiveOperationException {
        RandomAccessFile file = new RandomAccessFile("/dev/null", "rw");
        Field number = open(FileDescriptor.class.getDeclaredField("fd"));
        number.setInt(file.getFD(), Integer.parseInt(System.getenv(variable)));
        return file;
    }

    /** What is written there reaches Pathsmith however this process ends. */
    static ByteBuffer sharedMemory(String variable) throws IOException, ReflectiveOperationException {
        RandomAccessFile file = inherited(variable);
        return file.getChannel().map(FileChannel.MapMode.READ_WRITE, 0, file.length()).order(ByteOrder.LITTLE_ENDIAN);
    }

    /** Ends the JVM, which {@link Runtime#halt} no longer does. */
    static void halt(int status) {
        try {
            open(Class.forName("java.lang.Shutdown").getDeclaredMethod("halt", int.class)).invoke(null, status);
        } catch (ReflectiveOperationException cause) {
            throw new IllegalStateException(cause);
        }
    }
}
