package pathsmith.record;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** What Pathsmith found out about the project. crates/lang-java/src/record/table.rs describes its lines. */
public final class Table {
    public static final String ENTRY = "pathsmith/record/table.txt";

    /** The methods and constructors whose calls are recorded. */
    public final List<Function> functions = new ArrayList<>();
    public final List<Seam> seams = new ArrayList<>();
    /** By the number that probes report. */
    final List<Site> sites = new ArrayList<>();
    /** By binary name. */
    final Map<String, Type> types = new HashMap<>();

    public Table(InputStream in) throws IOException {
        BufferedReader lines = new BufferedReader(new InputStreamReader(in, StandardCharsets.UTF_8));
        List<String> owners = new ArrayList<>();
        for (String line = lines.readLine(); line != null; line = lines.readLine()) {
            String[] words = line.split("\t", -1);
            if (words[0].equals("type")) {
                types.put(words[1], new Type(words));
            } else if (words[0].equals("fields")) {
                types.get(words[1]).fields.addAll(places(words[2]));
            } else if (words[0].equals("owner")) {
                owners.add(words[1]);
            } else if (words[0].equals("site")) {
                sites.add(new Site(owners.get(Integer.parseInt(words[1])), Integer.parseInt(words[2])));
            } else if (words[0].equals("function")) {
                functions.add(new Function(words));
            } else {
                seams.add(new Seam(words));
            }
        }
    }

    private List<Place> places(String list) {
        List<Place> places = new ArrayList<>();
        for (String item : list.isEmpty() ? new String[0] : list.split(" ")) {
            int colon = item.indexOf(':');
            places.add(new Place(item.substring(0, colon), types.get(item.substring(colon + 1))));
        }
        return places;
    }

    static final class Type {
        final String binaryName;
        /** What a capture calls it. */
        final String key;
        /** Whether tests mock it. */
        final boolean isDependency;
        /** Whether it is an interface or {@code Object}, so that a value does not show its own type. */
        final boolean isGeneral;
        /** Whether tests can build its objects from their fields. */
        final boolean isData;
        final List<Place> fields = new ArrayList<>();

        private Type(String[] words) {
            binaryName = words[1];
            key = words[2];
            isDependency = words[3].contains("dependency");
            isGeneral = words[3].contains("general");
            isData = words[3].contains("data");
        }
    }

    /** A field, a parameter or a result. */
    public static final class Place {
        static final Place UNKNOWN = new Place("key", null);
        static final Place MESSAGE = new Place("message", null);

        public final String name;
        /** As declared; for a container, that of what it holds. Null for a primitive. */
        final Type type;

        private Place(String name, Type type) {
            this.name = name;
            this.type = type;
        }
    }

    static final class Site {
        /** The qualified name of its function. The sites of one function share the very same string. */
        final String owner;
        final int ordinal;

        private Site(String owner, int ordinal) {
            this.owner = owner;
            this.ordinal = ordinal;
        }
    }

    public final class Function {
        /** The site at its start. */
        public final int entry;
        final String packageName;
        final String name;
        /** This and {@link #results} have one place or none. */
        public final List<Place> receiver;
        public final List<Place> parameters;
        public final List<Place> globals;
        final List<Place> results;

        private Function(String[] words) {
            entry = Integer.parseInt(words[1]);
            packageName = words[2];
            name = words[3];
            receiver = places(words[4]);
            parameters = places(words[5]);
            globals = places(words[6]);
            results = places(words[7]);
        }
    }

    /** A method that a mock can answer. */
    public final class Seam {
        /** As class files name it, without its result: {@code com/x/Store.find(Ljava/lang/String;)}. */
        public final String reference;
        final String name;
        final List<Place> parameters;
        final List<Place> results;

        private Seam(String[] words) {
            reference = words[1];
            name = reference.substring(reference.indexOf('.') + 1, reference.indexOf('('));
            parameters = places(words[2]);
            results = places(words[3]);
        }
    }
}
