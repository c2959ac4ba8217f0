package pathsmith.runner;

import java.io.IOException;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;

/** The fakes of one case, which behave as Mockito's mocks will in its test. */
final class Fakes {
    /** Mockito keeps every call with its stack, so a test with more would be slow. */
    private static final int MOST_CALLS = 2000;

    private static final Map<Type, Map<Method, Type.Seam>> SEAMS = new HashMap<>();

    record Call(int fake, Type.Seam seam, Object[] args) {}

    /** An answer that gives back one of its call's arguments. */
    record Argument(int index) {}

    /** Null until calls are wanted. */
    List<Call> calls;
    /** The fake whose constructor is running, which a test has had no chance to stub. */
    Object unborn;

    private final Catalog catalog;
    private final Tracer tracer;
    private final List<Fake> all = new ArrayList<>(0);
    private int callCount;

    Fakes(Catalog catalog, Tracer tracer) {
        this.catalog = catalog;
        this.tracer = tracer;
    }

    Fake create(int id, Type type) throws ReflectiveOperationException, IOException {
        Fake fake = new Fake(id, type);
        fake.object = type.isPatch() ? fake : instantiate(catalog.erasure(type), fake);
        all.add(fake);
        return fake;
    }

    private Object instantiate(Class<?> faked, Fake fake) throws ReflectiveOperationException, IOException {
        return faked.isInterface()
                ? Proxy.newProxyInstance(catalog.loader, new Class<?>[] {faked}, fake)
                : Subclass.of(faked, catalog.loader).instantiate(fake);
    }

    /** The id of a fake, or -1 for any other object. */
    int identify(Object object) {
        for (Fake fake : all) {
            if (fake.object == object) {
                return fake.id;
            }
        }
        return -1;
    }

    final class Fake implements InvocationHandler {
        Object object;
        private final int id;
        private final Type type;
        /** The answers that are left. The last stays. */
        private final Map<Type.Seam, List<Object[]>> scripts = new IdentityHashMap<>(4);

        private Fake(int id, Type type) {
            this.id = id;
            this.type = type;
        }

        Type.Seam seam(String signature) {
            for (Type.Seam seam : type.seams) {
                if (seam.signature().equals(signature)) {
                    return seam;
                }
            }
            throw new Builder.Refusal(type.name + " has no method " + signature);
        }

        void script(Type.Seam seam, List<Object[]> answers) {
            if (!answers.isEmpty()) {
                scripts.put(seam, answers);
            }
        }

        @Override
        public Object invoke(Object self, Method method, Object[] given) throws Throwable {
            Object[] args = given == null ? new Object[0] : given;
            String name = method.getName();
            if (name.equals("equals") && args.length == 1 && method.getParameterTypes()[0] == Object.class) {
                return self == args[0];
            } else if (name.equals("hashCode") && args.length == 0) {
                return System.identityHashCode(self);
            }
            if (tracer.isMuted()) {
                // In a test, this call would use up an answer and upset a count.
                throw new Hooks.Halt();
            }
            if (name.equals("toString") && args.length == 0) {
                return "Mock for " + type.name + ", hashCode: " + System.identityHashCode(self);
            }
            tracer.tick();
            Type.Seam seam = type.isPatch() ? type.seams.get(0) : seamOf(method);
            Object[] answer = self == unborn ? null : take(seam, args);
            if (answer == null) {
                boolean compares = name.equals("compareTo") && args.length == 1 && self instanceof Comparable;
                return compares ? (Object) (self == args[0] ? 0 : 1) : Library.emptyValue(method.getReturnType());
            }
            if (seam.canThrow() && answer[answer.length - 1] instanceof Throwable thrown) {
                tracer.raised(thrown);
                throw thrown;
            }
            if (method.getReturnType() == void.class) {
                return null;
            }
            return answer[0] instanceof Argument echo ? args[echo.index()] : answer[0];
        }

        private Object[] take(Type.Seam seam, Object[] args) {
            synchronized (Fakes.this) {
                if (++callCount > MOST_CALLS) {
                    throw tracer.stop(Outcome.HUNG);
                }
                if (calls != null && seam != null) {
                    calls.add(new Call(id, seam, args));
                }
                List<Object[]> answers = scripts.get(seam);
                return answers == null ? null : answers.size() > 1 ? answers.remove(0) : answers.get(0);
            }
        }

        private Type.Seam seamOf(Method method) {
            synchronized (SEAMS) {
                Map<Method, Type.Seam> known = SEAMS.computeIfAbsent(type, unused -> new HashMap<>());
                return known.computeIfAbsent(method, this::findSeam);
            }
        }

        /** Failing its very signature, one that overrides it with narrower parameters. */
        private Type.Seam findSeam(Method method) {
            StringJoiner signature = new StringJoiner(",", method.getName() + "(", ")");
            for (Class<?> param : method.getParameterTypes()) {
                signature.add(param.getCanonicalName());
            }
            Type.Seam narrower = null;
            for (Type.Seam seam : type.seams) {
                if (seam.signature().equals(signature.toString())) {
                    return seam;
                }
                if (narrower == null && seam.signature().startsWith(method.getName() + "(") && fits(seam, method)) {
                    narrower = seam;
                }
            }
            return narrower;
        }

        private boolean fits(Type.Seam seam, Method method) {
            boolean fits = seam.params().length == method.getParameterCount();
            for (int i = 0; fits && i < seam.params().length; i++) {
                fits = method.getParameterTypes()[i].isAssignableFrom(catalog.erasure(seam.params()[i]));
            }
            return fits;
        }
    }
}
