package pathsmith.verify;

import java.lang.annotation.Annotation;
import java.lang.reflect.Field;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The mocks of one test. Mockito is reached by reflection, since a project need not have it. */
final class Mocks {
    private static final List<Object> CREATED = new ArrayList<>();
    private static final Pattern LOCATION = Pattern.compile("([\\w.$]+)\\.[\\w$]+\\([^:]+:(\\d+)\\)");
    private static boolean isListening;

    private Object session;

    /** Starts to note each mock that is made. It takes a second, which tests without mocks are spared. */
    static void listen() throws ReflectiveOperationException {
        if (isListening) {
            return;
        }
        isListening = true;
        Class<?>[] kind = {type("listeners.MockCreationListener")};
        Object listener = Proxy.newProxyInstance(kind[0].getClassLoader(), kind, (self, method, args) -> {
            if (method.getName().equals("onMockCreated")) {
                CREATED.add(args[0]);
            }
            return method.getDeclaringClass() == Object.class ? method.invoke(kind, args) : null;
        });
        type("MockitoFramework")
                .getMethod("addListener", type("listeners.MockitoListener"))
                .invoke(call("Mockito", "framework", null), listener);
    }

    /** Fills the fields marked as mocks, with strict stubs, as Mockito's extension for JUnit does. */
    void inject(Object test) throws ReflectiveOperationException {
        for (Field field : test.getClass().getDeclaredFields()) {
            for (Annotation annotation : field.getAnnotations()) {
                if (session == null && annotation.annotationType().getName().equals("org.mockito.Mock")) {
                    Object builder = call("Mockito", "mockitoSession", null);
                    type("session.MockitoSessionBuilder").getMethod("initMocks", Object.class).invoke(builder, test);
                    session = call("session.MockitoSessionBuilder", "startMocking", builder);
                }
            }
        }
    }

    /** The lines of the test's class that stub a call which never came. */
    List<Integer> unusedStubs(String testClass) throws ReflectiveOperationException {
        List<Integer> lines = new ArrayList<>();
        for (Object mock : CREATED) {
            Object details = type("Mockito").getMethod("mockingDetails", Object.class).invoke(null, mock);
            for (Object stubbing : (Collection<?>) call("MockingDetails", "getStubbings", details)) {
                if (!(Boolean) call("stubbing.Stubbing", "wasUsed", stubbing)) {
                    Object invocation = call("stubbing.Stubbing", "getInvocation", stubbing);
                    Matcher at = LOCATION.matcher(call("invocation.Invocation", "getLocation", invocation).toString());
                    if (at.find() && at.group(1).equals(testClass)) {
                        lines.add(Integer.valueOf(at.group(2)));
                    }
                }
            }
        }
        return lines;
    }

    /** Keeps a test's half-finished stubbing from failing the next one. */
    void close() {
        boolean wasUsed = !CREATED.isEmpty();
        CREATED.clear();
        try {
            if (session != null) {
                type("MockitoSession").getMethod("finishMocking", Throwable.class).invoke(session, new Throwable());
            }
            if (wasUsed) {
                call("Mockito", "validateMockitoUsage", null);
            }
        } catch (ReflectiveOperationException misuse) {
            // The test has failed already, and to report the misuse Mockito has cleared it.
        }
    }

    private static Object call(String owner, String method, Object receiver) throws ReflectiveOperationException {
        return type(owner).getMethod(method).invoke(receiver);
    }

    private static Class<?> type(String name) throws ClassNotFoundException {
        return Class.forName("org.mockito." + name);
    }
}
