package pathsmith.facts;

import java.util.Collection;

/** A JSON object that is written as it is built. Null and false are left out. */
final class JsonObject {
    private final StringBuilder text = new StringBuilder();

    /** The value is a string, a number, a boolean, an object, or a collection of those. */
    JsonObject put(String name, Object value) {
        if (value != null && !Boolean.FALSE.equals(value)) {
            text.append(text.length() == 0 ? "\"" : ",\"").append(name).append("\":");
            write(value);
        }
        return this;
    }

    private void write(Object value) {
        if (value instanceof Collection<?> items) {
            text.append('[');
            String separator = "";
            for (Object item : items) {
                text.append(separator);
                write(item);
                separator = ",";
            }
            text.append(']');
        } else if (value instanceof CharSequence string) {
            text.append('"');
            for (char unit : string.toString().toCharArray()) {
                if (unit < ' ' || unit == '"' || unit == '\\') {
                    text.append(String.format("\\u%04x", (int) unit));
                } else {
                    text.append(unit);
                }
            }
            text.append('"');
        } else {
            text.append(value);
        }
    }

    @Override
    public String toString() {
        return "{" + text + "}";
    }
}
