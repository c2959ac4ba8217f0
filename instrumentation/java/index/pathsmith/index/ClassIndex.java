package pathsmith.index;

import java.io.IOException;
import java.lang.module.ModuleDescriptor;
import java.lang.module.ModuleFinder;
import java.lang.module.ModuleReader;
import java.lang.module.ModuleReference;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;

/** Prints the top-level classes that the JDK exports, and those of the jars listed on standard input. */
public final class ClassIndex {
    private static final String SUFFIX = ".class";

    private ClassIndex() {}

    public static void main(String[] args) throws IOException {
        Set<String> names = new TreeSet<>();
        for (ModuleReference module : ModuleFinder.ofSystem().findAll()) {
            Set<String> exported = module.descriptor().exports().stream()
                    .filter(export -> !export.isQualified())
                    .map(ModuleDescriptor.Exports::source)
                    .collect(Collectors.toSet());
            try (ModuleReader reader = module.open()) {
                classes(reader.list())
                        .filter(name -> exported.contains(name.substring(0, name.lastIndexOf('.'))))
                        .forEach(names::add);
            }
        }
        for (String entry : new String(System.in.readAllBytes(), StandardCharsets.UTF_8).split("\n")) {
            if (entry.endsWith(".jar") && Files.isRegularFile(Path.of(entry))) {
                try (ZipFile jar = new ZipFile(entry)) {
                    classes(jar.stream().map(ZipEntry::getName)).forEach(names::add);
                }
            }
        }
        System.out.write(String.join("\n", names).getBytes(StandardCharsets.UTF_8));
        System.out.flush();
    }

    private static Stream<String> classes(Stream<String> files) {
        return files.filter(file -> file.endsWith(SUFFIX) && file.contains("/"))
                .filter(file -> !file.contains("$") && !file.contains("-"))
                .map(file -> file.substring(0, file.length() - SUFFIX.length()).replace('/', '.'));
    }
}
