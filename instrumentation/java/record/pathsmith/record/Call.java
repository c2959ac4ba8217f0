package pathsmith.record;

import java.util.Arrays;
import java.util.List;
import pathsmith.record.Table.Place;

/** One call that is being recorded. Only its own thread uses it. */
public final class Call {
    /** The recorded call on the same thread that this one is inside. */
    final Call outer;
    final int nesting;
    final Settings settings;
    boolean isSpoiled;

    private final Table.Function function;
    private final Json out = new Json();
    private final Snapshot snapshot;
    private int[] edges = new int[16];
    private int edgeCount;
    private int callCount;
    /** The dependency's method that is running. A test will mock it, so what it does is no part of this call. */
    private Table.Seam asked;
    private boolean isAskedWritten;

    Call(Table.Function function, Object[] values, Call outer, Settings settings, Layouts layouts) {
        this.function = function;
        this.outer = outer;
        this.settings = settings;
        nesting = outer == null ? 1 : outer.nesting + 1;
        snapshot = new Snapshot(out, settings, layouts);
        out.raw("{\"version\":1").key("package").text(function.packageName).key("function").text(function.name);
        int at = 0;
        for (Place receiver : function.receiver) {
            out.key("receiver");
            snapshot.write(values[at++], receiver);
        }
        out.key("arguments").raw("[");
        for (Place parameter : function.parameters) {
            out.next().raw("{").key("name").text(parameter.name).key("value");
            argument(values, at++, parameter);
            out.raw("}");
        }
        out.raw("]");
        if (!function.globals.isEmpty()) {
            out.key("globals").raw("{");
            for (Place global : function.globals) {
                out.key(global.name);
                snapshot.write(values[at++], global);
            }
            out.raw("}");
        }
        out.key("calls").raw("[");
    }

    private void argument(Object[] values, int at, Place place) {
        int first = function.receiver.size();
        for (int earlier = 0; earlier < at; earlier++) {
            Place other = earlier < first ? function.receiver.get(0) : function.parameters.get(earlier - first);
            if (values[earlier] == values[at] && other.type == place.type && snapshot.hasIdentity(values[at])) {
                out.raw(earlier < first ? "{\"$\":\"same\"}" : "{\"$\":\"same\",\"argument\":" + (earlier - first) + "}");
                return;
            }
        }
        snapshot.write(values[at], place);
    }

    void trace(int edge) {
        if (asked == null && edgeCount < settings.trace) {
            if (edgeCount == edges.length) {
                edges = Arrays.copyOf(edges, 2 * edgeCount);
            }
            edges[edgeCount++] = edge;
        }
    }

    boolean watches(Object dependency) {
        return asked == null && snapshot.idOf(dependency) != null;
    }

    void ask(Object dependency, Table.Seam seam, Object[] arguments) {
        asked = seam;
        isAskedWritten = callCount < settings.calls && !snapshot.isFull();
        if (isAskedWritten) {
            callCount++;
            out.next().raw("{").key("dependency").text(snapshot.idOf(dependency)).key("method").text(seam.name);
            out.key("arguments").raw("[");
            for (int at = 0; at < arguments.length; at++) {
                out.next();
                snapshot.write(arguments[at], seam.parameters.get(at));
            }
            out.raw("]");
        }
    }

    void answer(Object result, Throwable thrown) {
        if (isAskedWritten) {
            outcome(asked.results, result, thrown);
            out.raw("}");
        }
        asked = null;
    }

    /** Gives the record, as a line. */
    byte[] finish(Object result, Throwable thrown, List<Table.Site> sites) {
        if (asked != null) {
            throw new IllegalStateException("an answer was lost");
        }
        out.raw("]");
        outcome(function.results, result, thrown);
        out.key("trace").raw("[");
        for (int at = 0; at < edgeCount; at++) {
            Table.Site site = sites.get(edges[at] / 2);
            out.next().raw("{");
            // By identity, since an overload has an equal name and sites of its own.
            if (site.owner != sites.get(function.entry).owner) {
                out.key("function").text(site.owner);
            }
            out.key("site").raw(Integer.toString(site.ordinal));
            out.raw(edges[at] % 2 == 1 ? ",\"taken\":true}" : ",\"taken\":false}");
        }
        return out.raw("]}\n").toBytes();
    }

    private void outcome(List<Place> results, Object result, Throwable thrown) {
        if (thrown != null) {
            out.key("thrown");
            snapshot.write(thrown, Place.UNKNOWN);
        } else if (!results.isEmpty()) {
            out.key("results").raw("[");
            snapshot.write(result, results.get(0));
            out.raw("]");
        }
    }
}
