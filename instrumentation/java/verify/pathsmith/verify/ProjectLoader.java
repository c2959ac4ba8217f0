package pathsmith.verify;

import java.io.File;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.security.CodeSigner;
import java.security.CodeSource;
import java.util.ArrayList;
import java.util.List;

/** Loads a project and its tests with assertions enabled, as Surefire has them. */
final class ProjectLoader extends URLClassLoader {
    private final List<File> directories = new ArrayList<>();

    /** With {@code asIfMeasured}, the project's classes have the members that JaCoCo adds. */
    ProjectLoader(String classPath, boolean asIfMeasured) throws IOException {
        super(new URL[0], ProjectLoader.class.getClassLoader());
        setDefaultAssertionStatus(true);
        for (String entry : classPath.split(File.pathSeparator)) {
            File file = new File(entry);
            addURL(file.toURI().toURL());
            if (asIfMeasured && file.isDirectory()) {
                directories.add(file);
            }
        }
    }

    @Override
    protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
        if (name.equals("org.mockito.Mockito") || name.equals("org.mockito.Mock")) {
            try {
                Mocks.listen();
            } catch (ReflectiveOperationException unknownVersion) {
                // Unused stubs then go unnoticed, and only strict stubs would object to them.
            }
        }
        return super.loadClass(name, resolve);
    }

    @Override
    protected Class<?> findClass(String name) throws ClassNotFoundException {
        for (File directory : directories) {
            File file = new File(directory, name.replace('.', '/') + ".class");
            if (file.isFile()) {
                try {
                    byte[] code = CoverageMembers.addTo(Files.readAllBytes(file.toPath()));
                    CodeSource source = new CodeSource(directory.toURI().toURL(), (CodeSigner[]) null);
                    return defineClass(name, code, 0, code.length, source);
                } catch (IOException cause) {
                    throw new ClassNotFoundException(name, cause);
                }
            }
        }
        return super.findClass(name);
    }
}
