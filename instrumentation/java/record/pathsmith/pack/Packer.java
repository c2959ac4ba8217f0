package pathsmith.pack;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import pathsmith.record.ClassFile;
import pathsmith.record.Swapper;
import pathsmith.record.Table;

/** Makes the agent's jar, and prints the names of the classes that it had to leave out. */
public final class Packer {
    private final Map<String, byte[]> entries = new TreeMap<>();
    private final Map<String, Integer> seams = new HashMap<>();

    private Packer() {}

    /**
     * Takes the jar to write, the name that it is going to have, the table and the recorder's classes, and then
     * for each module its plain classes and their recording copies.
     */
    public static void main(String[] arguments) throws IOException, URISyntaxException {
        Packer packer = new Packer();
        byte[] table = Files.readAllBytes(Path.of(arguments[2]));
        for (Table.Seam seam : new Table(new ByteArrayInputStream(table)).seams) {
            packer.seams.put(seam.reference, packer.seams.size());
        }
        packer.entries.put(Table.ENTRY, table);
        packer.entries.putAll(classes(Path.of(arguments[3])));
        for (int at = 4; at < arguments.length; at += 2) {
            packer.addModule(classes(Path.of(arguments[at])), classes(Path.of(arguments[at + 1])));
        }
        packer.write(Path.of(arguments[0]), arguments[1]);
    }

    private static Map<String, byte[]> classes(Path root) throws IOException {
        Map<String, byte[]> classes = new TreeMap<>();
        try (Stream<Path> files = Files.walk(root)) {
            for (Path file : files.filter(path -> path.toString().endsWith(".class")).toList()) {
                classes.put(root.relativize(file).toString(), Files.readAllBytes(file));
            }
        }
        return classes;
    }

    /** A copy must fit wherever its original does, for the classes around it may be left as they are. */
    private void addModule(Map<String, byte[]> originals, Map<String, byte[]> copies) throws IOException {
        Set<String> unfit = new TreeSet<>();
        copies.forEach((path, copy) -> {
            if (!originals.containsKey(path) || !outline(originals.get(path)).equals(outline(copy))) {
                unfit.add(outermost(path));
            }
        });
        for (Map.Entry<String, byte[]> copy : copies.entrySet()) {
            if (!unfit.contains(outermost(copy.getKey()))) {
                byte[] bridged = Bridges.add(new ClassFile(copy.getValue()), seams);
                String entry = Swapper.entryOf(new ClassFile(originals.get(copy.getKey())));
                if (!entry.equals(Swapper.entryOf(new ClassFile(bridged)))) {
                    entries.put(entry, bridged);
                }
            }
        }
        for (String name : unfit) {
            System.out.write((name + "\n").getBytes(StandardCharsets.UTF_8));
        }
        System.out.flush();
    }

    private static String outermost(String path) {
        return path.split("[$.]")[0].replace('/', '.');
    }

    /** The superclass, and the members that other classes may use. */
    private static Set<String> outline(byte[] bytes) {
        ClassFile file = new ClassFile(bytes);
        Set<String> outline = new TreeSet<>(Set.of(file.className(file.poolEnd + 4)));
        Stream.concat(file.fields.stream(), file.methods.stream())
                .filter(at -> !file.text(at + 2).startsWith("lambda$"))
                .forEach(at -> outline.add(file.u2(at) + " " + file.text(at + 2) + " " + file.text(at + 4)));
        return outline;
    }

    private void write(Path path, String name) throws IOException, URISyntaxException {
        Manifest manifest = new Manifest();
        manifest.getMainAttributes().putValue("Manifest-Version", "1.0");
        manifest.getMainAttributes().putValue("Premain-Class", "pathsmith.record.Agent");
        // Every class loader then finds the recorder. Once the jar is renamed, only those below the system's do.
        manifest.getMainAttributes().putValue("Boot-Class-Path", new URI(null, null, "./" + name, null).toASCIIString());
        try (JarOutputStream jar = new JarOutputStream(Files.newOutputStream(path), manifest)) {
            for (Map.Entry<String, byte[]> entry : entries.entrySet()) {
                jar.putNextEntry(new ZipEntry(entry.getKey()));
                jar.write(entry.getValue());
            }
        }
    }
}
