package pathsmith.facts;

import java.lang.module.ModuleFinder;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import javax.lang.model.element.Element;
import javax.lang.model.element.ElementKind;
import javax.lang.model.element.PackageElement;
import javax.lang.model.element.TypeElement;

/** Tells the JDK's symbols from all others, and numbers those alike in every module. */
final class OutlineSymbols {
    /** The JDK's packages under {@code java} and {@code javax}, and the packages above them. */
    private final Set<String> packages = new HashSet<>();
    private final Map<String, Boolean> classes = new HashMap<>();
    private final Map<String, Integer> numbers = new HashMap<>();

    OutlineSymbols() {
        ModuleFinder.ofSystem().findAll().stream()
                .flatMap(module -> module.descriptor().packages().stream())
                .filter(name -> name.startsWith("java.") || name.startsWith("javax."))
                .forEach(this::addPackage);
    }

    private void addPackage(String name) {
        if (packages.add(name) && name.contains(".")) {
            addPackage(name.substring(0, name.lastIndexOf('.')));
        }
    }

    boolean isStandard(Element element) {
        if (element instanceof PackageElement it) {
            return packages.contains(it.getQualifiedName().toString());
        }
        TypeElement outermost = null;
        for (Element at = element; at != null; at = at.getEnclosingElement()) {
            outermost = at instanceof TypeElement type ? type : outermost;
        }
        return outermost != null
                && classes.computeIfAbsent(outermost.getQualifiedName().toString(), OutlineSymbols::isInJdk);
    }

    private static boolean isInJdk(String name) {
        return ClassLoader.getPlatformClassLoader().getResource(name.replace('.', '/') + ".class") != null;
    }

    /** Null for what is neither a class nor a member of one. */
    Integer number(Element element) {
        String key = "";
        if (element instanceof TypeElement type) {
            key = type.getQualifiedName().toString();
        } else if (element.getEnclosingElement() instanceof TypeElement owner
                && element.getKind() != ElementKind.TYPE_PARAMETER) {
            key = owner.getQualifiedName() + "#" + element;
        }
        return key.isEmpty() ? null : numbers.computeIfAbsent(key, unused -> numbers.size());
    }
}
