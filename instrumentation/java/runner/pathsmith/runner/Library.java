package pathsmith.runner;

import java.lang.reflect.Array;
import java.lang.reflect.Modifier;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.Period;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Date;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.LinkedList;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.LinkedBlockingDeque;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** The JDK's objects that stand for values. */
final class Library {
    /** A place gets the first of these that fits it. */
    private static final Class<?>[] COLLECTIONS = {
        ArrayList.class, LinkedHashSet.class, TreeSet.class, LinkedList.class, LinkedBlockingDeque.class
    };

    private static final Class<?>[] MAPS = {LinkedHashMap.class, TreeMap.class, ConcurrentHashMap.class};

    private Library() {}

    @SuppressWarnings("unchecked")
    static Collection<Object> collection(Class<?> place) throws ReflectiveOperationException {
        return (Collection<Object>) create(place, COLLECTIONS);
    }

    @SuppressWarnings("unchecked")
    static Map<Object, Object> map(Class<?> place) throws ReflectiveOperationException {
        return (Map<Object, Object>) create(place, MAPS);
    }

    private static Object create(Class<?> place, Class<?>[] candidates) throws ReflectiveOperationException {
        for (Class<?> candidate : candidates) {
            if (Modifier.isAbstract(place.getModifiers()) && place.isAssignableFrom(candidate)) {
                return candidate.getConstructor().newInstance();
            }
        }
        return place.getConstructor().newInstance();
    }

    static Object time(String type, long seconds, int nanos, int offset) {
        Instant instant = Instant.ofEpochSecond(seconds, nanos);
        OffsetDateTime time = instant.atOffset(ZoneOffset.ofTotalSeconds(offset));
        return switch (type) {
            case "java.time.LocalDate" -> time.toLocalDate();
            case "java.time.LocalDateTime" -> time.toLocalDateTime();
            case "java.time.OffsetDateTime" -> time;
            case "java.time.ZonedDateTime" -> time.toZonedDateTime();
            case "java.time.Clock" -> Clock.fixed(instant, ZoneOffset.UTC);
            case "java.util.Date" -> new Date(instant.toEpochMilli());
            default -> instant;
        };
    }

    /** The inverse of {@link #time}; null for an object that it could not have made. */
    static OffsetDateTime moment(Object time) {
        if (time instanceof LocalDate date) {
            return date.atStartOfDay().atOffset(ZoneOffset.UTC);
        } else if (time instanceof LocalDateTime local) {
            return local.atOffset(ZoneOffset.UTC);
        } else if (time instanceof OffsetDateTime offset) {
            return offset;
        } else if (time instanceof ZonedDateTime zoned && zoned.getZone() instanceof ZoneOffset) {
            return zoned.toOffsetDateTime();
        } else if (time instanceof Clock clock && clock.equals(Clock.fixed(clock.instant(), ZoneOffset.UTC))) {
            return moment(clock.instant());
        } else if (time.getClass() == Date.class) {
            return moment(((Date) time).toInstant());
        }
        return time instanceof Instant instant ? instant.atOffset(ZoneOffset.UTC) : null;
    }

    /** What a mock of Mockito's returns when it has not been told otherwise. */
    static Object emptyValue(Class<?> type) {
        return switch (type.getName()) {
            case "java.lang.Boolean" -> emptyValue(boolean.class);
            case "java.lang.Byte" -> emptyValue(byte.class);
            case "java.lang.Short" -> emptyValue(short.class);
            case "java.lang.Character" -> emptyValue(char.class);
            case "java.lang.Integer" -> emptyValue(int.class);
            case "java.lang.Long" -> emptyValue(long.class);
            case "java.lang.Float" -> emptyValue(float.class);
            case "java.lang.Double" -> emptyValue(double.class);
            case "java.lang.Iterable", "java.util.ArrayList" -> new ArrayList<>();
            case "java.util.Collection", "java.util.List", "java.util.LinkedList" -> new LinkedList<>();
            case "java.util.Set", "java.util.HashSet" -> new HashSet<>();
            case "java.util.SortedSet", "java.util.TreeSet" -> new TreeSet<>();
            case "java.util.LinkedHashSet" -> new LinkedHashSet<>();
            case "java.util.Map", "java.util.HashMap" -> new HashMap<>();
            case "java.util.SortedMap", "java.util.TreeMap" -> new TreeMap<>();
            case "java.util.LinkedHashMap" -> new LinkedHashMap<>();
            case "java.util.Optional" -> Optional.empty();
            case "java.util.OptionalInt" -> OptionalInt.empty();
            case "java.util.OptionalLong" -> OptionalLong.empty();
            case "java.util.OptionalDouble" -> OptionalDouble.empty();
            case "java.util.stream.Stream" -> Stream.empty();
            case "java.util.stream.IntStream" -> IntStream.empty();
            case "java.util.stream.LongStream" -> LongStream.empty();
            case "java.util.stream.DoubleStream" -> DoubleStream.empty();
            case "java.time.Duration" -> Duration.ZERO;
            case "java.time.Period" -> Period.ZERO;
            default -> type.isPrimitive() && type != void.class ? Array.get(Array.newInstance(type, 1), 0) : null;
        };
    }
}
