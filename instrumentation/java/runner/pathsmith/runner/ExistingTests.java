package pathsmith.runner;

import java.lang.annotation.Annotation;
import java.lang.reflect.Array;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * Runs a project's own test classes, and flags the edges that they take.
 *
 * <p>Its arguments are a file that holds the class path, and the classes. The shared memory holds a word
 * that counts the classes started, then a byte for each edge.
 */
public final class ExistingTests extends TestObserver {
    private static final int EDGES_AT = 4;
    private static final String PLATFORM = "org.junit.platform.";

    private final ByteBuffer memory;
    private final ClassLoader loader;

    ExistingTests(ByteBuffer memory, ClassLoader loader) {
        this.memory = memory;
        this.loader = loader;
    }

    public static void main(String[] args) throws Exception {
        ClassLoader loader = new ProjectLoader(Files.readString(Path.of(args[0])));
        ExistingTests tests = new ExistingTests(Agent.sharedMemory("PATHSMITH_COVERAGE"), loader);
        Hooks.install(tests);
        for (int i = 1; i < args.length; i++) {
            tests.memory.putInt(0, i);
            Thread.currentThread().setContextClassLoader(loader);
            try {
                tests.run(Class.forName(args[i], false, loader));
            } catch (ReflectiveOperationException | RuntimeException | Error failure) {
                // Tests that fail count for what they reach.
                continue;
            }
        }
        Agent.halt(0);
    }

    void run(Class<?> test) throws ReflectiveOperationException {
        boolean isJupiter = mentionsJupiter(test);
        if (!isJupiter && has("org.junit.runner.JUnitCore")) {
            Method run = loader.loadClass("org.junit.runner.JUnitCore").getMethod("runClasses", Class[].class);
            run.invoke(null, (Object) new Class<?>[] {test});
        } else if (has(PLATFORM + "launcher.Launcher") && has("org.junit.jupiter.engine.JupiterTestEngine")) {
            launch(test);
        } else {
            runPlainly(test);
        }
    }

    static boolean mentionsJupiter(Class<?> test) {
        boolean mentions = test.getSuperclass() != null && mentionsJupiter(test.getSuperclass());
        for (Method method : test.getDeclaredMethods()) {
            for (Annotation annotation : method.getAnnotations()) {
                mentions |= annotation.annotationType().getName().startsWith("org.junit.jupiter.");
            }
        }
        for (Class<?> nested : test.getDeclaredClasses()) {
            mentions |= hasAnnotation(nested.getAnnotations(), "Nested");
        }
        return mentions;
    }

    private boolean has(String className) {
        return loader.getResource(className.replace('.', '/') + ".class") != null;
    }

    private Class<?> platform(String name) throws ClassNotFoundException {
        return loader.loadClass(PLATFORM + name);
    }

    private void launch(Class<?> test) throws ReflectiveOperationException {
        Object selector = platform("engine.discovery.DiscoverySelectors")
                .getMethod("selectClass", Class.class)
                .invoke(null, test);
        Class<?> builderType = platform("launcher.core.LauncherDiscoveryRequestBuilder");
        Object builder = builderType.getMethod("request").invoke(null);
        builderType.getMethod("selectors", List.class).invoke(builder, List.of(selector));
        Object request = builderType.getMethod("build").invoke(builder);
        Object launcher = platform("launcher.core.LauncherFactory").getMethod("create").invoke(null);
        Object listeners = Array.newInstance(platform("launcher.TestExecutionListener"), 0);
        platform("launcher.Launcher")
                .getMethod("execute", platform("launcher.LauncherDiscoveryRequest"), listeners.getClass())
                .invoke(launcher, request, listeners);
    }

    /** Without JUnit's launcher, only the tests that need no extension can run. */
    private void runPlainly(Class<?> test) throws ReflectiveOperationException {
        if (Modifier.isAbstract(test.getModifiers()) || hasAnnotation(test.getAnnotations(), "Disabled")) {
            return;
        }
        invokeAll(annotated(test, "BeforeAll"), null);
        for (Method method : annotated(test, "Test")) {
            Object instance = Agent.open(test.getDeclaredConstructor()).newInstance();
            invokeAll(annotated(test, "BeforeEach"), instance);
            invokeAll(List.of(method), instance);
            invokeAll(annotated(test, "AfterEach"), instance);
        }
    }

    private static void invokeAll(List<Method> methods, Object instance) {
        try {
            for (Method method : methods) {
                Agent.open(method).invoke(instance);
            }
        } catch (ReflectiveOperationException | RuntimeException failure) {
            return;
        }
    }

    static List<Method> annotated(Class<?> type, String name) {
        List<Method> found = type.getSuperclass() == null ? new ArrayList<>() : annotated(type.getSuperclass(), name);
        for (Method method : type.getDeclaredMethods()) {
            if (hasAnnotation(method.getAnnotations(), name) && !hasAnnotation(method.getAnnotations(), "Disabled")) {
                found.add(method);
            }
        }
        return found;
    }

    private static boolean hasAnnotation(Annotation[] annotations, String name) {
        return List.of(annotations).stream().anyMatch(it -> it.annotationType().getSimpleName().equals(name));
    }

    @Override
    public void edge(int edge) {
        if (memory.get(EDGES_AT + edge) == 0 && !isInitializing()) {
            memory.put(EDGES_AT + edge, (byte) 1);
        }
    }
}
