package pathsmith.record;

import java.io.IOException;
import java.lang.instrument.Instrumentation;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.util.Collections;
import java.util.Map;
import java.util.Set;
import java.util.zip.ZipFile;

/** Opens fields to the recorder alone, so that the program finds every module as closed as ever. */
final class Fields {
    private static Instrumentation instrumentation;
    /** {@link Opener#open}, in a class loader and so in a module of its own. */
    private static Method opener;

    private Fields() {}

    static void allow(Instrumentation given, ZipFile jar) throws IOException, NoSuchMethodException {
        String name = Opener.class.getName();
        byte[] code = Swapper.read(jar, jar.getEntry(name.replace('.', '/') + ".class"));
        instrumentation = given;
        opener = new Loader().define(name, code).getMethod("open", Field.class);
    }

    /** Null if the class has no such field, or it cannot be read. */
    static Field open(Class<?> owner, String name) {
        try {
            Field field = owner.getDeclaredField(name);
            openPackage(owner);
            opener.invoke(null, field);
            return field;
        } catch (ReflectiveOperationException | RuntimeException | LinkageError closed) {
            return null;
        }
    }

    private static void openPackage(Class<?> owner) throws ReflectiveOperationException {
        Method getModule;
        try {
            getModule = Class.class.getMethod("getModule");
        } catch (NoSuchMethodException java8) {
            return;
        }
        Set<Object> readers = Collections.singleton(getModule.invoke(opener.getDeclaringClass()));
        String packageName = owner.getName().substring(0, Math.max(0, owner.getName().lastIndexOf('.')));
        Set<?> none = Collections.emptySet();
        Map<?, ?> nothing = Collections.emptyMap();
        Instrumentation.class
                .getMethod("redefineModule", getModule.getReturnType(), Set.class, Map.class, Map.class, Set.class, Map.class)
                .invoke(instrumentation, getModule.invoke(owner), none, nothing,
                        Collections.singletonMap(packageName, readers), none, nothing);
    }

    private static final class Loader extends ClassLoader {
        Class<?> define(String name, byte[] code) {
            return defineClass(name, code, 0, code.length);
        }
    }

    public static final class Opener {
        private Opener() {}

        public static void open(Field field) {
            field.setAccessible(true);
        }
    }
}
