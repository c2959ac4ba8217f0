package pathsmith.runner;

import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;

/** What the runner knows of Spring and MyBatis. They are reached by reflection, since a project need not have them. */
final class Frameworks {
    private static final String SPRING_DATA = "org.springframework.data.domain.";
    private static final String MYBATIS_PLUS = "com.baomidou.mybatisplus.";
    /** Classes that keep state for a thread, and the methods that clear it, as in emit/leftovers.rs. */
    private static final Map<String, String> CLEARERS = Map.of(
            "com.github.pagehelper.page.PageMethod", "clearPage",
            "org.springframework.security.core.context.SecurityContextHolder", "clearContext");

    private Frameworks() {}

    /** Whether a type that is modelled as a list is a page of a query's results. */
    static boolean isPage(Type type) {
        return type.name.startsWith(SPRING_DATA) || type.name.startsWith(MYBATIS_PLUS);
    }

    /** The only page of these items. */
    static Object page(Type type, List<Object> items, Catalog catalog) throws ReflectiveOperationException {
        if (type.name.startsWith(SPRING_DATA)) {
            return catalog.load(SPRING_DATA + "PageImpl").getConstructor(List.class).newInstance(items);
        }
        Class<?> made = catalog.load(MYBATIS_PLUS + "extension.plugins.pagination.Page");
        Object page = made.getConstructor(long.class, long.class, long.class).newInstance(1, 10, items.size());
        return made.getMethod("setRecords", List.class).invoke(page, items);
    }

    static Collection<?> items(Type type, Object page) throws ReflectiveOperationException {
        String getter = type.name.startsWith(SPRING_DATA) ? "getContent()" : "getRecords()";
        return new ArrayList<>((Collection<?>) follow(page, getter));
    }

    /** Calls getters one after another, as in {@code getStatusCode().value()}. */
    static Object follow(Object object, String getters) throws ReflectiveOperationException {
        Object value = object;
        for (String call : getters.split("\\.")) {
            Method getter = value.getClass().getMethod(call.substring(0, call.length() - 2));
            value = Agent.open(getter).invoke(value);
        }
        return value;
    }

    /** Keeps one case from seeing what another left on the thread. */
    static void clearThread(ProjectLoader loader) {
        CLEARERS.forEach((name, method) -> {
            Class<?> holder = loader.loaded(name);
            try {
                if (holder != null) {
                    holder.getMethod(method).invoke(null);
                }
            } catch (ReflectiveOperationException | LinkageError unusable) {
                // Then no case can have used it either.
            }
        });
    }
}
