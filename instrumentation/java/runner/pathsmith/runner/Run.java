package pathsmith.runner;

import java.io.IOException;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** One case. */
final class Run {
    /** Bounds the description of all that a case sent to fakes. */
    private static final int MOST_CALL_BYTES = 1 << 20;

    private record Replaced(Catalog.Global global, Field field, Object original) {}

    private final Stage stage;
    private final byte[] encoding;
    private final boolean full;
    private final List<Replaced> replaced = new ArrayList<>(0);
    private final List<Out> globalsBefore = new ArrayList<>(0);
    private Builder builder;
    private Callable callable;
    private Object[] arguments;
    private Object[] results;
    private Out before;

    Run(Stage stage, byte[] encoding, boolean full) {
        this.stage = stage;
        this.encoding = encoding;
        this.full = full;
    }

    /** Leaves the probes muted. */
    Outcome execute() {
        boolean isCalled = false;
        try {
            build();
            if (full) {
                describeInputs();
            }
            stage.tracer().beginCall();
            isCalled = true;
            Object result = callable.call(arguments);
            stage.tracer().mute();
            results = new Object[] {result};
            return Outcome.RETURNED;
        } catch (Throwable caught) {
            stage.tracer().mute();
            if (stage.tracer().verdict() != null) {
                return stage.tracer().verdict();
            }
            boolean isFromCall = isCalled && caught instanceof InvocationTargetException;
            return isFromCall ? Thrown.inCall(caught.getCause(), stage) : Thrown.inSetup(caught, stage);
        }
    }

    private void build() throws ReflectiveOperationException, IOException {
        In in = new In(encoding);
        Catalog catalog = stage.catalog();
        builder = new Builder(in, stage, full);
        callable = catalog.callables[in.number()];
        Patches.reset(stage.tracer());
        int[] ids = new int[in.number()];
        for (int i = 0; i < ids.length; i++) {
            ids[i] = in.number();
            if (!Patches.has(ids[i])) {
                Catalog.Global global = catalog.global(ids[i]);
                replaced.add(new Replaced(global, catalog.field(global), catalog.valueOf(global)));
            }
        }
        for (int id : ids) {
            if (Patches.has(id)) {
                Patches.build(id, builder);
            } else {
                catalog.field(catalog.global(id)).set(null, builder.value(catalog.global(id).type()));
            }
        }
        arguments = builder.arguments(callable);
    }

    private void describeInputs() throws ReflectiveOperationException, IOException {
        stage.tracer().mute();
        Snapshot snapshot = new Snapshot(stage, builder.fakes);
        before = snapshot.describeAll(arguments, callable.params, new Out());
        for (Replaced it : replaced) {
            globalsBefore.add(snapshot.describe(it.field().get(null), it.global().type(), new Out()));
        }
        // A test does not print its inputs, and printing may change them.
        if (snapshot.hasAsked && stage.tracer().verdict() == null) {
            putGlobalsBack();
            stage.statics().restoreAll(null);
            stage.world().deleteFiles();
            stage.tracer().begin();
            build();
        }
        stage.tracer().unmute();
        builder.fakes.calls = new ArrayList<>();
    }

    /** Writes all but the dirtied globals, which are known only once the case's own are back. */
    void writeEffects(Out out) throws IllegalAccessException {
        Snapshot snapshot = new Snapshot(stage, builder.fakes);
        List<Fakes.Call> calls;
        synchronized (builder.fakes) {
            calls = builder.fakes.calls;
            builder.fakes.calls = null;
        }
        snapshot.describeAll(results, results == null ? new Type[0] : callable.results, out);
        snapshot.describeAll(arguments, callable.params, out.append(before));

        out.number(calls.size());
        int limit = out.size + MOST_CALL_BYTES;
        for (Fakes.Call call : calls) {
            out.number(call.fake()).text(call.seam().signature()).number(call.args().length);
            for (int i = 0; i < call.args().length; i++) {
                if (out.size < limit) {
                    snapshot.describe(call.args()[i], call.seam().params()[i], out);
                } else {
                    out.number(Tag.UNKNOWN);
                }
            }
        }

        Out changed = new Out();
        int count = 0;
        for (int i = 0; i < replaced.size(); i++) {
            Replaced it = replaced.get(i);
            Out after = snapshot.describe(it.field().get(null), it.global().type(), new Out());
            if (!after.holdsTheSame(globalsBefore.get(i))) {
                changed.number(it.global().id()).append(after);
                count++;
            }
        }
        out.number(count).append(changed);
    }

    void putGlobalsBack() throws IllegalAccessException {
        for (Replaced it : replaced) {
            it.field().set(null, it.original());
        }
        replaced.clear();
    }

    Set<Object> inputs() {
        return builder.inputs;
    }
}
