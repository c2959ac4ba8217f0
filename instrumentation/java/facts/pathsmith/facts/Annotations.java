package pathsmith.facts;

import java.util.List;
import javax.lang.model.element.AnnotationMirror;
import javax.lang.model.element.Element;

/** What annotations tell frameworks about an element. They go by their simple names. */
final class Annotations {
    private Annotations() {}

    static List<String> names(Element element) {
        return element.getAnnotationMirrors().stream().map(Annotations::name).toList();
    }

    /** The name that Jackson, Gson or Fastjson is told to give the field, if any. */
    static String jsonName(Element field) {
        return text(field, "JsonProperty|SerializedName|JSONField");
    }

    /** What Spring is told to put there, such as <code>${shop.limit:10}</code>; null if nothing. */
    static String setting(Element element) {
        return text(element, "Value");
    }

    static boolean isInjected(Element element) {
        return names(element).stream().anyMatch(it -> it.matches("Autowired|Inject|Resource"));
    }

    private static String name(AnnotationMirror annotation) {
        return annotation.getAnnotationType().asElement().getSimpleName().toString();
    }

    private static String text(Element element, String annotations) {
        return element.getAnnotationMirrors().stream()
                .filter(it -> name(it).matches(annotations))
                .flatMap(it -> it.getElementValues().entrySet().stream())
                .filter(it -> it.getKey().getSimpleName().toString().matches("value|name"))
                .map(it -> String.valueOf(it.getValue().getValue()))
                .findFirst()
                .orElse(null);
    }
}
