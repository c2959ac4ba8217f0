package pathsmith.runner;

/** Watches a project's own tests, in which any thread may run a static initializer. */
abstract class TestObserver extends Hooks.Observer {
    /** How many static initializers each thread is in. */
    private final ThreadLocal<int[]> initializers = ThreadLocal.withInitial(() -> new int[1]);

    @Override
    boolean isInitializing() {
        return initializers.get()[0] > 0;
    }

    @Override
    void initializing() {
        initializers.get()[0]++;
    }

    @Override
    void initialized(Class<?> type) {
        initializers.get()[0]--;
    }

    @Override
    void failedToInitialize(Throwable cause) {
        initializers.get()[0]--;
    }
}
