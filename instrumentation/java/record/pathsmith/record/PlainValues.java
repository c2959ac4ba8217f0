package pathsmith.record;

import java.io.File;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.net.URI;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.YearMonth;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.util.Arrays;
import java.util.Currency;
import java.util.Date;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.regex.Pattern;

/** Enums, and the JDK's values that hold no other objects. A subclass could run any code, so none counts. */
final class PlainValues {
    /** Numbers with more digits than this are slow to print, and no test could hold them. */
    private static final int MOST_DIGITS = 400;
    private static final List<Class<?>> IMPLIED = Arrays.asList(String.class, Integer.class, Double.class, Boolean.class);
    private static final Set<String> NAMES = new HashSet<>();

    static {
        add("java.lang.", "String StringBuilder Boolean Character Byte Short Integer Long Float Double");
        add("java.math.", "BigDecimal BigInteger");
        add("java.time.", "Instant LocalDate LocalDateTime OffsetDateTime ZonedDateTime Duration LocalTime YearMonth");
        add("java.time.Clock$", "SystemClock FixedClock");
        add("java.util.", "Date UUID Locale Currency regex.Pattern");
        add("java.util.concurrent.atomic.Atomic", "Boolean Integer Long");
        add("java.", "sql.Date sql.Timestamp net.URI io.File");
    }

    private PlainValues() {}

    private static void add(String prefix, String names) {
        for (String name : names.split(" ")) {
            NAMES.add(prefix + name);
        }
    }

    static boolean includes(Class<?> type) {
        return Enum.class.isAssignableFrom(type) || NAMES.contains(type.getName());
    }

    /** Null for the types that plain JSON implies. */
    static String key(Class<?> type) {
        // A constant with a body, and a clock, are of classes that no code can name.
        boolean isHidden = Enum.class.isAssignableFrom(type) && !type.isEnum() || Clock.class.isAssignableFrom(type);
        return IMPLIED.contains(type) ? null : (isHidden ? type.getSuperclass() : type).getName().replace('$', '.');
    }

    /**
     * Gives text, a finite number or a boolean; or names and values in turn, for an object that a test builds from
     * parameters of those names; or null.
     */
    static Object simplify(Object value, Table.Place place) {
        if (value instanceof String || value instanceof Boolean) {
            return value;
        } else if (value instanceof Enum) {
            return ((Enum<?>) value).name();
        } else if (value instanceof Character) {
            char unit = (Character) value;
            return Character.isSurrogate(unit) ? (Object) (int) unit : value.toString();
        } else if (value instanceof Number) {
            return number((Number) value);
        } else if (value instanceof Date) {
            long millis = ((Date) value).getTime();
            boolean isModelled = place.type == null || !place.type.key.startsWith("java.sql.");
            return isModelled ? Instant.ofEpochMilli(millis).toString() : parts("millis", millis);
        } else if (value instanceof StringBuilder || value instanceof Instant || value instanceof LocalDate) {
            return value.toString();
        } else if (value instanceof LocalDateTime) {
            return DateTimeFormatter.ISO_LOCAL_DATE_TIME.format((LocalDateTime) value);
        } else if (value instanceof OffsetDateTime) {
            return DateTimeFormatter.ISO_OFFSET_DATE_TIME.format((OffsetDateTime) value);
        } else if (value instanceof ZonedDateTime) {
            return simplify(((ZonedDateTime) value).toOffsetDateTime(), place);
        } else if (value instanceof Clock) {
            return simplify(OffsetDateTime.now((Clock) value), place);
        } else if (value instanceof Duration) {
            return ((Duration) value).toNanos();
        }
        return built(value);
    }

    private static Object number(Number value) {
        if (value instanceof BigDecimal) {
            BigDecimal decimal = (BigDecimal) value;
            boolean isShort = number(decimal.unscaledValue()) != null && Math.abs((long) decimal.scale()) < MOST_DIGITS;
            return isShort ? decimal.toPlainString() : null;
        } else if (value instanceof BigInteger) {
            return ((BigInteger) value).bitLength() < 3 * MOST_DIGITS ? value.toString() : null;
        } else if (value instanceof AtomicInteger || value instanceof AtomicLong) {
            return parts("value", value.longValue());
        }
        return Double.isFinite(value.doubleValue()) ? value : value.toString();
    }

    private static Object built(Object value) {
        if (value instanceof UUID) {
            return parts("high", ((UUID) value).getMostSignificantBits(), "low", ((UUID) value).getLeastSignificantBits());
        } else if (value instanceof Locale) {
            Locale locale = (Locale) value;
            return parts("language", locale.getLanguage(), "country", locale.getCountry(), "variant", locale.getVariant());
        } else if (value instanceof LocalTime) {
            return parts("hour", ((LocalTime) value).getHour(), "minute", ((LocalTime) value).getMinute());
        } else if (value instanceof YearMonth) {
            return parts("year", ((YearMonth) value).getYear(), "month", ((YearMonth) value).getMonthValue());
        } else if (value instanceof Currency) {
            return parts("currency", value.toString());
        } else if (value instanceof Pattern) {
            return parts("regex", value.toString());
        } else if (value instanceof URI) {
            return parts("url", value.toString());
        } else if (value instanceof File) {
            return parts("path", value.toString());
        }
        return parts("value", ((AtomicBoolean) value).get());
    }

    private static Object[] parts(Object... namesAndValues) {
        return namesAndValues;
    }
}
