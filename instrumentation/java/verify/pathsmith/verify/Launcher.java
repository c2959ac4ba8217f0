package pathsmith.verify;

import java.io.IOException;
import java.lang.annotation.Annotation;
import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TimeZone;

/** Runs tests as JUnit would. It knows only the little of JUnit that generated tests use. */
final class Launcher {
    private static final Locale HOME_LOCALE = Locale.getDefault();
    private static final TimeZone HOME_ZONE = TimeZone.getDefault();

    private final ClassLoader loader;
    private final Journal journal;
    private final Map<Class<?>, List<Method>> preparations = new HashMap<>();

    private Launcher(ClassLoader loader, Journal journal) {
        this.loader = loader;
        this.journal = journal;
    }

    /** Loads the project afresh, so that its static state starts as it does in a new JVM. */
    static void run(boolean elsewhere, String classPath, List<String> tests, Journal journal) throws IOException {
        Locale.setDefault(elsewhere ? Locale.forLanguageTag("tr-TR") : HOME_LOCALE);
        TimeZone.setDefault(elsewhere ? TimeZone.getTimeZone("Pacific/Kiritimati") : HOME_ZONE);
        try (ProjectLoader loader = new ProjectLoader(classPath, elsewhere)) {
            Launcher launcher = new Launcher(loader, journal);
            for (String test : tests) {
                Thread.currentThread().setContextClassLoader(loader);
                launcher.run(test);
            }
        } finally {
            Thread.currentThread().setContextClassLoader(Launcher.class.getClassLoader());
        }
    }

    private void run(String test) throws IOException {
        String[] name = test.split("#");
        journal.write("start", test);
        SharedState state = new SharedState();
        Mocks mocks = new Mocks();
        try {
            Class<?> type = loader.loadClass(name[0]);
            Constructor<?> constructor = type.getDeclaredConstructor();
            constructor.setAccessible(true);
            Object instance = constructor.newInstance();
            mocks.inject(instance);
            for (Method preparation : preparations.computeIfAbsent(type, Launcher::findPreparations)) {
                preparation.invoke(instance);
            }
            Method method = type.getDeclaredMethod(name[1]);
            method.setAccessible(true);
            method.invoke(instance);
            for (int line : mocks.unusedStubs(name[0])) {
                journal.write("unused", line);
            }
        } catch (Throwable thrown) {
            Throwable failure = thrown instanceof InvocationTargetException ? thrown.getCause() : thrown;
            journal.write("failed", line(failure, name[0], name[1]), describe(failure));
        } finally {
            mocks.close();
        }
        String harm = state.restore();
        if (harm != null) {
            journal.write("harm", harm);
        }
    }

    private static List<Method> findPreparations(Class<?> type) {
        List<Method> found = new ArrayList<>();
        for (Method method : type.getDeclaredMethods()) {
            for (Annotation annotation : method.getAnnotations()) {
                if (annotation.annotationType().getSimpleName().startsWith("Before")) {
                    method.setAccessible(true);
                    found.add(method);
                }
            }
        }
        return found;
    }

    /** The line of the test method at which it failed, or 0. */
    private static int line(Throwable failure, String type, String method) {
        for (StackTraceElement frame : failure.getStackTrace()) {
            if (frame.getClassName().equals(type) && frame.getMethodName().equals(method)) {
                return frame.getLineNumber();
            }
        }
        return 0;
    }

    private static String describe(Throwable failure) {
        try {
            return failure.toString();
        } catch (RuntimeException broken) {
            return failure.getClass().getName();
        }
    }
}
